/** A mistake in the input or the settings. Its message names the cause and says what to do. */
export class UserError extends Error {
  override name = 'UserError';
}

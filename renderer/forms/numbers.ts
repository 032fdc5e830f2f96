const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** NaN for text that is not wholly a number. A comma is never guessed at: 1,500 is 1.5 in one country, and 1500 in the next. */
export function typedNumber(text: string): number {
  const plain = text.trim().replace('−', '-');
  return DECIMAL.test(plain) ? Number(plain) : NaN;
}

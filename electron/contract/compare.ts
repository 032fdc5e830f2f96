// Sweeps, and comparing fits.
export const compareView = {};

export const compareRequests = {};

export type CompareReplies = Record<never, never>;

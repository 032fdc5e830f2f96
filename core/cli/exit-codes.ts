/** The command did the rest of its work. */
export const SOME_FAILED = 1;
export const USER_MISTAKE = 2;

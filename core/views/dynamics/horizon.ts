/** The most bins that a forecast looks ahead. It is apart from the figure, as `--help` needs it too. */
export const MOST_STEPS_AHEAD = 2000;

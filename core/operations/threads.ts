import { z } from 'zod';

export const MOST_THREADS = 256;

/** How many threads a fit may use. Absent, it is all cores. */
export const threadCount = z.int().min(1).max(MOST_THREADS).optional();

// Whether the app that claimed a job still has it. Apps on several computers may share a project on a network drive.
import { hostname } from 'node:os';

export interface Claim {
  job: number;
  host: string;
  pid: number;
  /** Milliseconds since 1970, on that host's clock. */
  renewed: number;
}

export const RENEW_MILLISECONDS = 20_000;
/** Long enough for a slow write, and for clocks that differ a little. */
const LAPSE_MILLISECONDS = 120_000;

/** Read once, as a laptop's name may change with its network. */
export const OWNER = [hostname(), process.pid] as const;

/** Whether it is another process of this computer's, and still runs. */
export function isOtherProcess(pid: number): boolean {
  try {
    return pid !== OWNER[1] && process.kill(pid, 0);
  } catch (error) {
    // Another user's process may not be asked.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** On this computer a crash is known at once. The lapse is for other computers, and for a reused process id. */
export const isRival = ({ host, pid, renewed }: Claim): boolean =>
  Math.abs(Date.now() - renewed) < LAPSE_MILLISECONDS && (host !== OWNER[0] || isOtherProcess(pid));

import type { Handlers } from '../contract.ts';
import type { compareRequests } from '../contract/compare.ts';
import type { Projects } from '../projects.ts';

export function compareHandlers(projects: Projects): Handlers<typeof compareRequests> {
  return { ...(projects && {}) };
}

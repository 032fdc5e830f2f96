import { UserError } from '../../core/errors.ts';
import { counted } from '../../core/views/wording.ts';
import { countCells, sweepProblem } from '../../core/operations/sweep-spec.ts';
import type { Handlers } from '../contract.ts';
import type { compareRequests } from '../contract/compare.ts';
import { LatestOnly, runInProcess } from '../processes/job-process.ts';
import type { Projects } from '../project/projects.ts';

export function compareHandlers(projects: Projects): Handlers<typeof compareRequests> {
  const keyOf = (request: unknown): string => JSON.stringify([projects.current.project.path, request]);
  const estimating = new LatestOnly('estimate');
  let estimated: { key: string; costs: number[] } | undefined;

  return {
    async estimateSweep(request) {
      const key = keyOf(request);
      const estimate = await estimating.run(projects.current.project, request);
      if (estimate?.missing) estimated = { key, costs: estimate.costs };
      return estimate;
    },
    stopEstimating: () => estimating.stop(),
    startSweep(request) {
      estimating.stop();
      const problem = sweepProblem(request.sweep);
      if (problem) throw new UserError(problem);
      const costs = estimated?.key === keyOf(request) ? estimated.costs : undefined;
      const name = `Sweep of ${counted(countCells(request.sweep), 'fit')}`;
      projects.change((workspace) =>
        workspace.start(request.datasetId, name, {
          kind: 'sweep',
          ...request,
          costs,
        }),
      );
    },
    getComparison: ({ id }) =>
      projects.current.derived(`comparison ${id}`, (project, items) =>
        runInProcess(project, 'compare', { datasetId: id, items }),
      ),
    getSessions: () =>
      projects.current.derived('sessions', (project, items) => runInProcess(project, 'sessions', items)),
  };
}

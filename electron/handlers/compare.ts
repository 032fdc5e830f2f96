import type { Comparison } from '../../core/analysis/comparison.ts';
import { UserError } from '../../core/errors.ts';
import { counted } from '../../core/figures/wording.ts';
import { countCells, type SweepEstimate, sweepProblem } from '../../core/jobs/sweep-spec.ts';
import type { Handlers } from '../contract.ts';
import type { compareRequests } from '../contract/compare.ts';
import { runInProcess } from '../processes/job-process.ts';
import type { Projects } from '../project/projects.ts';

export function compareHandlers(projects: Projects): Handlers<typeof compareRequests> {
  const keyOf = (request: unknown): string => JSON.stringify([projects.current.project.path, request]);
  /** These stay in the file until it closes, where a job would find them. */
  function deletedItems(): number[] {
    const seen = new Set(projects.current.items().map(({ id }) => id));
    return projects.current.project.items().flatMap(({ id }) => (seen.has(id) ? [] : id));
  }
  let estimating = new AbortController();
  let estimated: { key: string; costs: number[] } | undefined;
  /** By dataset. Each holds for as long as the project's items are the same. */
  const comparisons = new Map<string, Promise<Comparison>>();
  let comparedItems = '';

  return {
    async estimateSweep(request) {
      estimating.abort();
      const { signal } = (estimating = new AbortController());
      const key = keyOf(request);
      const order = {
        projectPath: projects.current.project.path,
        task: { kind: 'estimate', ...request, deleted: deletedItems() } as const,
      };
      try {
        const estimate = await runInProcess<SweepEstimate>(order, signal);
        if (estimate.missing > 0) estimated = { key, costs: estimate.costs };
        return estimate;
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      }
    },
    stopEstimating: () => estimating.abort(),
    startSweep(request) {
      estimating.abort();
      const problem = sweepProblem(request.sweep);
      if (problem) throw new UserError(problem);
      const costs = estimated?.key === keyOf(request) ? estimated.costs : undefined;
      const name = `Sweep of ${counted(countCells(request.sweep), 'fit')}`;
      projects.change((workspace) =>
        workspace.start(request.datasetId, name, {
          kind: 'sweep',
          ...request,
          costs,
          deleted: deletedItems(),
        }),
      );
    },
    getComparison({ id }) {
      const { project } = projects.current;
      const visible = projects.current.items();
      const [key, items] = [keyOf(id), keyOf(visible)];
      if (items !== comparedItems) comparisons.clear();
      comparedItems = items;
      const comparison =
        comparisons.get(key) ??
        runInProcess<Comparison>({
          projectPath: project.path,
          task: { kind: 'compare', datasetId: id, items: visible },
        });
      comparisons.set(key, comparison);
      comparison.catch(() => comparisons.delete(key));
      return comparison;
    },
  };
}

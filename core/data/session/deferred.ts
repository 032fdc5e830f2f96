// Behaviour that a source holds, but that is read only when it is asked for.
import type { BehaviourSeries, DeferredSeries } from './session.ts';

export interface SessionBehaviour {
  behaviour: BehaviourSeries[];
  deferredBehaviour?: DeferredSeries[];
}

/** Every series that can be asked for, whether it was read or not. */
export function offeredBehaviour({ behaviour, deferredBehaviour = [] }: SessionBehaviour): DeferredSeries[] {
  const ready = behaviour.map((series): DeferredSeries => {
    const { name, columns, unit, timestamps } = series;
    return { name, columns, unit, samples: timestamps.length, apart: false, read: () => series };
  });
  return [...ready, ...deferredBehaviour];
}

import { onScopeDispose } from 'vue';
import type { Exploring } from './exploring.ts';

/** Whether the key belongs to what has the focus, or to something that is open over the page. */
function isTaken(event: KeyboardEvent): boolean {
  const { key, target, defaultPrevented, ctrlKey, metaKey, altKey, shiftKey } = event;
  const inside = (selector: string): boolean => (target as Element).closest(selector) !== null;
  if (defaultPrevented || ctrlKey || metaKey || altKey) return true;
  if (document.querySelector('[aria-modal="true"], .n-dropdown-menu, .n-base-selection--active')) return true;
  if (inside('input, textarea') && !inside('.n-base-selection')) return true;
  return key === ' '
    ? inside('button, summary, [role="checkbox"], .n-base-selection')
    : shiftKey || inside('[role="tab"]');
}

/** The arrows and Space step through the trials in the raster's order, and Home and End jump. */
export function useTrialKeys({ place, sequence }: Exploring, active: () => boolean): void {
  function step(event: KeyboardEvent): void {
    const at = place.value;
    const places: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      ' ': event.shiftKey ? at - 1 : at + 1,
      Home: 0,
      End: sequence.value.length - 1,
    };
    if (!(event.key in places) || !active() || isTaken(event)) return;
    event.preventDefault();
    place.value = places[event.key];
  }
  addEventListener('keydown', step);
  onScopeDispose(() => removeEventListener('keydown', step));
}

import { UserError } from '../errors.ts';
import { isNamed } from '../io/names.ts';

const MOVEMENT = /kin|cursor|hand|finger|wheel|joystick|behav|pos|vel/;
const NOT_MOVEMENT = /target|eye|pupil|camera/;

/** "hand_pos" and "handVel" are both "hand". */
const effectorOf = (name: string): string =>
  name
    .replace(/pos(ition)?|vel(ocity)?/gi, '')
    .replace(/[\W_]/g, '')
    .toLowerCase();

/** The arrays or series that are named. Otherwise the only one, or the position and velocity of the only thing that moves. */
export function pickKinematics<Item extends { name: string; apart?: boolean }>(
  items: Item[],
  names: string[] | null,
  source: string,
): Item[] {
  const advice = `Choose with --kinematics from: ${items.map(({ name }) => name).join(', ')}.`;
  if (items.length === 0) {
    throw new UserError(
      `${source} holds no behaviour to decode. Add a series with its timestamps, such as a cursor's position.`,
    );
  }
  if (names) {
    return names.map((name) => {
      const item = items.find((other) => other.name === name);
      if (item) return item;
      throw new UserError(`${source} has no behaviour "${name}". ${advice}`);
    });
  }
  const likely = items.filter(({ apart }) => !apart);
  if (likely.length === 1) return likely;
  const moving = likely.filter(({ name }) => isNamed(name, MOVEMENT) && !isNamed(name, NOT_MOVEMENT));
  if (new Set(moving.map(({ name }) => effectorOf(name))).size !== 1) {
    throw new UserError(`${source} does not settle what to decode. ${advice}`);
  }
  return moving.toSorted((a, b) => Number(/vel/i.test(a.name)) - Number(/vel/i.test(b.name)));
}

// Which role a variable plays: the one that the user gave it, or else the one that its name suggests.
import type { Role } from '../data/source/inventory.ts';
import { INDEX } from './containers/table.ts';
import { skippedReason, type Variable } from './containers/variables.ts';
import { isNamed } from './names.ts';
import type { Reading } from './reading.ts';

export const plays = ({ role: given, field }: Variable, role: Role, ...patterns: RegExp[]): boolean =>
  given ? given === role : isNamed(field, ...patterns);

/** Whether it is a table's pandas index, which only ever serves to match rows. */
export const isIndex = ({ field, role }: Variable): boolean => field === INDEX && !role;

/** Lists variables in the inventory, and gives them with the user's roles, less those that the user left out. */
export function admit(variables: Variable[], { inventory }: Reading): Variable[] {
  return variables.flatMap((item) => {
    inventory.found(item, item.value.shape);
    const role = inventory.roleOf(item);
    const why =
      skippedReason(item.value) ??
      (isIndex(item) && "It is the table's index, and no rows are matched by it.");
    if (why) inventory.skip(item, why);
    return role === 'unused' ? [] : role === item.role ? [item] : [{ ...item, role }];
  });
}

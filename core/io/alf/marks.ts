// Objects that mark the session: `times` alone are a repeated event, as licks are, and `intervals` are bouts or stages.
import type { LabelledIntervals, SessionMarks } from '../../data/session/marks.ts';
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { cellsOf, numbersOf } from '../containers/table.ts';
import type { Reading } from '../reading.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import { isSampled } from './behaviour.ts';
import type { AlfFile } from './folders.ts';
import { AlfObject, nameOf } from './object.ts';

const LABEL = /^(label|name|type|stage|state)s?$/;

async function readIntervals(
  object: AlfObject,
  files: AlfFile[],
  { inventory }: Reading,
): Promise<LabelledIntervals> {
  const name = files[0].object;
  const bounds = [...(await object.table('intervals')).values()];
  if (bounds.length !== 2) throw new UserError('It needs two columns: a start and a stop.');
  const [start, stop] = bounds.map((column) => Float64Array.from(numbersOf(column, `${name}.intervals`)));
  const attributes = files.map((file) => nameOf(file));
  const [label] = inventory.withRole('label', attributes, LABEL);
  const cells = label && (await object.column(label.field));
  object.use('intervals', 'start', 'Its two columns start and stop each interval.');
  if (cells) object.use(label.field, 'label');
  const labels = cells ? cellsOf(cells).map((cell) => String(cell ?? name)) : Array.from(start, () => name);
  return { name, start, stop, labels };
}

export async function readMarks(files: AlfFile[], reading: Reading): Promise<SessionMarks> {
  const { inventory } = reading;
  const marks: SessionMarks = { repeatedEvents: [], intervals: [] };
  for (const [name, own] of groupBy(files, ({ object }) => object)) {
    const object = new AlfObject(own, name, inventory);
    for (const file of own.filter((one, i) => one.attribute !== own[i - 1]?.attribute)) {
      const [item, role] = [nameOf(file), inventory.roleOf(nameOf(file))];
      const isTimes = file.attribute === 'times' && !role && !isSampled(name);
      await reading.optional(item.name, async () => {
        if (role === 'event' || (isTimes && object.attributes.length === 1)) {
          const times = cleanTrain(Float64Array.from((await object.numbers(file.attribute)) ?? []));
          object.use(file.attribute, 'event');
          marks.repeatedEvents.push({ name: file.attribute === 'times' ? name : item.name, times });
        } else if (file.attribute === 'intervals')
          marks.intervals.push(await readIntervals(object, own, reading));
        else if (isTimes)
          inventory.skip(item, 'Beside other attributes, these could be the times of events or of samples.');
      });
    }
  }
  return marks;
}

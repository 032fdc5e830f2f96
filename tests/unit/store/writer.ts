// Stores datasets in the project at argv[2] until it is killed, and prints the id of each.
import { writeSync } from 'node:fs';
import { openProject } from '../../../core/store/project.ts';
import { dataset, sourceAt } from './samples.ts';

const project = await openProject(process.argv[2]);
const source = project.addSource(sourceAt('/data'));
const value = dataset(50_000);
for (let count = 0; count < 200; count++) {
  writeSync(1, `${project.addDataset(source, { ...value, name: `${process.pid} ${count}` })}\n`);
}

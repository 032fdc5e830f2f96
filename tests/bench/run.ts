// npm run bench [-- NAME [ARGUMENTS]]
const BENCHMARKS = [
  'speed',
  'features',
  'nascar',
  'recordings',
  'defaults',
  'calibration',
  'importing',
  'decoding',
  'views',
  'sweep',
];
const [name = 'speed'] = process.argv.splice(2, 1);
if (!BENCHMARKS.includes(name)) {
  console.error(`There is no benchmark "${name}". Name one of: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}
await import(`./${name}.ts`);

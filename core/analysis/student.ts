export { studentQuantile } from '../numerics/distributions.ts';

// Building blocks of the simulated tasks.
import { Matrix, QrDecomposition } from 'ml-matrix';
import { flatten } from '../numerics/matrices.ts';
import type { Random } from '../numerics/random.ts';
import type { Dynamics } from '../ssm/model.ts';

export type NamedArrays = Record<string, { data: Float64Array | Int32Array; shape: number[] }>;

/** One state's flow, x → A x + b. */
export interface Flow {
  A: Matrix;
  b: Matrix; // a column
}

export function rotation(angle: number): Matrix {
  return new Matrix([
    [Math.cos(angle), -Math.sin(angle)],
    [Math.sin(angle), Math.cos(angle)],
  ]);
}

export function randomOrthonormal(rows: number, columns: number, random: Random): Matrix {
  return new QrDecomposition(Matrix.rand(rows, columns, { random: random.normal })).orthogonalMatrix;
}

/** The flow with this A that leaves `point` fixed. */
export function flowAbout(A: Matrix, point: number[]): Flow {
  return { A, b: Matrix.eye(A.rows).sub(A).mmul(Matrix.columnVector(point)) };
}

/** Dynamics with round noise. */
export function dynamicsOf(
  flows: Flow[],
  noiseVariance: number,
  mu0: number[],
  firstVariance: number,
): Dynamics {
  const D = mu0.length;
  return {
    A: flatten(...flows.map(({ A }) => A)),
    V: new Float64Array(),
    b: flatten(...flows.map(({ b }) => b)),
    Q: flatten(...flows.map(() => Matrix.eye(D, D, noiseVariance))),
    mu0: Float64Array.from(mu0),
    Sigma0: flatten(Matrix.eye(D, D, firstVariance)),
  };
}

/** A slow spiral in four dimensions, in random planes, that shrinks by `radius` a step. */
export function randomSpiral(radius: number, random: Random): Matrix {
  const planes = Matrix.zeros(4, 4)
    .setSubMatrix(rotation(0.05 + 0.2 * random.uniform()), 0, 0)
    .setSubMatrix(rotation(0.5 * random.uniform() - 0.25), 2, 2);
  const basis = randomOrthonormal(4, 4, random);
  return basis.mmul(planes).mmul(basis.transpose()).mul(radius);
}

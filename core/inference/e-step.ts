import type { Model } from '../models/model.ts';
import { addScaled, dot } from '../numerics/dense.ts';
import { addProduct, columnsOf, rowsOf, setProduct } from '../numerics/product.ts';
import { dynamicsCoefficients, type DynamicsTable } from './dynamics-term.ts';
import { GaussianTerm } from './gaussian-term.ts';
import { LatentChain } from './latent-chain.ts';
import { copyLatents, halveStep, layoutOf, type Latents, type Layout } from './moments.ts';
import { StateChain } from './state-chain.ts';
import type { Statistics } from './statistics.ts';
import { TransitionTerm } from './transition-term.ts';

const MAX_HALVINGS = 8;
/** A fall in the bound of less than this, in nats a bin, is rounding. */
export const ROUNDING = 1e-9;

/** Improves q(z) q(x) for one trial at a time, under one model. `load` a trial first. */
export class EStep {
  readonly layout: Layout;
  readonly emissions: GaussianTerm;
  readonly states: StateChain;

  private readonly model: Model;
  private readonly dynamics: DynamicsTable;
  private readonly latents: LatentChain;
  /** null with one state. */
  private readonly transitions: TransitionTerm | null;
  private readonly logDynamics: Float64Array; // [T, K]
  private readonly steps: Float64Array; // [K, window] this trial's part of the statistics
  private T = 0;
  /** The terms of the bound that depend on q(x), at the latents that `updateStates` saw. */
  private latentTerms = 0;

  constructor(model: Model, maxBins: number) {
    const { K, D } = model;
    this.model = model;
    this.layout = layoutOf(D);
    this.dynamics = dynamicsCoefficients(model.dynamics, this.layout);
    this.emissions = new GaussianTerm(model.emissions, this.layout, maxBins);
    this.states = new StateChain(K, maxBins);
    this.latents = new LatentChain(this.layout);
    this.transitions = K > 1 ? new TransitionTerm(model.law, this.layout, maxBins) : null;
    this.logDynamics = new Float64Array(maxBins * K);
    this.steps = new Float64Array(K * this.layout.window);
    if (K === 1) this.states.probability.fill(1);
  }

  /** @param y [T, N] */
  load(y: Float64Array): void {
    this.T = y.length / this.model.emissions.d.length;
    this.emissions.load(y);
  }

  /** Sets q(z) to its optimum given q(x), and returns the bound. */
  updateStates(latents: Latents): number {
    const { T, states, transitions, logDynamics } = this;
    const { K } = this.model;
    const { ownAt, stride, window } = this.layout;
    const windows = rowsOf(latents.moments, stride, ownAt);
    logDynamics.fill(0, 0, T * K);
    addProduct(rowsOf(logDynamics, K, K), windows, columnsOf(this.dynamics.steps, window), T - 1, K, window);
    const stateless = this.statelessTerms(latents);
    transitions?.evaluate(latents, T, true);
    const logWeight = transitions && states.smooth(transitions.edges, logDynamics, T);
    const expectedDynamics = dot(states.probability, 0, logDynamics, 0, T * K);
    this.latentTerms = stateless + expectedDynamics + (transitions?.expect(states, T) ?? 0);
    return stateless + (logWeight ?? expectedDynamics);
  }

  /**
   * After `updateStates` on `from`: a Newton step on q(x) into `to`, halved until the bound does not fall.
   * @returns the rise in the bound
   */
  updateLatents(from: Latents, to: Latents): number {
    const { T, transitions } = this;
    this.setQuadratic(to.moments, this.states.probability);
    transitions?.addQuadratic(to.moments, from.moments, T);
    transitions?.improveCentres(to.centres, from.centres, T);
    to.entropy[0] = this.latents.solve(to.moments);
    for (let halvings = 0; halvings < MAX_HALVINGS; halvings++) {
      const rise = this.latentTermsAt(to) - this.latentTerms;
      if (rise >= -ROUNDING * T) return rise;
      halveStep(to, from, this.layout);
    }
    copyLatents(to, from);
    return this.latentTermsAt(to) - this.latentTerms;
  }

  /** A first q(x), from state probabilities [T, K] found some other way. */
  startLatents(stateProbability: Float64Array, to: Latents): void {
    this.setQuadratic(to.moments, stateProbability);
    to.entropy[0] = this.latents.solve(to.moments);
    to.centres.set(stateProbability);
  }

  /** After `updateStates`: adds what the law's M-step needs. */
  addLawStatistics(statistics: Statistics, latents: Latents): void {
    const { T, states, transitions } = this;
    const { K } = this.model;

    for (let t = 1; t < T; t++) addScaled(statistics.occupancy, 0, 1, states.probability, t * K, K);
    if (!transitions || T === 1) return;
    addScaled(statistics.firstCounts, 0, 1, states.entering, K, K);
    states.addCounts(statistics.counts, transitions.edges, T);
    transitions.addStatistics(statistics, latents, T);
  }

  /** After `updateLatents`: adds what the M-steps of the dynamics and the emissions need. */
  addLatentStatistics(statistics: Statistics, { moments }: Latents): void {
    addScaled(statistics.steps, 0, 1, this.steps, 0, this.steps.length);
    addScaled(statistics.first, 0, 1, moments, this.layout.ownAt, this.layout.own);
    this.emissions.addStatistics(statistics, moments, this.T);
  }

  /** After `updateStates`. */
  viterbi(): Int32Array {
    const { T, transitions } = this;
    return transitions ? this.states.viterbi(transitions.edges, T) : new Int32Array(T);
  }

  /** The expected log density of x and y given the states, as coefficients in `rows` [T, stride]. */
  private setQuadratic(rows: Float64Array, stateProbability: Float64Array): void {
    const { T, dynamics } = this;
    const { K } = this.model;
    const { ownAt, stride, window } = this.layout;
    rows.fill(0).set(dynamics.first, ownAt);
    addProduct(
      rowsOf(rows, stride, ownAt),
      rowsOf(stateProbability, K, K),
      rowsOf(dynamics.steps, window),
      T - 1,
      window,
      K,
    );
    this.emissions.addQuadratic(rows, T);
  }

  private statelessTerms({ moments, entropy }: Latents): number {
    const { own, ownAt } = this.layout;
    return (
      entropy[0] + dot(this.dynamics.first, 0, moments, ownAt, own) + this.emissions.expect(moments, this.T)
    );
  }

  private latentTermsAt(latents: Latents): number {
    const { T, states, transitions, steps } = this;
    const { K } = this.model;
    const { ownAt, stride, window } = this.layout;
    setProduct(
      steps,
      columnsOf(states.probability, K, K),
      rowsOf(latents.moments, stride, ownAt),
      K,
      window,
      T - 1,
    );
    transitions?.evaluate(latents, T, false);
    return (
      this.statelessTerms(latents) +
      dot(steps, 0, this.dynamics.steps, 0, steps.length) +
      (transitions?.expect(states, T) ?? 0)
    );
  }
}

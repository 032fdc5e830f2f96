import type { Model } from '../model.ts';
import { addScaled, dot } from '../../numerics/dense.ts';
import { copyToWorkspace, workspace } from '../../numerics/kernels.ts';
import { addProduct, columnsOf, rowsOf, setProduct } from '../../numerics/product.ts';
import { addRows, dotRows } from '../../numerics/rows.ts';
import type { ScanCrew } from '../../numerics/scan.ts';
import { dynamicsCoefficients, type DynamicsTable } from '../dynamics.ts';
import type { EmissionTerm } from '../emissions/emission-term.ts';
import { emissionTerm } from '../emissions/emissions.ts';
import { narrow, widen } from '../inputs.ts';
import { solveChain } from '../messages/block-tridiagonal.ts';
import {
  allocateLatents,
  copyLatents,
  halveStep,
  layoutOf,
  type Latents,
  type Layout,
} from '../messages/moments.ts';
import { longestTrial, trialOf, type Observed, type Span } from '../series.ts';
import { StateChain } from '../messages/forward-backward.ts';
import { emptyStatistics, type Statistics } from './statistics.ts';
import { TransitionTerm } from '../transitions/transition-term.ts';

const MAX_HALVINGS = 12;
/** For a first q(x) that was out of reach, whose steps can be too long by the ratio of a count to its rate. The tolerance is in nats a bin. */
const RECOVERY = { steps: 100, halvings: 40, tolerance: 1e-3 };
/** A fall in the bound of less than this, in nats a bin, is rounding. */
export const ROUNDING = 1e-9;

/** Improves q(z) q(x) under one model, for one trial of a chunk at a time. `load` a trial first. It lives in the workspace, as must the latents that it is given. */
export class EStep {
  readonly layout: Layout;
  readonly emissions: EmissionTerm;
  readonly states: StateChain;
  /** null with one state. */
  readonly transitions: TransitionTerm | null;
  /** The loaded trial's bins, and its inputs [T, M]. */
  T = 0;
  u: Float64Array = new Float64Array();
  /** Room for two versions of its latents. */
  latents: Latents[] = [];

  private readonly K: number;
  private readonly series: Observed;
  private readonly dynamics: DynamicsTable;
  private readonly rooms: Latents[];

  private readonly logDynamics: Float64Array; // [T, K]
  private readonly steps: Float64Array; // [K, window] this trial's part of the statistics
  /** Of the latents with the inputs beside them, and room for their moments and a quadratic. null without inputs. */
  private readonly wideLayout: Layout;
  private readonly wide: { moments: Float64Array; quadratic: Float64Array } | null;
  /** The latents last seen, with the inputs beside them. */
  private regressors!: Latents;
  /** The terms of the bound that depend on q(x), at the latents that `updateStates` saw. */
  private latentTerms = 0;

  constructor(model: Model, series: Observed, chunk: Span, crew?: ScanCrew) {
    const { K, D, M } = model;
    const maxBins = longestTrial(series, chunk);
    this.K = K;
    this.series = series;
    this.layout = layoutOf(D);
    this.wideLayout = layoutOf(D + M);
    const rows = (): Float64Array => workspace(maxBins * this.wideLayout.stride);
    this.wide = M > 0 ? { moments: rows(), quadratic: rows() } : null;
    const { steps, first } = dynamicsCoefficients(model.dynamics);
    this.dynamics = { steps: copyToWorkspace(steps), first };
    this.rooms = [0, 1].map(() => allocateLatents(Int32Array.of(0, maxBins), K, D, workspace));
    this.emissions = emissionTerm(model.emissions, series, this.layout, maxBins);
    this.states = new StateChain(K, maxBins);

    this.transitions = K > 1 ? new TransitionTerm(model.law, this.wideLayout, maxBins, crew) : null;
    this.logDynamics = workspace(maxBins * K);
    this.steps = workspace(K * this.wideLayout.window);
    if (K === 1) this.states.probability.fill(1);
  }

  emptyStatistics(): Statistics {
    return emptyStatistics(this.K, this.layout, this.wideLayout, this.emissions.sumsLength);
  }

  load(trial: number): void {
    const { y, u, bins } = trialOf(this.series, trial);
    this.T = bins;
    this.u = u;
    this.latents = this.rooms.map(({ moments, centres, entropy }) => ({
      moments: moments.subarray(0, bins * this.layout.stride),
      centres: centres.subarray(0, bins * this.K),
      entropy,
    }));
    this.emissions.load(y);
  }

  /** Sets q(z) to its optimum given q(x), and returns the bound. */
  updateStates(latents: Latents): number {
    const { K, T, states, transitions, logDynamics } = this;
    const { ownAt, stride, window } = this.wideLayout;
    const stateless = this.look(latents);
    const windows = rowsOf(this.regressors.moments, stride, ownAt);
    addProduct(
      rowsOf(logDynamics.fill(0, 0, T * K), K, K),
      windows,
      columnsOf(this.dynamics.steps, window),
      T - 1,
      K,
      window,
    );
    transitions?.evaluate(this.regressors, T, true);
    const logWeight = transitions?.smooth(states, logDynamics, T);
    const expectedDynamics = dotRows(rowsOf(states.probability, K), rowsOf(logDynamics, K), T, K);
    this.latentTerms = stateless + expectedDynamics + (transitions?.expect(states, T) ?? 0);
    return stateless + (logWeight ?? expectedDynamics);
  }

  /**
   * After `updateStates` on `from`: a Newton step on q(x) into `to`, halved until the bound does not fall. Its slope
   * and curvature are expectations under `from`, not values at a mode, so it climbs the bound itself.
   * @returns the rise in the bound
   */
  updateLatents(from: Latents, to: Latents): number {
    const { T, states, transitions } = this;
    transitions?.improveCentres(to.centres, from.centres, T);
    return this.climb(from, to, this.latentTerms, states.probability, transitions, MAX_HALVINGS);
  }

  /** A first q(x), from state probabilities [T, K] found some other way, and the emissions' current evidence. */
  startLatents(stateProbability: Float64Array, to: Latents): void {
    const { T, emissions } = this;
    to.centres.set(stateProbability);
    this.solve(to, stateProbability, null);
    if (!emissions.bringWithinReach) return;
    emissions.expect(to.moments);
    if (emissions.bringWithinReach(to) === null) return;
    // Later bins drew x far from where the filter took a tangent. It climbs back under the same states.
    const from = this.latents[to === this.latents[0] ? 1 : 0];
    let terms = this.latentTermsAt(to, stateProbability, null);
    for (let step = 0, rise = Infinity; step < RECOVERY.steps && rise > RECOVERY.tolerance * T; step++) {
      copyLatents(from, to);
      terms += rise = this.climb(from, to, terms, stateProbability, null, RECOVERY.halvings);
    }
  }

  /** Takes q(x) as given, and its centres as q(z), in place of both updates. Returns the terms of the bound that no state enters. */
  assume(latents: Latents): number {
    const stateless = this.look(latents);
    this.sumSteps(latents.centres);
    return stateless;
  }

  /** After `updateStates`: adds what the law's M-step needs. */
  addLawStatistics(statistics: Statistics): void {
    const { K, T, states } = this;
    addRows(rowsOf(statistics.occupancy, 0), rowsOf(states.probability, K, K), T - 1, K);
    if (T > 1) this.transitions?.addStatistics(statistics, states, this.regressors, T);
  }

  /** After `updateLatents`: adds what the M-steps of the dynamics and the emissions need. */
  addLatentStatistics(statistics: Statistics, { moments }: Latents): void {
    addScaled(statistics.steps, 0, 1, this.steps, 0, this.steps.length);
    addScaled(statistics.first, 0, 1, moments, this.layout.ownAt, this.layout.own);
    this.emissions.addStatistics?.(statistics.emissions, moments);
  }

  /** Sets `regressors`, and returns the terms of the bound that no state enters. */
  private look(latents: Latents): number {
    const { layout, wide } = this;
    const { moments, entropy } = latents;
    if (wide) widen(wide.moments, this.wideLayout, moments, layout, this.u);
    this.regressors = wide ? { ...latents, moments: wide.moments } : latents;
    return (
      entropy[0] +
      dot(this.dynamics.first, 0, moments, layout.ownAt, layout.own) +
      this.emissions.expect(moments)
    );
  }

  /** Adds up the quadratics of all terms, and finds the Gaussian chain that they describe. */
  private solve(to: Latents, stateProbability: Float64Array, transitions: TransitionTerm | null): void {
    const { K, T, layout, wide, dynamics } = this;
    const { ownAt, stride, window } = this.wideLayout;
    const rows = (wide?.quadratic ?? to.moments).fill(0, 0, T * stride);
    addProduct(
      rowsOf(rows, stride, ownAt),
      rowsOf(stateProbability, K, K),
      rowsOf(dynamics.steps, window),
      T - 1,
      window,
      K,
    );
    transitions?.addQuadratic(rows, this.regressors.moments, T);
    if (wide) narrow(to.moments, layout, rows, this.wideLayout, this.u);
    addScaled(to.moments, layout.ownAt, 1, dynamics.first, 0, layout.own);
    this.emissions.addQuadratic(to.moments);
    to.entropy[0] = solveChain(to.moments, layout);
  }

  private sumSteps(stateProbability: Float64Array): void {
    const { K, T } = this;
    const { ownAt, stride, window } = this.wideLayout;
    setProduct(
      this.steps,
      columnsOf(stateProbability, K, K),
      rowsOf(this.regressors.moments, stride, ownAt),
      K,
      window,
      T - 1,
    );
  }

  /**
   * A damped Newton step on q(x) under the given states, after `look` at `from`.
   * @param before `latentTermsAt` of `from`
   * @returns their rise
   */
  private climb(
    from: Latents,
    to: Latents,
    before: number,
    stateProbability: Float64Array,
    transitions: TransitionTerm | null,
    maxHalvings: number,
  ): number {
    this.emissions.linearise?.(from.moments);
    this.solve(to, stateProbability, transitions);
    for (let halvings = 0; halvings < maxHalvings; halvings++) {
      const rise = this.latentTermsAt(to, stateProbability, transitions) - before;
      if (rise >= -ROUNDING * this.T) return rise;
      halveStep(to, from, this.layout);
    }
    copyLatents(to, from);
    return this.latentTermsAt(to, stateProbability, transitions) - before;
  }

  private latentTermsAt(
    latents: Latents,
    stateProbability: Float64Array,
    transitions: TransitionTerm | null,
  ): number {
    const { T, states, steps } = this;
    const stateless = this.look(latents);
    this.sumSteps(stateProbability);
    transitions?.evaluate(this.regressors, T, false);
    return (
      stateless + dot(steps, 0, this.dynamics.steps, 0, steps.length) + (transitions?.expect(states, T) ?? 0)
    );
  }
}

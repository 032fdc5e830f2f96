import type { Wording } from '../../forms/problem.ts';

export const SCALAR_WORDING = {
  alpha: { label: 'Floor α', help: 'The weight of a jump to any state, whatever came before.' },
  gamma: { label: 'Diffusion γ', help: 'How fast a state’s influence spreads to its neighbours.' },
  kappa: { label: 'Reinforcement κ', help: 'The influence that each bin adds to the present state.' },
  sigma: { label: 'Staying σ', help: 'Added to the logit of staying. A fit always learns it.' },
  decay: { label: 'Decay λ', help: 'The share of influence that is lost in each bin, from 0 to 1.' },
} satisfies Record<string, Wording>;

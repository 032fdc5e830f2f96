// The behaviour of each emission family in families.ts.
import type { EmissionFamily } from './emission-term.ts';
import type { Emissions, FamilyName } from './families.ts';
import { gaussian } from './gaussian.ts';
import { negativeBinomial } from './negative-binomial.ts';
import { poisson } from './poisson.ts';

const FAMILIES: { [Name in FamilyName]: EmissionFamily<Emissions<Name>> } = {
  gaussian,
  poisson,
  'negative-binomial': negativeBinomial,
};

export const familyOf = ({ family }: { family: FamilyName }): EmissionFamily<Emissions> => FAMILIES[family];

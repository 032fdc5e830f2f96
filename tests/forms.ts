/** The one simulated session of tests/fixtures, in eight formats. */
export const FORMS = [
  'alf',
  'alf-old',
  'phy-ks2',
  'phy-ks4',
  'csv',
  'nwb/session.nwb',
  'mat-v7/session.mat',
  'npz/session.npz',
];

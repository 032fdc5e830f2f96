interface Window {
  switchyard: import('../electron/contract.ts').Api<File>;
}

declare module 'plotly.js-cartesian-dist-min' {
  const plotly: typeof import('plotly.js');
  export default plotly;
}

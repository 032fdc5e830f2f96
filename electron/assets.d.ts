/** The build turns such an import into the file's path. */
declare module '*?asset' {
  const path: string;
  export default path;
}

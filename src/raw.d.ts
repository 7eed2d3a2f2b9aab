/** Templates and presets are bundled as text, so that planning reads no file. */
declare module '*?raw' {
  const text: string;
  export default text;
}

/** WebAssembly is bundled as a data URL, so that the package needs no file beside its code. */
declare module '*.wasm?inline' {
  const url: string;
  export default url;
}

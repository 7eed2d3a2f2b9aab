// The build puts this in place of wrap-ansi, whose import loads Unicode data for about 10 ms. esbuild runs a required
// module on first use, so a command that wraps no line does not wait for that.
export default (...args) => require('../node_modules/wrap-ansi/index.js').default(...args);

// Bundles src/ into dist/ as ES modules: main.js, and chunks that `import()` loads on demand.
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const ENTRY_POINT = 'src/cli/main.ts';

export const rawTextPlugin = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.slice(0, -'?raw'.length)),
      pluginData: { raw: true },
    }));
    bundler.onLoad({ filter: /[\\/](templates|presets)[\\/]/ }, async ({ path, pluginData }) =>
      pluginData?.raw ? { contents: await readFile(path, 'utf8'), loader: 'text' } : undefined,
    );
  },
};

// Ink imports its debugger, an optional package, at the top of a module.
const withoutDevtools = {
  name: 'without-devtools',
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    bundler.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'export default {}' }));
  },
};

// esbuild makes a chunk for each set of lazy modules that share some code, and Node is slow to resolve many chunks. If
// each lazy module also imports the entry point, which has run by then, all the code that it needs stays in one chunk.
const sharedStartUpChunk = {
  name: 'shared-start-up-chunk',
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.tsx?$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative(root, join(resolveDir, path)), namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import './${ENTRY_POINT}'; export * from './${path}';`,
      resolveDir: root,
    }));
  },
};

export const buildOptions = {
  entryPoints: [ENTRY_POINT],
  outdir: 'dist',
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  jsx: 'automatic',
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  loader: { '.wasm': 'dataurl' },
  alias: {
    // yaml's browser build is the same code as ES modules, so it can be tree-shaken. It also does not read process.env
    // for every token.
    yaml: join(root, 'node_modules/yaml/browser/index.js'),
    'wrap-ansi': join(root, 'scripts/lazy-wrap-ansi.js'),
  },
  // Libraries written as CommonJS call require() for Node's own modules.
  banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  plugins: [rawTextPlugin, withoutDevtools, sharedStartUpChunk],
  logLevel: 'warning',
};

async function writeAtomically({ path, contents }) {
  const temporary = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporary, contents);
  await rename(temporary, path);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // A running command, such as a long `apply`, loads its chunks late. A chunk's name includes a hash of its contents,
  // so the chunks of earlier builds can stay beside the new ones. prepare.js removes them.
  const { outputFiles } = await build({ ...buildOptions, write: false });
  const entry = outputFiles.find(({ path }) => path === join(root, 'dist/main.js'));
  await Promise.all(outputFiles.filter((file) => file !== entry).map(writeAtomically));
  await writeAtomically(entry);
}

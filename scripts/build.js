// Bundles src/ into dist/: the program, its compiled code, and the screens, which alone hold Ink and React.
import { execFileSync } from 'node:child_process';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

export const rawText = {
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

// bin/load.js supplies loadScreens.
const screensApart = {
  name: 'screens-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\/screens\/run-screens\.tsx$/ }, ({ path }) => ({ path, namespace: 'apart' }));
    bundler.onLoad({ filter: /./, namespace: 'apart' }, () => ({
      contents: 'export const runScreens = async (...args) => (await loadScreens()).runScreens(...args);',
    }));
  },
};

const common = {
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  absWorkingDir: root,
  logLevel: 'warning',
};

export const inkOptions = {
  ...common,
  format: 'esm',
  // Leaves Ink's debugger in a file that is never loaded.
  splitting: true,
  jsx: 'automatic',
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  plugins: [withoutDevtools],
};

const programOptions = {
  ...common,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  // The same code as ES modules: it is tree-shaken, and does not read process.env for every token.
  alias: { yaml: join(root, 'node_modules/yaml/browser/index.js') },
  plugins: [rawText, screensApart],
  // bin/load.js calls it.
  banner: { js: '(function (module, require, loadScreens) {' },
  footer: { js: '})' },
};

/** esbuild leaves other characters in regular expressions, and a single one doubles the size of the text in memory. */
async function escapeToAscii(file) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  await writeFile(file, (await readFile(file, 'utf8')).replace(/[\u0080-\uffff]/g, escaped));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rm(join(root, 'dist'), { recursive: true, force: true });
  await Promise.all([
    build({ ...programOptions, entryPoints: ['src/cli/main.ts'], outfile: 'dist/main.cjs' }),
    build({ ...inkOptions, entryPoints: { screens: 'src/ui/wizard/screens/run-screens.tsx' }, outdir: 'dist' }),
  ]);
  await escapeToAscii(join(root, 'dist/main.cjs'));
  // A process each, since V8 remembers all that one has compiled.
  for (const cache of ['start', 'manifests', 'plan']) {
    execFileSync(process.execPath, [join(root, 'scripts/warm-up.js'), cache], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  }
}

// Sets up a cluster on a real machine, tests it and destroys it; see docs/testing.md.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

// npm runs its scripts in the package's folder, so the user's working directory comes from INIT_CWD.
const { module } = await runnerImport(fileURLToPath(new URL('../test/smoke/main.ts', import.meta.url)));
process.exitCode = await module.main(process.argv.slice(2), process.env.INIT_CWD ?? process.cwd());

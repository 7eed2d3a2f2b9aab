// Sets a cluster up on a real machine, tries it and destroys it; see docs/testing.md.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

// npm runs its scripts in the package's folder, which is not where the user stands.
const { module } = await runnerImport(fileURLToPath(new URL('../test/smoke/main.ts', import.meta.url)));
process.exitCode = await module.main(process.argv.slice(2), process.env.INIT_CWD ?? process.cwd());

// Runs a command in a copy of this checkout inside a guest. Use it for anything that starts lab hosts.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

try {
  const { module } = await runnerImport(fileURLToPath(new URL('../test/guests/inside.ts', import.meta.url)));
  process.exitCode = await module.runInside(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

import { delimiter, isAbsolute } from 'node:path';
import type { Command } from '../../model/command.ts';
import { LOCAL } from '../../model/spec.ts';
import type { Host } from '../host.ts';
import { readLocalFile, writeLocalFile } from './local-files.ts';
import { runLocalProbes } from './local-probes.ts';
import { runProcess } from './run-process.ts';
import { buildSearchPath } from './search-path.ts';
import { createShellFileAccess } from './shell-files.ts';

function needsSudo(root: boolean | undefined): boolean {
  return root === true && process.geteuid?.() !== 0;
}

/**
 * Passes the variables through `env`, because sudo clears them, and its PATH lacks /usr/local/bin on Red Hat systems.
 */
function wrapInSudo({ argv, env }: Command, path: string): string[] {
  const PATH = path.split(delimiter).filter(isAbsolute).join(delimiter);
  return ['sudo', '-n', 'env', ...Object.entries({ PATH, ...env }).map(([name, value]) => `${name}=${value}`), ...argv];
}

/** Creates the `Host` for the workstation. `env` replaces the environment of this process. */
export function createLocalHost({ env: baseEnv = process.env }: { env?: NodeJS.ProcessEnv } = {}): Host {
  const buildEnv = (): NodeJS.ProcessEnv & { PATH: string } => ({ ...baseEnv, PATH: buildSearchPath(baseEnv) });
  const run: Host['run'] = (command, { onLine, ...rest } = {}) => {
    const env = buildEnv();
    const options = { ...rest, onLine: onLine && ((line: string) => onLine(line)) };
    return needsSudo(command.root)
      ? runProcess(wrapInSudo(command, env.PATH), { ...options, env })
      : runProcess(command.argv, { ...options, env: { ...env, ...command.env } });
  };
  const rootFiles = createShellFileAccess(run);
  return {
    name: LOCAL,
    run,
    read: (path, options) => (needsSudo(options?.root) ? rootFiles.read(path, options) : readLocalFile(path)),
    write: (path, text, options) =>
      needsSudo(options.root) ? rootFiles.write(path, text, options) : writeLocalFile(path, text, options.mode),
    readProbes: (probes, signal, limitMs) => runLocalProbes(probes, buildEnv(), signal, limitMs),
  };
}

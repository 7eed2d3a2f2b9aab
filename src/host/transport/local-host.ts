import { delimiter, isAbsolute } from 'node:path';
import type { Command } from '../../model/command.ts';
import { LOCAL } from '../../model/spec.ts';
import type { Host } from '../host.ts';
import { readLocalFile, writeLocalFile } from './local-files.ts';
import { localSurvey } from './local-survey.ts';
import { runProcess } from './run-process.ts';
import { searchPath } from './search-path.ts';
import { shellFiles } from './shell-files.ts';

function needsSudo(root: boolean | undefined): boolean {
  return root === true && process.geteuid?.() !== 0;
}

/** sudo clears the environment, and on Red Hat's systems its own PATH lacks /usr/local/bin. */
function throughSudo({ argv, env }: Command, path: string): string[] {
  const PATH = path.split(delimiter).filter(isAbsolute).join(delimiter);
  return ['sudo', '-n', 'env', ...Object.entries({ PATH, ...env }).map(([name, value]) => `${name}=${value}`), ...argv];
}

/** This machine. `env` replaces the environment of this process. */
export function localHost({ env: given = process.env }: { env?: NodeJS.ProcessEnv } = {}): Host {
  const environment = (): NodeJS.ProcessEnv & { PATH: string } => ({ ...given, PATH: searchPath(given) });
  const run: Host['run'] = (command, { onLine, ...rest } = {}) => {
    const env = environment();
    const options = { ...rest, onLine: onLine && ((line: string) => onLine(line)) };
    return needsSudo(command.root)
      ? runProcess(throughSudo(command, env.PATH), { ...options, env })
      : runProcess(command.argv, { ...options, env: { ...env, ...command.env } });
  };
  const asRoot = shellFiles(run);
  return {
    name: LOCAL,
    run,
    read: (path, options) => (needsSudo(options?.root) ? asRoot.read(path, options) : readLocalFile(path)),
    write: (path, text, options) =>
      needsSudo(options.root) ? asRoot.write(path, text, options) : writeLocalFile(path, text, options.mode),
    survey: (probes, signal, limitMs) => localSurvey(probes, environment(), signal, limitMs),
  };
}

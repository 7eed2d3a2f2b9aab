import { createReadStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { getErrorMessage } from '../../model/errors.ts';
import type { Host, RunResult } from '../host.ts';
import { formatRemoteCommand, OWN_CODE_MARK, remoteScript, START_MARK } from './remote-script.ts';
import { runProcess, type Stream } from './run-process.ts';
import { searchPath } from './search-path.ts';
import { type RunShell, runShellBatch } from './shell-batch.ts';
import { shellFiles } from './shell-files.ts';
import { shellSurvey } from './shell-survey.ts';
import { sshFailure } from './ssh-failure.ts';

// Keys, jump hosts and host key checking stay as the user configured them.
export const SSH_OPTIONS = [
  'RequestTTY=no',
  'ConnectTimeout=10',
  'ServerAliveInterval=15',
  'ServerAliveCountMax=4',
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
].flatMap((option) => ['-o', option]);

/** This command works in every login shell, and makes sh the leader of the session's process group. */
export const LOGIN_SHELL_COMMAND = 'exec sh';

const SSH_FAILED = 255;

/** The connection and the sudo password that all commands to one host share. */
export interface SshLink {
  /** Returns the ssh options that select the shared connection. Throws if no connection can be opened. */
  options(signal?: AbortSignal): Promise<string[]>;
  sudoPassword?: string;
}

function stripLoginOutput(text: string): string {
  const markerIndex = text.indexOf(`${START_MARK}\n`);
  return markerIndex < 0 ? text : text.slice(markerIndex + START_MARK.length + 1);
}

function toCommandResult({ exitCode, stdout, stderr }: RunResult): RunResult {
  const isLost = exitCode === SSH_FAILED && !stderr.includes(OWN_CODE_MARK);
  const commandStderr = stripLoginOutput(stderr).replace(`${OWN_CODE_MARK}\n`, '');
  return { exitCode, stdout: stripLoginOutput(stdout), stderr: commandStderr, ...(isLost && { isLost }) };
}

/**
 * Creates the `Host` for a machine that the system's `ssh` reaches without a prompt. `env` replaces ssh's environment.
 */
export function sshHost(
  destination: string,
  { env = process.env, link }: { env?: NodeJS.ProcessEnv; link?: SshLink } = {},
): Host {
  const runShell: RunShell = async (text, root, options) => {
    const { signal, inputFile, onLine } = options;
    const reportNotRun = (message: string): RunResult => {
      for (const line of message.split(/\r?\n/)) if (line !== '') onLine?.(line);
      return { exitCode: signal?.aborted ? null : SSH_FAILED, stdout: '', stderr: message, isLost: true };
    };
    const sharedOptions = await link?.options(signal).catch(getErrorMessage);
    if (typeof sharedOptions === 'string') return reportNotRun(sharedOptions);
    const started = new Set<Stream>();
    const input = new PassThrough();
    input.write(remoteScript(text, root, options, link?.sudoPassword));
    const ssh = [
      'ssh',
      '-o',
      'BatchMode=yes',
      ...SSH_OPTIONS,
      ...(sharedOptions ?? []),
      '--',
      destination,
      LOGIN_SHELL_COMMAND,
    ];
    const result = await runProcess(ssh, {
      env: { ...env, PATH: searchPath(env) },
      input,
      signal,
      onLine(line, stream): void {
        if (started.has(stream)) return void (line === OWN_CODE_MARK || onLine?.(line.replace(OWN_CODE_MARK, '')));
        if (!line.endsWith(START_MARK)) return;
        started.add(stream);
        // Send the file only after the script has started, because sh may read past the end of the script.
        if (stream === 'stdout' && inputFile !== undefined)
          createReadStream(inputFile)
            .on('error', () => input.end())
            .pipe(input);
      },
    });
    if (started.size > 0) return toCommandResult(result);
    // The script never started. That is a failure even if a forced command or a login shell such as nologin exited 0.
    return reportNotRun(result.stderr + result.stdout);
  };
  const run: Host['run'] = (command, options = {}) =>
    runShell(formatRemoteCommand(command, options), command.root === true, options);
  return {
    name: destination,
    run,
    runBatch: (commands, options) => runShellBatch(runShell, commands, options),
    ...shellFiles(run),
    async survey(probes, signal, retryMs): ReturnType<typeof shellSurvey> {
      await link?.options(signal);
      return shellSurvey(run, probes, { signal, retryMs, unreachable: (result) => sshFailure(destination, result) });
    },
  };
}

import { createReadStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { getErrorMessage } from '../../model/errors.ts';
import type { Host, RunResult } from '../host.ts';
import { buildRemoteScript, COMMAND_EXIT_MARKER, formatRemoteCommand, START_MARKER } from './remote-script.ts';
import { type OutputStreamName, runProcess } from './run-process.ts';
import { buildSearchPath } from './search-path.ts';
import { type RunShell, runShellBatch } from './shell-batch.ts';
import { createShellFileAccess } from './shell-files.ts';
import { runShellProbes } from './shell-probes.ts';
import { makeSshError } from './ssh-failure.ts';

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
  getOptions(signal?: AbortSignal): Promise<string[]>;
  sudoPassword?: string;
}

function stripLoginOutput(text: string): string {
  const markerIndex = text.indexOf(`${START_MARKER}\n`);
  return markerIndex < 0 ? text : text.slice(markerIndex + START_MARKER.length + 1);
}

function toCommandResult({ exitCode, stdout, stderr }: RunResult): RunResult {
  const isLost = exitCode === SSH_FAILED && !stderr.includes(COMMAND_EXIT_MARKER);
  const commandStderr = stripLoginOutput(stderr).replace(`${COMMAND_EXIT_MARKER}\n`, '');
  return { exitCode, stdout: stripLoginOutput(stdout), stderr: commandStderr, ...(isLost && { isLost }) };
}

/**
 * Creates the `Host` for a machine that the system's `ssh` reaches without a prompt. `env` replaces ssh's environment.
 */
export function createSshHost(
  destination: string,
  { env = process.env, link }: { env?: NodeJS.ProcessEnv; link?: SshLink } = {},
): Host {
  const runShell: RunShell = async (text, root, options) => {
    const { signal, inputFile, onLine } = options;
    const reportNotRun = (message: string): RunResult => {
      for (const line of message.split(/\r?\n/)) if (line !== '') onLine?.(line);
      return { exitCode: signal?.aborted ? null : SSH_FAILED, stdout: '', stderr: message, isLost: true };
    };
    const sharedOptions = await link?.getOptions(signal).catch(getErrorMessage);
    if (typeof sharedOptions === 'string') return reportNotRun(sharedOptions);
    const started = new Set<OutputStreamName>();
    const input = new PassThrough();
    input.write(buildRemoteScript(text, root, options, link?.sudoPassword));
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
      env: { ...env, PATH: buildSearchPath(env) },
      input,
      signal,
      onLine(line, stream): void {
        if (started.has(stream))
          return void (line === COMMAND_EXIT_MARKER || onLine?.(line.replace(COMMAND_EXIT_MARKER, '')));
        if (!line.endsWith(START_MARKER)) return;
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
    ...createShellFileAccess(run),
    async readProbes(probes, signal, retryMs): ReturnType<typeof runShellProbes> {
      await link?.getOptions(signal);
      return runShellProbes(run, probes, {
        signal,
        retryMs,
        unreachable: (result) => makeSshError(destination, result),
      });
    },
  };
}

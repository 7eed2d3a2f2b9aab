import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { formatShellLine } from '../../src/model/command.ts';
import { BIN } from './cli.ts';
import { makeTempDir } from './folders.ts';

/** Lab hosts run on an emulated processor, and a screen may wait for a whole cluster there. */
const POLL_OPTIONS = process.env.KUBEUSHER_LAB_HOSTS
  ? { timeout: 600_000, interval: 500 }
  : { timeout: 60_000, interval: 50 };

/** On two of QEMU's emulated cores, Node sometimes crashes with an illegal instruction. On one core it does not. */
const ONE_CORE = process.env.KUBEUSHER_LAB_HOSTS ? ['taskset', '--cpu-list', '0'] : [];

export function requireTmux() {
  if (spawnSync('tmux', ['-V']).status !== 0) throw new Error('tmux is not installed');
  return {};
}

/**
 * Starts the built CLI in a real 80 by 24 terminal, which stays open afterwards and shows the exit code. `wrapper` is
 * a command prefix, such as the one that enters the lab's workstation. `start` may name an installed copy.
 */
export async function startInTerminal(
  cwd: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  wrapper: string[] = [],
  start = [process.execPath, BIN],
) {
  const socket = join(makeTempDir(), 'tmux');
  const tmux = (...words: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...words], { encoding: 'utf8' });
  const variables = Object.entries({
    HOME: cwd,
    PATH: '/nonexistent',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    ...env,
  });
  const commandLine = formatShellLine([
    ...ONE_CORE,
    ...wrapper,
    'env',
    '-i',
    ...variables.map(([name, value]) => `${name}=${value}`),
    ...start,
    ...args,
  ]);
  const script = `trap : INT; echo earlier output; before=$(stty -g); ${commandLine}; code=$?; [ "$(stty -g)" = "$before" ] && echo terminal restored; echo exit code $code; read _`;
  tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', cwd, 'sh', '-c', script);
  // This tmux server has its own socket, so killing it affects no other test.
  onTestFinished(() => void spawnSync('tmux', ['-S', socket, 'kill-server']));
  const terminal = {
    screen: async (...options: string[]) => tmux('capture-pane', '-p', ...options),
    sees: (expected: string | RegExp) => expect.poll(() => terminal.screen('-J'), POLL_OPTIONS).toMatch(expected),
    press(...keys: string[]) {
      tmux('send-keys', ...keys);
      return terminal;
    },
    resize(columns: number, rows: number) {
      tmux('resize-window', '-x', String(columns), '-y', String(rows));
      return terminal;
    },
    state: (format: string) => tmux('display-message', '-p', format).trim(),
  };
  return terminal;
}

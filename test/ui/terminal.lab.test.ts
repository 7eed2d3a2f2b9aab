import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { makeTempDir, readAllFiles } from '../support/folders.ts';
import { requireTmux, startInTerminal } from '../support/terminal.ts';

useComponent('tmux', requireTmux);

// The assumed host makes the screens the same on every machine. Nothing here applies anything.
const ASSUMED = ['--os', 'rocky-9'];

test('Enter alone writes the files, and the printed generate command reproduces them', async () => {
  const cwd = makeTempDir();
  const terminal = await startInTerminal(cwd, [...ASSUMED, '--workers', '1'], { CI: 'true' });
  for (const screen of [
    'SELinux is enforcing; it stays on',
    'Which machines?',
    "cluster's name",
    '[Answers]',
    'What now?',
  ]) {
    await terminal.sees(screen);
    terminal.press('Enter');
  }
  await terminal.sees('terminal restored\nexit code 0');
  const line = /without the wizard:\n(.*)/.exec(await terminal.screen('-J'))?.[1] ?? '';
  expect(line).toContain('generate --preset k3s-single --workers 1 --os rocky-9');
  const written = readAllFiles(join(cwd, 'k3s'));
  rmSync(join(cwd, 'k3s'), { recursive: true });
  await execa('sh', ['-c', line], { cwd });
  expect(readAllFiles(join(cwd, 'k3s'))).toEqual(written);
});

test('the wizard adapts to a resize, and Ctrl-C restores the terminal', async () => {
  const cwd = makeTempDir();
  const terminal = await startInTerminal(cwd, ASSUMED);
  await terminal.sees('› k3s-single');
  await terminal.resize(40, 10).sees(/^kubeusher[\s\S]*› k3s-single[\s\S]*↓ \d+ more/);
  await terminal.resize(100, 30).sees(/^kubeusher[\s\S]*SELinux is enforcing[\s\S]*custom/);
  expect((await terminal.screen()).match(/What would you like to do/g)).toHaveLength(1);
  await terminal.press('C-c').sees('terminal restored\nexit code 130');
  expect([await terminal.screen('-S', '-'), terminal.state('#{cursor_flag} #{alternate_on}')]).toEqual([
    expect.stringContaining('earlier output'),
    '1 0',
  ]);
  expect(readAllFiles(cwd)).toEqual({});
});

test('NO_COLOR turns colours off', async () => {
  const isColoured = async (env: object) => {
    const terminal = await startInTerminal(makeTempDir(), ASSUMED, env);
    await terminal.sees('› k3s-single');
    return (await terminal.screen('-e')).includes('\x1b[');
  };
  expect([await isColoured({}), await isColoured({ NO_COLOR: '1' })]).toEqual([true, false]);
});

test('--plain asks the same questions', async () => {
  const cwd = makeTempDir();
  const terminal = await startInTerminal(cwd, ['init', '--plain', ...ASSUMED]);
  await terminal.sees(/SELinux is enforcing[\s\S]*What would you like to do\?/);
  await terminal.press('Enter').sees("cluster's name");
  await terminal.press('edge', 'Enter').sees('What now?');
  await terminal.press('Enter').sees('exit code 0');
  expect(existsSync(join(cwd, 'edge/nodes/control-plane-1/config.yaml'))).toBe(true);
});

test('Ctrl-C at a plain prompt exits 130', async () => {
  const terminal = await startInTerminal(makeTempDir(), ['--plain', ...ASSUMED]);
  await terminal.sees('What would you like');
  await terminal.press('C-c').sees('terminal restored\nexit code 130');
});

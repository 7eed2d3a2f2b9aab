import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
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

test('after a closed terminal the answers are offered again, until the files are written', async () => {
  const [cwd, XDG_STATE_HOME] = [makeTempDir(), makeTempDir()];
  const first = await startInTerminal(cwd, ASSUMED, { XDG_STATE_HOME });
  await first.sees('› k3s-single');
  await first.press('Enter', 'edge', 'Enter').sees('[Answers]');
  process.kill(-Number(first.state('#{pane_pid}')), 'SIGHUP');

  const second = await startInTerminal(cwd, [], { XDG_STATE_HOME });
  await second.sees(/› Continue +Your earlier answers: k3s-single, edge/);
  await second.press('Enter').sees(/\[Answers][\s\S]*Name +edge/);
  await second
    .press('Enter', 'Enter')
    .sees(/--preset k3s-single --name edge --os rocky-9\nterminal restored\nexit code 0/);
  expect(readAllFiles(XDG_STATE_HOME)).toEqual({});
});

test('NO_COLOR turns colours off', async () => {
  const isColoured = async (env: object) => {
    const terminal = await startInTerminal(makeTempDir(), ASSUMED, env);
    await terminal.sees('› k3s-single');
    return (await terminal.screen('-e')).includes('\x1b[');
  };
  expect([await isColoured({}), await isColoured({ NO_COLOR: '1' })]).toEqual([true, false]);
});

test('--plain asks the same questions, explains them, and changes an answer in the review', async () => {
  const cwd = makeTempDir();
  const terminal = await startInTerminal(cwd, ['init', '--plain', ...ASSUMED]);
  await terminal.sees(/SELinux is enforcing[\s\S]*What would you like to do\?/);
  await terminal.press('Enter').sees("Question 2 of 2: What is the cluster's name");
  await terminal.press('edge', 'Enter').sees('What now?');
  await terminal.press('Change').sees('❯ Change an answer');
  await terminal.press('Enter').sees('Which answer?');
  await terminal.press('Pod').sees('❯ Pod security');
  await terminal.press('Enter').sees('❯ baseline');
  await terminal.press('Down', 'Down', 'Enter').sees(/Pod Security decides[\s\S]*❯ baseline/);
  await terminal.press('Down', 'Enter').sees('❯ Only write the files');
  await terminal.press('Enter').sees('exit code 0');
  expect(read(cwd, 'edge/kubeusher.yaml')).toContain('podSecurity: restricted');
});

test('Ctrl-C at a plain prompt exits 130', async () => {
  const terminal = await startInTerminal(makeTempDir(), ['--plain', ...ASSUMED]);
  await terminal.sees('What would you like');
  await terminal.press('C-c').sees('terminal restored\nexit code 130');
});

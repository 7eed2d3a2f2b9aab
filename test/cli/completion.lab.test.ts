import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { getLabBinary } from '../lab/programs.ts';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir, writeFiles } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';

/** Each case has the text that is typed before Tab, and the expected line after it. */
const COMPLETIONS = [
  ['gen', 'generate'],
  ['help destr', 'help destroy'],
  ['--vers', '--version'],
  ['--preset rke2', '--preset rke2-hardened'],
  ['--distro kind --pla', '--distro kind --plain'],
  ['generate --pod', 'generate --pod-security'],
  ['generate --distro kub', 'generate --distro kubeadm'],
  ['generate --cni=cil', 'generate --cni=cilium'],
  ['generate --force --os fedora-c', 'generate --force --os fedora-coreos'],
  ['generate --name my', 'generate --name my'],
  ['generate -o my', 'generate -o my-folder/'],
  ['apply --no', 'apply --no-wait'],
  ['apply --pres', 'apply --pres'],
  ['apply -f my-s', 'apply -f my-spec.yaml'],
  ['check my-s', 'check my-s'],
  ['explain swap-on --distro ex', 'explain swap-on --distro existing'],
  ['explain br-netfilter-mi', 'explain br-netfilter-missing'],
  ['import my-spec.yaml --distro exi', 'import my-spec.yaml --distro exi'],
  ['upgrade my-folder/ two', 'upgrade my-folder/ two\\ words.yaml'],
  ['audit - --level r', 'audit - --level restricted'],
  ['completion z', 'completion zsh'],
];

const ZSH_START = "PS1='> '; bindkey -e; autoload -U compinit";
const SHELL_SETUPS = [
  { shell: 'bash', how: 'sourced', file: 'script', args: ['--rcfile', 'rc'], files: { rc: "PS1='> '; . ~/script" } },
  {
    shell: 'zsh',
    how: 'sourced',
    file: 'script',
    args: ['-d'],
    files: { '.zshrc': `${ZSH_START}; compinit -u; . ~/script` },
  },
  {
    shell: 'zsh',
    how: 'from $fpath',
    file: '.zfunc/_kubeusher',
    args: ['-d'],
    files: { '.zshrc': `${ZSH_START}; fpath=(~/.zfunc $fpath); compinit -u` },
  },
  {
    shell: 'fish',
    how: 'from its folder',
    file: '.config/fish/completions/kubeusher.fish',
    args: [],
    files: {
      '.config/fish/config.fish': "set -g fish_autosuggestion_enabled 0; function fish_prompt; echo -n '> '; end",
      // Without this folder, fish starts by reading every manual page.
      '.local/share/fish/generated_completions/.keep': '',
    },
  },
];

describe.each(SHELL_SETUPS)('$shell, $how', ({ shell, file, args, files }) => {
  useComponent('tmux', requireTmux);
  useComponent(shell, () => ({ version: execFileSync(shell, ['--version']) }));

  test('Tab completes commands, flags, their values and paths', async () => {
    const home = makeTempDir({ ...files, 'my-spec.yaml': '', 'my-folder/a.yaml': '', 'two words.yaml': '' });
    writeFiles(home, { [file]: `${(await kubeusher(home, ['completion', shell])).stdout}\n`, 'bin/kubeusher': '' });
    // fish loads completions only for a program that exists.
    execFileSync('chmod', ['+x', join(home, 'bin/kubeusher')]);
    const socket = join(makeTempDir(), 'tmux');
    const tmux = (...words: string[]) =>
      execFileSync('tmux', ['-f', '/dev/null', '-S', socket, ...words], { encoding: 'utf8' });
    const variables = [`HOME=${home}`, `PATH=${home}/bin:${process.env.PATH}`, 'TERM=xterm', 'LANG=C.UTF-8'];
    tmux('new-session', '-d', '-x', '120', '-y', '40', '-c', home, 'env', '-i', ...variables, shell, ...args, '-i');
    onTestFinished(() => void tmux('kill-server'));
    const readLastPrompt = () => tmux('capture-pane', '-p').match(/^>.*/gm)?.at(-1) ?? '';
    const pollOptions = { timeout: 60_000, interval: 25 };
    await expect.poll(readLastPrompt, pollOptions).toBe('>');

    const results = [];
    for (const [index, [typed]] of COMPLETIONS.entries()) {
      // Keys are handled in order, so the completion has finished once the marker appears.
      tmux('send-keys', 'C-u', `kubeusher ${typed}`, 'Tab', ` @${index}@`);
      await expect.poll(readLastPrompt, pollOptions).toContain(`@${index}@`);
      results.push([typed, readLastPrompt().replace(/^> kubeusher |=? *@\d+@.*/g, '')]);
    }
    // zsh removes the slash after a folder when a space follows.
    const dropTrailingSlashes = (pairs: string[][]) => pairs.map(([typed, line]) => [typed, line.replace(/\/$/, '')]);
    expect(dropTrailingSlashes(results)).toEqual(dropTrailingSlashes(COMPLETIONS));
  });
});

describe('ShellCheck', () => {
  const shellcheck = useComponent('shellcheck', () => ({ path: getLabBinary('tools', 'shellcheck') }));

  test('passes the script for bash', async () => {
    const { json } = await kubeusher(makeTempDir(), ['completion', 'bash', '--json']);
    const { stdout, exitCode } = await execa(shellcheck().path, ['-'], { input: json.script, reject: false });
    expect([stdout, exitCode]).toEqual(['', 0]);
  });
});

test('an unsupported shell is refused, with a list of the supported ones', async () => {
  const { exitCode, stdout, stderr } = await kubeusher(makeTempDir(), ['completion', 'tcsh']);
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toContain('Use bash, zsh or fish.');
});

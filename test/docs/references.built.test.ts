import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { exampleLines } from '../../src/cli/examples.ts';
import { DISTROS } from '../../src/distros/distros.ts';
import { minorName } from '../../src/model/cluster.ts';
import { presetSpec } from '../../src/plan/preset-spec.ts';
import { makeKeyNotes } from '../../src/spec/key-notes.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { kubeusher } from '../support/cli.ts';
import { read, scratch } from '../support/folders.ts';
import { definedProgram } from './support.ts';

const GENERATED = /(?<=<!-- Generated from .* -->\n)[\s\S]*?(?=<!-- End of the generated part -->)/g;
const PAGES: Record<string, string> = {
  init: 'wizard.md',
  detect: 'detect.md',
  generate: 'folder.md',
  check: 'check.md',
  apply: 'apply.md',
  doctor: 'doctor.md',
  explain: 'pitfalls.md',
  destroy: 'apply.md#destroying',
  upgrade: 'upgrade.md',
  audit: 'audit.md',
  import: 'import.md',
  completion: 'install.md#tab-completion',
};

const code = (text: string) => `\`${text}\``;
const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function table(heads: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [line(heads), `|${'---|'.repeat(heads.length)}`, ...rows.map(line)].join('\n');
}

/** The page, with `parts` between its marks in order. The rest of it is written by hand. */
async function expectParts(page: string, ...parts: string[]) {
  const path = fileURLToPath(new URL(`../../docs/${page}`, import.meta.url));
  expect(read(path).match(GENERATED)).toHaveLength(parts.length);
  await expect(read(path).replace(GENERATED, () => `\n${parts.shift()}\n\n`)).toMatchFileSnapshot(path);
}

function sectionOf(command: Command) {
  const name = command.name();
  const help = command.createHelp();
  const row = (term: string, text: string) => [code(term), text.replaceAll('<', '\\<')];
  const rows = [
    ...command.registeredArguments.map((one) => row(`<${one.name()}>`, one.description)),
    ...command.options.map(({ flags, description }) => row(flags, description)),
  ];
  return [
    `## ${code(name)}`,
    `${code(help.commandUsage(command))}: ${command.description()}. [More](${PAGES[name]}).`,
    name === 'init'
      ? "It takes [`generate`'s flags](#generate) as starting answers, and `--plain` in place of `--json`."
      : table(['Takes', 'Meaning'], rows),
    ['```sh', ...exampleLines(name), '```'].join('\n'),
  ].join('\n\n');
}

test('docs/commands.md has every command and flag', async () => {
  const { commands } = definedProgram();
  const flagsOf = (name: string) => commands.find((one) => one.name() === name)?.options.map(({ long }) => long);
  expect(flagsOf('init')).toEqual(flagsOf('generate')?.map((flag) => (flag === '--json' ? '--plain' : flag)));
  const overview = commands.map((one) => [`[${code(one.name())}](#${one.name()})`, sentence(one.description())]);
  await expectParts('commands.md', [table(['Command', 'Does'], overview), ...commands.map(sectionOf)].join('\n\n'));
});

test('docs/spec.md has every key, distribution and preset', async () => {
  const keys = Object.entries(makeKeyNotes(ADDONS)).map(([path, { text, choices, fallback = '' }]) => [
    code(path),
    choices === undefined ? text : `${text}: ${choices.map(code).join(', ')}`,
    fallback,
  ]);
  const distros = Object.values(DISTROS).map(({ id, summary, releases }) => {
    const minors = releases.map(({ minor }) => minor);
    return [code(id), summary, `${minorName(Math.min(...minors))} to ${minorName(Math.max(...minors))}`];
  });
  const presets = PRESETS.map((preset) => {
    const { distro = '', podSecurity = 'privileged' } = presetSpec(preset);
    return [code(preset.id), preset.description, code(distro), code(podSecurity)];
  });
  await expectParts(
    'spec.md',
    table(['Key', 'Meaning', 'Default'], keys),
    table(['`distro`', 'Use', 'Kubernetes'], distros),
    table(['Preset', 'Gives', '`distro`', '`podSecurity`'], presets),
  );
});

test.each(['', ...definedProgram().commands.map((one) => one.name())])(
  'kubeusher %s --help ends with its examples, and fits 80 columns',
  async (name) => {
    const { stdout, exitCode } = await kubeusher(scratch(), [name, '--help'].filter(Boolean));
    expect(exitCode).toBe(0);
    expect(stdout.split('\nExamples:').slice(1)).toEqual([expect.stringMatching(`^(\n  # .+\n  kubeusher.*)+$`)]);
    expect(stdout).toContain(`\n  kubeusher ${name}`);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  },
);

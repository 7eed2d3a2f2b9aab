import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { findSpecKey } from '../../src/addons/chosen.ts';
import { ADDON_API_REMOVALS, ADDON_APIS_DATE } from '../../src/catalog/addon-apis.ts';
import { API_REMOVALS, OTHER_API_REMOVALS, type RemovalRow } from '../../src/catalog/api-lifetimes.ts';
import { REMOVED_FIELDS, REMOVED_VOLUME_PLUGINS } from '../../src/catalog/removed-fields.ts';
import { TERRAFORM_RESOURCES } from '../../src/catalog/terraform-resources.ts';
import { HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS } from '../../src/catalog/tool-checksums.ts';
import { formatExamples } from '../../src/cli/program.ts';
import { DISTROS } from '../../src/distros/distros.ts';
import { formatMinor } from '../../src/model/cluster.ts';
import { PITFALLS } from '../../src/pitfalls/pitfalls.ts';
import { parsePreset } from '../../src/plan/preset-spec.ts';
import { MAX_NODES } from '../../src/spec/fields.ts';
import { makeKeyDocs } from '../../src/spec/key-docs.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { EXIT_CODES } from '../../src/ui/terminal.ts';
import { formatCount, formatMebibytes, MANIFEST_SIZE_LIMIT, SETTINGS_SIZE_LIMIT } from '../../src/util/limits.ts';
import { read } from '../support/folders.ts';
import { createParseOnlyProgram } from './support.ts';

const GENERATED = /(?<=<!-- Generated from .* -->\n)[\s\S]*?(?=<!-- End of the generated part -->)/g;
const GUIDES: Record<string, string> = {
  init: 'getting-started.md#the-wizard',
  detect: 'hosts.md#detecting-a-hosts-facts',
  generate: 'generated-folder.md',
  export: 'export.md',
  check: 'hosts.md#checking-the-hosts',
  apply: 'apply.md',
  doctor: 'troubleshooting.md',
  explain: 'troubleshooting.md#pitfalls',
  destroy: 'apply.md#destroying-a-cluster',
  upgrade: 'upgrade.md',
  audit: 'pod-security.md#auditing-manifests',
  import: 'import.md',
  completion: 'getting-started.md#tab-completion',
};
const EXIT_MEANINGS: Record<number, string> = {
  0: 'The command succeeded, or you declined to continue.',
  1: 'There is an error finding, such as a cause that `doctor` found. Or a step failed, or `--check` found a file to change.',
  2: 'The usage or the input is invalid. Or confirmation is needed, and there is neither a terminal nor `--yes`.',
  130: 'The command was interrupted.',
};

const code = (text: string) => `\`${text}\``;
const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const formatRange = (from: number, to: number) =>
  from === to ? formatMinor(to) : `${formatMinor(from)} to ${formatMinor(to)}`;

function formatTable(headers: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [line(headers), `|${'---|'.repeat(headers.length)}`, ...rows.map(line)].join('\n');
}

/** Expects `parts` between the page's markers, in order. `--update` writes them there. */
async function expectParts(page: string, ...parts: string[]) {
  const path = fileURLToPath(new URL(`../../docs/${page}`, import.meta.url));
  expect(read(path).match(GENERATED)).toHaveLength(parts.length);
  await expect(read(path).replace(GENERATED, () => `\n${parts.shift()}\n\n`)).toMatchFileSnapshot(path);
}

function formatCommandSection(command: Command) {
  const name = command.name();
  const help = command.createHelp();
  const row = (term: string, text: string) => [code(term), text.replaceAll('<', '\\<')];
  const rows = [
    ...command.registeredArguments.map((argument) => row(`<${argument.name()}>`, argument.description)),
    ...command.options.map(({ flags, description }) => row(flags, description)),
  ];
  return [
    `## ${code(name)}`,
    `${code(help.commandUsage(command))}: ${command.description()}. See [the guide](${GUIDES[name]}).`,
    name === 'init'
      ? "It takes [`generate`'s flags](#generate) as starting answers, except `--check`, and `--plain` in place of `--json`."
      : formatTable(['Argument or flag', 'Meaning'], rows),
    ['```sh', ...formatExamples(name), '```'].join('\n'),
  ].join('\n\n');
}

test('docs/commands.md has every command, flag and exit code, and the limits on input', async () => {
  const { commands } = createParseOnlyProgram();
  const listFlags = (name: string) =>
    commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
  expect(listFlags('init')).toEqual(
    listFlags('generate')
      ?.filter((flag) => flag !== '--check')
      .map((flag) => (flag === '--json' ? '--plain' : flag)),
  );
  const overview = commands.map((command) => [
    `[${code(command.name())}](#${command.name()})`,
    capitalize(command.description()),
  ]);
  const exitCodes = Object.values(EXIT_CODES).map((exitCode) => [String(exitCode), EXIT_MEANINGS[exitCode]]);
  expect(exitCodes.map(([exitCode]) => exitCode)).toEqual(Object.keys(EXIT_MEANINGS));
  const formatLimits = ({ characters, depth, values }: typeof SETTINGS_SIZE_LIMIT) =>
    `${formatMebibytes(characters)}, ${depth} levels of nesting, and ${formatCount(values)} keys and values`;
  const limits = [
    ['A spec, a lock, a facts file, or a config to import', formatLimits(SETTINGS_SIZE_LIMIT)],
    ['A manifest file, or stdin', `${formatLimits(MANIFEST_SIZE_LIMIT)} in the documents that have aliases`],
    ['Nodes in a spec', String(MAX_NODES)],
  ];
  await expectParts(
    'commands.md',
    [formatTable(['Command', 'Purpose'], overview), ...commands.map(formatCommandSection)].join('\n\n'),
    formatTable(['Code', 'Meaning'], exitCodes),
    formatTable(['Input', 'Limit'], limits),
  );
});

test('docs/spec.md has every key and preset', async () => {
  const keys = Object.entries(makeKeyDocs(ADDONS)).map(([path, { text, choices, fallback = '' }]) => [
    code(path),
    choices === undefined ? text : `${text}: ${choices.map(code).join(', ')}`,
    fallback,
  ]);
  const presets = PRESETS.map((preset) => {
    const { distro = '', podSecurity = 'privileged' } = parsePreset(preset);
    return [code(preset.id), preset.description, code(distro), code(podSecurity)];
  });
  await expectParts(
    'spec.md',
    formatTable(['Key', 'Meaning', 'Default'], keys),
    formatTable(['Preset', 'Description', '`distro`', '`podSecurity`'], presets),
  );
});

test('docs/distributions.md has every distribution and its versions', async () => {
  const rows = Object.values(DISTROS).map(({ id, summary, releases }) => {
    const minors = releases.map(({ minor }) => minor);
    return [code(id), summary, formatRange(Math.min(...minors), Math.max(...minors))];
  });
  await expectParts('distributions.md', formatTable(['`distro`', 'When to use it', 'Kubernetes'], rows));
});

test('docs/addons.md has every add-on and its releases', async () => {
  const installable = ADDONS.filter(({ installer }) => installer !== undefined);
  const overview = installable.map((addon) => {
    const { slot, name, label, summary, endOfLife, installer, hosts, isImplied, impliedBy } = addon;
    const key = code(slot ? `${slot}: ${name}` : findSpecKey(addon).join('.'));
    return [
      isImplied && !impliedBy ? `With ${key}` : key,
      label,
      endOfLife === undefined ? summary : `${summary}. End of life: ${endOfLife}`,
      installer?.namespace ? `${code(installer.namespace.name)}, ${installer.namespace.podSecurity}` : '',
      hosts?.openPorts?.join(', ') ?? '',
    ];
  });
  const releases = installable.flatMap(({ label, releases }) =>
    releases
      ? [[label, releases.map(({ version, from, to }) => `${code(version)} (${formatRange(from, to)})`).join(', ')]]
      : [],
  );
  await expectParts(
    'addons.md',
    formatTable(['In the spec', 'Add-on', 'Description', 'Namespace and its level', 'Ports between nodes'], overview),
    formatTable(['Add-on', 'Releases (Kubernetes versions)'], releases),
  );
});

function formatRemovals(removals: readonly RemovalRow[]) {
  const rows = removals.map(([versions, kinds, removedIn, successors]) => [
    formatMinor(removedIn),
    versions.split(' ').map(code).join(', '),
    kinds.replaceAll(' ', ', '),
    Object.entries(successors)
      .map(([version, since]) => `${code(version)} (from ${formatMinor(since)})`)
      .join(', ') || 'None',
  ]);
  return formatTable(['Removed in', 'API version', 'Kinds', 'Replacement'], rows);
}

test('docs/upgrade.md has every removed API version and field', async () => {
  const resources = [...TERRAFORM_RESOURCES].map(([type, { apiVersion, successor, onlyWith }]) => [
    code(type) + (onlyWith ? ` with ${onlyWith.map(code).join(' or ')}` : ''),
    code(apiVersion),
    successor ? code(successor) : 'None',
  ]);
  const addons = ADDON_API_REMOVALS.map(({ addon, release, apiVersions, successor }) => [
    `${addon} ${release}`,
    apiVersions.map(code).join(', '),
    successor.replace(/^[^,]+/, code),
  ]);
  const kindNames: Record<string, string> = { '*': 'Any', pod: 'Any pod' };
  const fields = REMOVED_FIELDS.map(({ kinds, path, removedIn, fix }) => [
    formatMinor(removedIn),
    kindNames[kinds] ?? kinds,
    code(path),
    fix ?? 'It is removed.',
  ]);
  const volumes = REMOVED_VOLUME_PLUGINS.map(({ field, removedIn }) => `${code(field)} (${formatMinor(removedIn)})`);
  await expectParts(
    'upgrade.md',
    formatTable(['Type', 'API version', 'Replacement'], resources),
    `${formatTable(['Removed in', 'API version', 'Replacement'], addons)}\n\nThis table is as of ${ADDON_APIS_DATE}.`,
    `${formatTable(['Removed in', 'Kind', 'Field', 'Fix'], fields)}\n\nThese volumes do not work from the given version, and are the error \`volume-removed\` in a pod, a PersistentVolume or a StorageClass: ${volumes.join(', ')}.`,
    formatRemovals(API_REMOVALS),
    formatRemovals(OTHER_API_REMOVALS),
  );
});

test('docs/catalog.md has every tool release with a pinned checksum', async () => {
  const tools = { kind: KIND_CHECKSUMS, helm: HELM_CHECKSUMS, kubectl: KUBECTL_CHECKSUMS };
  const rows = Object.entries(tools).flatMap(([name, checksums]) => {
    const listPlatforms = (version: string) => Object.keys(checksums[version]).sort().join(', ');
    const versions = Object.keys(checksums);
    return [...new Set(versions.map(listPlatforms))].map((platforms) => [
      name,
      versions.filter((version) => listPlatforms(version) === platforms).join(', '),
      platforms,
    ]);
  });
  await expectParts('catalog.md', formatTable(['Tool', 'Releases with a pinned checksum', 'Platforms'], rows));
});

test('docs/troubleshooting.md has every pitfall', async () => {
  const rows = PITFALLS.toSorted((a, b) => a.id.localeCompare(b.id, 'en')).map(
    ({ id, title, predict, logSignature }) => [code(id), title, predict ? 'yes' : '', logSignature ? 'yes' : ''],
  );
  await expectParts('troubleshooting.md', formatTable(['Id', 'What goes wrong', 'Predicted', 'Diagnosed'], rows));
});

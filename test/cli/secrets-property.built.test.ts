import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { formatBundle } from '../../src/diagnose/bundle.ts';
import type { Spec } from '../../src/model/spec.ts';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import { listLeaks, MARK, readShareableFiles, SPECS_WITH_SECRETS, writeWithInlineSecrets } from '../support/secrets.ts';

const CONFIG_FILES: Record<string, string> = {
  k3s: 'nodes/a/config.yaml',
  rke2: 'nodes/control-plane-1/config.yaml',
  kubeadm: 'nodes/control-plane-1/kubeadm.yaml',
  kind: 'kind.yaml',
  rke: 'cluster.yml',
};

const arbitraryText = (characters: string) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength: 8 });
const fillings = fc.infiniteStream(
  fc.record({ any: arbitraryText(`aZ9 '"\\#:,{}[]$&*!|%@=/+é`), url: arbitraryText('aZ9-_.~') }),
);

describe.each(Object.entries(SPECS_WITH_SECRETS))(
  'a marked secret in each field of a spec for %s',
  (distro, buildSpec) => {
    // The mark is at both ends, so that a partly leaked secret is found too.
    const forAllSpecs = (check: (spec: Spec) => Promise<void>, numRuns = 2) =>
      fc.assert(
        fc.asyncProperty(fillings, (stream) =>
          check(buildSpec((alphabet = 'any') => `${MARK}${stream.next().value[alphabet]}${MARK}`)),
        ),
        { seed: 24, numRuns, endOnFailure: true },
      );
    const collectOutput = async (folder: string, ...commands: string[][]) => {
      const outputs: Record<string, string> = {};
      for (const args of commands) {
        const { exitCode, stdout, stderr } = await kubeusher(folder, args);
        expect(exitCode, `${args.join(' ')}: ${stderr}`).toBeLessThan(2);
        outputs[args.join(' ')] = `${stdout}\n${stderr}`;
      }
      return outputs;
    };

    test('is in no output and no shareable file after generate', () =>
      forAllSpecs(async (spec) => {
        const folder = makeTempDir({ 'kubeusher.yaml': stringify(spec) });
        const outputs = await collectOutput(folder, ['generate', '--os', 'debian-13']);
        const shareable = readShareableFiles(folder);
        expect(Object.keys(shareable)).toContain(CONFIG_FILES[distro]);
        expect(listLeaks({ ...outputs, ...shareable })).toEqual([]);
        const secrets = join(folder, '.kubeusher/local/secrets');
        expect(new Set(readdirSync(secrets).map((name) => statSync(join(secrets, name)).mode & 0o777))).toEqual(
          new Set([0o600]),
        );
        expect((await kubeusher(folder, ['generate', '--os', 'debian-13', '--json'])).json.written).toEqual([]);
      }));

    test("is in no diff, JSON or SARIF of upgrade, and --write moves it out of an earlier release's files", () =>
      forAllSpecs(async (spec) => {
        const folder = makeTempDir();
        writeWithInlineSecrets(folder, spec);
        const [before, upgrade] = [readAllFiles(folder), ['upgrade', '--to', distro === 'rke' ? '1.31' : '1.34']];
        const sarif = join(makeTempDir(), 'out.sarif');
        const outputs = await collectOutput(folder, upgrade, [...upgrade, '--json', '--sarif', sarif]);
        expect(readAllFiles(folder)).toEqual(before);
        const written = await collectOutput(folder, [...upgrade, '--write']);
        expect(listLeaks({ ...outputs, ...written, sarif: read(sarif), ...readShareableFiles(folder) })).toEqual([]);
        expect(Object.values(written).join()).toContain('rotate');
      }, 1));

    test('is in no output and no shareable file where it was edited into the generated file', () =>
      forAllSpecs(async (spec) => {
        const [edited, folder] = [makeTempDir(), makeTempDir()];
        writeWithInlineSecrets(edited, spec);
        writeWithInlineSecrets(folder, {
          ...spec,
          config: undefined,
          nodes: spec.nodes?.map(({ config: _, ...node }) => node),
        });
        // Generate before the edit, so that this machine's facts change no line that the edit changes too.
        await collectOutput(folder, ['generate', '--os', 'debian-13']);
        writeFiles(folder, { [CONFIG_FILES[distro]]: read(edited, CONFIG_FILES[distro]) });
        const outputs = await collectOutput(folder, ['generate']);
        expect(listLeaks({ ...outputs, ...readShareableFiles(folder) })).toEqual([]);
      }, 1));

    test('reaches the distribution intact at apply, and no argument, screen or log, even if a command prints it', () =>
      forAllSpecs(async (spec) => {
        const [folder, host] = [makeTempDir(), new ScriptedHost()];
        writeWithInlineSecrets(folder, spec);
        const expected = read(folder, CONFIG_FILES[distro]);
        const apply = (options = {}) => applyOn(host, buildHostFacts('debian-13'), folder, options);
        const [received, argvs]: string[][] = [[], []];
        // kubeadm has no stand-in here, so its run ends at the first step after its config is written.
        if (distro === 'kubeadm') host.when(/swap/, {});
        host.when(
          distro === 'kubeadm' ? /br_netfilter/ : /^(kind create|rke up|systemctl restart)/,
          ({ argv }, { cwd = '' }) => {
            const file = argv.includes('--config') ? argv[argv.indexOf('--config') + 1] : undefined;
            const onNode = [...host.files].find(([path]) => /config\.yaml$|kubeadm\.yaml$/.test(path))?.[1] ?? '';
            received.push(file === undefined ? onNode : read(file.startsWith('/') ? '' : cwd, file));
            return { exitCode: 1, stderr: `error: cannot use ${JSON.stringify(received[0])}\n${received[0]}` };
          },
        );
        host.when(/./, ({ argv }) => void argvs.push(argv.join(' ')));
        const before = readAllFiles(folder);
        const dryRun = await apply({ dryRun: true });
        expect(readAllFiles(folder)).toEqual(before);
        const failed = await apply();
        const listSecretStrings = (text = '') =>
          JSON.stringify(parseAllDocuments(text))
            .match(/"(?:[^"\\]|\\.)*"/g)
            ?.filter((text) => text.includes(MARK))
            .sort();
        expect(listSecretStrings(received[0]), failed.printed).toEqual(listSecretStrings(expected));
        const outputs = { dryRun: JSON.stringify(dryRun), failed: JSON.stringify(failed), log: read(failed.log ?? '') };
        expect(listLeaks({ ...outputs, argv: argvs.join('\n'), ...readShareableFiles(folder) })).toEqual([]);
      }, 4));

    test.skipIf(distro === 'kubeadm')('is in no output and no shareable file after import', () =>
      forAllSpecs(async (spec) => {
        const [source, folder] = [makeTempDir(), makeTempDir()];
        writeWithInlineSecrets(source, spec);
        const args = ['import', join(source, CONFIG_FILES[distro]), '--distro', distro, '-o', '.'];
        const outputs = await collectOutput(folder, args, [...args, '--json']);
        expect(listLeaks({ ...outputs, ...readShareableFiles(folder) })).toEqual([]);
      }, 1),
    );
  },
);

test("a marked secret in the user's manifests is in no diff, finding, JSON or SARIF", () =>
  fc.assert(
    fc.asyncProperty(fillings, async (stream) => {
      const makeSecret = () => `${MARK}${stream.next().value.any}${MARK}`;
      const container = {
        name: 'a',
        image: 'a',
        env: [{ name: 'DB_PASSWORD', value: makeSecret() }],
        args: ['--token', makeSecret()],
      };
      const template = { metadata: { labels: { app: 'a' } }, spec: { hostPID: true, containers: [container] } };
      const objects = [
        { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringdata: { a: makeSecret() } },
        { spec: { template }, apiVersion: 'extensions/v1beta1', kind: 'Deployment', metadata: { name: 'a' } },
        { data: { a: btoa(MARK) }, apiVersion: 'v1', kind: 'Secret', metadata: { name: 'b' } },
      ];
      const folder = makeTempDir({ 'app.yaml': objects.map((object) => stringify(object)).join('---\n') });
      const outputs: Record<string, string> = {};
      for (const args of [
        ['upgrade', '--to', '1.34'],
        ['audit', '--level', 'restricted'],
      ]) {
        outputs[args[0]] = (await kubeusher(folder, [...args, 'app.yaml'])).stdout;
        outputs[`${args[0]} JSON`] = (
          await kubeusher(folder, [...args, 'app.yaml', '--json', '--sarif', 'out.sarif'])
        ).stdout;
        outputs[`${args[0]} SARIF`] = read(folder, 'out.sarif');
      }
      expect([outputs.upgrade, outputs.audit]).toEqual([
        expect.stringContaining('apps/v1'),
        expect.stringContaining('hostPID'),
      ]);
      expect(listLeaks(outputs)).toEqual([]);
    }),
    { seed: 27, numRuns: 2, endOnFailure: true },
  ));

const LOG_FORMATS: ((secret: string) => string)[] = [
  (secret) => `{"name":"DB_PASSWORD","value":"${secret}"}`,
  (secret) => JSON.stringify(JSON.stringify({ env: [{ name: 'DB_PASSWORD', value: `a "${secret}"` }] })),
  (secret) => JSON.stringify(`kind: Secret\nstringData:\n  login: ${secret}\n`),
  (secret) => JSON.stringify(`- name: API_TOKEN\n  value: ${secret}\n`),
  (secret) => `app:${secret}@tcp(db:3306)/shop`,
  (secret) => `Server=db;Uid=sa;Pwd=${secret};`,
  (secret) => `SECRET_KEY_BASE=${secret}`,
  (secret) => `curl -u admin:${secret} https://example.com`,
  (secret) => `amqp://me:${secret}@queue`,
  (secret) => `\x1b[36mpassword\x1b[0m=${secret}`,
  ...['sk_live_', 'xoxb-', 'AIza', 'hvs.'].map((prefix) => (secret: string) => `${prefix}${secret}${'a1'.repeat(12)}`),
];

test("a marked secret in a log is in neither doctor's output nor its bundle", () =>
  fc.assert(
    fc.asyncProperty(arbitraryText('aZ9'), async (filling) => {
      const lines = LOG_FORMATS.map(
        (format) => `Jan 02 10:00:00 a app[1]: error: cannot start with ${format(MARK + filling)} now`,
      );
      const folder = makeTempDir(
        Object.fromEntries(lines.map((line, index) => [`${index}.log`, `${line}: no space left on device\n`])),
      );
      const outputs: Record<string, string> = {};
      for (const index of lines.keys())
        outputs[index] = (await kubeusher(folder, ['doctor', `${index}.log`, ...(index % 2 ? ['--json'] : [])])).stdout;
      expect(Object.values(outputs).filter((output) => !output.includes('cannot start with'))).toEqual([]);
      const prefixed = ['- name: DB_PASSWORD', `  value: ${MARK}`].map((line) => `Jan 02 10:00:00 a app[1]: ${line}`);
      const manifest = ['kind: Secret', 'data:', `  login: ${MARK}`];
      const bundle = formatBundle([{ source: 'log of app', lines: [...lines, ...prefixed, ...manifest] }]);
      expect(listLeaks({ ...outputs, bundle })).toEqual([]);
    }),
    { seed: 26, numRuns: 1, endOnFailure: true },
  ));

import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { OLD_OBJECTS, object, POD_TEMPLATE_YAML, runUpgradeOnText } from '../support/upgrades.ts';

const MARK = 'Zq7marked4Xw';
const OLD = OLD_OBJECTS[20][0];
const secret = (body: string) => object('v1', 'Secret', body);
const deployment = (container: string) =>
  object('apps/v1beta2', 'Deployment', `spec:\n${POD_TEMPLATE_YAML}${container}`);
const upgrade = (cwd: string, ...args: string[]) => kubeusher(cwd, ['upgrade', '.', '--to', '1.34', ...args]);

const SECRETS_NEAR_CHANGES = [
  ['a Secret above', `${secret(`stringData:\n  a: ${MARK}\n  b: ${MARK}\n`)}---\n${OLD}`],
  ['a Secret below', `${OLD}---\ndata:\n  a: ${MARK}\n${secret('')}`],
  ["a Secret's file", `${secret(`stringData:\n  app.ini: |\n    one\n    ${MARK}\n`)}---\n${OLD}`],
  [
    'a Secret in a list',
    `apiVersion: v1\nkind: List\nitems:\n${[secret(`data:\n  a: ${MARK}\n`), OLD].map((text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`).join('')}`,
  ],
  ['a Secret in JSON', `${JSON.stringify({ apiVersion: 'v1', kind: 'Secret', data: { a: MARK } })}\n---\n${OLD}`],
  [
    'a variable between two changes',
    deployment(
      `          env:\n${[
        ['PORT', 80],
        ['DB_PASSWORD', MARK],
        ['DEBUG', true],
      ]
        .map(([name, value]) => `            - name: ${name}\n              value: ${value}\n`)
        .join('')}`,
    ),
  ],
];

const OTHER_SECRETS = [
  ["a Secret's value that changes", secret('stringData:\n  pin: 730419528\n')],
  [
    'a line that changes',
    `${JSON.stringify({ apiVersion: 'batch/v1beta1', kind: 'CronJob', spec: { url: `https://me:${MARK}@example.com` } })}\n`,
  ],
  ['a value that reads as an alias', secret(`stringData:\n  a: *${MARK}\n`)],
  ['a value that reads as a tag', secret(`stringData:\n  a: !${MARK}!x y\n`)],
  ['the address of a remote file', `nodes: []\naddons_include: ["https://example.com/a.yaml?private_token=${MARK}"]\n`],
];

test.each([...SECRETS_NEAR_CHANGES, ...OTHER_SECRETS])('%s is in no output of upgrade or audit', async (_, text) => {
  const cwd = makeTempDir({ 'a.yaml': text, 'b.yaml': OLD });
  const runs = await Promise.all([
    upgrade(cwd),
    upgrade(cwd, '--json', '--sarif', 'upgrade.sarif'),
    kubeusher(cwd, ['audit', '.', '--sarif', 'audit.sarif']),
  ]);
  const output = [
    ...runs.flatMap(({ stdout, stderr }) => [stdout, stderr]),
    read(cwd, 'upgrade.sarif'),
    read(cwd, 'audit.sarif'),
  ];
  expect(runs[0].stdout).toContain('a.yaml');
  expect(output.join('\n')).not.toMatch(new RegExp(`${MARK}|730419528`));
});

test.each(SECRETS_NEAR_CHANGES)('the diff beside %s still applies', async (_, text) => {
  const cwd = makeTempDir({ 'a.yaml': text });
  await execa('git', ['apply', '-p0'], { cwd, input: (await upgrade(cwd)).stdout });
  expect(read(cwd, 'a.yaml')).toBe(runUpgradeOnText(text).text);
});

test('a change right above a secret has no context lines, so git apply needs --unidiff-zero', async () => {
  const text = deployment(`          args:\n            - 8080\n            - --password=${MARK}\n`);
  const cwd = makeTempDir({ 'a.yaml': text });
  const { stdout } = await upgrade(cwd);
  await execa('git', ['apply', '-p0', '--unidiff-zero'], { cwd, input: stdout });
  expect([stdout.includes(MARK), read(cwd, 'a.yaml')]).toEqual([false, runUpgradeOnText(text).text]);
});

test('a diff that hides a changed line says so, and cannot put its placeholder into the file', async () => {
  const files = { 'a.yaml': secret('stringData:\n  pin: 730419528\n') };
  const cwd = makeTempDir(files);
  const { stdout } = await upgrade(cwd);
  const { exitCode } = await execa('git', ['apply', '-p0'], { cwd, input: stdout, reject: false });
  expect([stdout, exitCode, readAllFiles(cwd)]).toEqual([expect.stringContaining('does not apply'), 1, files]);
});

test('the upgraded document from stdin keeps its secrets', async () => {
  const input = `${secret(`stringData:\n  password: ${MARK}\n`)}---\n${OLD}`;
  const pipe = async (...args: string[]) =>
    (await execa(process.execPath, [BIN, 'upgrade', '-', '--to', '1.34', ...args], { input, stripFinalNewline: false }))
      .stdout;
  const { text } = runUpgradeOnText(input);
  expect([await pipe(), JSON.parse(await pipe('--json')).output]).toEqual([text, text]);
});

import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { listLeaks, MARK, MARK_PATTERN, readShareableFiles } from '../support/secrets.ts';

const spec = (manifest: string) => stringify({ distro: 'existing', manifests: [manifest] });
// LOGIN is a secret that cannot be recognised by its name or its value.
const podSpec = (image: string, port: unknown = '80', suffix = '') => ({
  restartPolicy: 'Never',
  automountServiceAccountToken: false,
  containers: [
    {
      name: 'a',
      image,
      env: [
        { name: 'DB_PASSWORD', value: `${MARK}a${suffix}` },
        { name: 'LOGIN', value: `${MARK}b${suffix}` },
        { name: 'PORT', value: port },
      ],
    },
  ],
});
const job = (image: string, port?: unknown) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  spec: { template: { spec: podSpec(image, port) } },
});
const pod = (suffix: string) => ({ apiVersion: 'v1', kind: 'Pod', spec: podSpec('a', '80', suffix) });
const secret = (values: object) => ({ apiVersion: 'v1', kind: 'Secret', ...values });

/** Each case has a name, successive versions of an object, and the error with which the last one is rejected. */
const REJECTIONS: [string, object[], RegExp][] = [
  ['new-image', [job('a'), job('b')], /field is immutable/],
  ['number', [job('a', 80)], /unmarshal number|expects " or n|expected string/],
  ['changed-to-number', [job('a'), job('a', 80)], /int64 to string|unmarshal number|unrecognized type|expected string/],
  ['changed-pod', [pod('1'), pod('2')], /pod updates may not change/],
  ['typo', [secret({ stringData: { a: MARK } }), secret({ stringdata: { a: `${MARK}2` } })], /stringdata/],
  ['not-base64', [secret({ data: { a: `${MARK} !` } })], /illegal base64/],
];

describe.each([17, 34] as const)('secrets in manifests on a real 1.%i API server', (minor) => {
  const lab = useComponent('the API server', async () => {
    const started = await startControlPlane(minor);
    await started.attempt(['create', 'serviceaccount', 'default']);
    return started;
  });
  const apply = (folder: string, ...args: string[]) => kubeusher(folder, ['apply', '--no-wait', ...args], lab().env);

  test.for(REJECTIONS)(
    'the rejection %s shows its cause, and no secret on the screen, in JSON or in a log',
    async ([name, versions, cause]) => {
      const folder = makeTempDir({ 'kubeusher.yaml': spec('app.yaml') });
      const outputs: Record<string, string> = {};
      for (const [index, version] of versions.entries()) {
        writeFiles(folder, {
          'app.yaml': stringify({ ...version, metadata: { name, labels: { version: `v${index}` } } }),
        });
        const isLast = index === versions.length - 1;
        if (isLast) {
          const { stdout, stderr } = await apply(folder, '--dry-run');
          // A diff may show LOGIN, because nothing marks it as a secret. An error message must not.
          outputs.dryRun = (stdout + stderr).replaceAll(`value: ${MARK}b`, '');
        }
        const { exitCode, stdout, stderr, json } = await apply(folder, '--yes', '--json');
        outputs[index] = stdout + stderr;
        expect(exitCode, stderr).toBe(isLast ? 1 : 0);
        if (isLast) expect(json.findings.map(({ message }: { message: string }) => message).join()).toMatch(cause);
      }
      const { 'app.yaml': _, ...files } = readAllFiles(folder);
      expect(listLeaks({ ...outputs, ...files })).toEqual([]);
    },
  );

  test.skipIf(minor < 30)(
    "a Secret's value is hidden when an admission policy quotes it in a custom message",
    async () => {
      const apiVersion = 'admissionregistration.k8s.io/v1';
      const rule = {
        apiGroups: [''],
        apiVersions: ['v1'],
        operations: ['CREATE'],
        resources: ['secrets'],
        resourceNames: ['quoted'],
      };
      const validation = { expression: 'false', messageExpression: '"too weak is " + string(object.data.login)' };
      const metadata = { name: 'quoted' };
      await lab().create(
        {
          apiVersion,
          kind: 'ValidatingAdmissionPolicy',
          metadata,
          spec: { matchConstraints: { resourceRules: [rule] }, validations: [validation] },
        },
        {
          apiVersion,
          kind: 'ValidatingAdmissionPolicyBinding',
          metadata,
          spec: { policyName: 'quoted', validationActions: ['Deny'] },
        },
      );
      const object = secret({ metadata, stringData: { login: MARK } });
      await expect
        .poll(async () => (await lab().attempt(['create', '--dry-run=server', '-f', '-'], object)).stderr, {
          timeout: 20_000,
        })
        .toMatch(MARK_PATTERN);
      const folder = makeTempDir({ 'kubeusher.yaml': spec('app.yaml'), 'app.yaml': stringify(object) });
      const { stdout, stderr } = await apply(folder, '--yes', '--json');
      const { 'app.yaml': _, ...files } = readAllFiles(folder);
      expect(stdout).toContain('too weak is [hidden]');
      expect(listLeaks({ stdout, stderr, ...files })).toEqual([]);
    },
  );

  test("a manifest's URL is fetched with its password and token, which reach no argument, output or shareable file", async () => {
    const server = createServer(({ url, headers }, response) => {
      const isAllowed =
        url === `/a.yaml?private_token=${MARK}t` && headers.authorization === `Basic ${btoa(`me:${MARK}p@`)}`;
      response
        .writeHead(isAllowed ? 200 : 401)
        .end(stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'fetched' } }));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const url = `http://me:${MARK}p%40@127.0.0.1:${(server.address() as AddressInfo).port}/a.yaml?private_token=${MARK}t`;
    const [folder, spies] = [makeTempDir({ 'kubeusher.yaml': spec(url) }), makeTempDir()];
    for (const name of ['kubectl', 'curl'])
      writeFileSync(
        join(spies, name),
        `#!/bin/sh\necho ${name} "$@" >> ${spies}/argv\nPATH=${lab().env.PATH} exec ${name} "$@"\n`,
        { mode: 0o755 },
      );
    const run = (...args: string[]) => kubeusher(folder, args, { ...lab().env, PATH: `${spies}:${lab().env.PATH}` });

    const before = readAllFiles(folder);
    const readOnlyRuns = [await run('check'), await run('apply', '--dry-run')];
    expect(readAllFiles(folder)).toEqual(before);
    const applied = await run('apply', '--yes', '--json');
    expect(applied.exitCode, applied.stderr).toBe(0);
    expect(await lab().kubectl(['get', 'configmap/fetched', '--output=name'])).toBe('configmap/fetched');

    writeFiles(folder, { '.kubeusher/local/secrets/manifests': `${MARK}wrong\n` });
    const refused = await run('apply', '--yes', '--json');
    expect([refused.exitCode, refused.stdout]).toEqual([1, expect.stringMatching(/cannot download .*401/)]);
    const output = [...readOnlyRuns, applied, refused].map(({ stdout, stderr }) => stdout + stderr).join('\n');
    expect(
      listLeaks({
        output,
        argv: read(spies, 'argv'),
        log: read(folder, applied.json.log),
        ...readShareableFiles(folder),
      }),
    ).toEqual([]);
  });
});

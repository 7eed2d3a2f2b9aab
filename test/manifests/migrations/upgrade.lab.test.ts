import { chmodSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ManifestFile } from '../../../src/manifests/edit/manifest-file.ts';
import { useComponent } from '../../lab/component.ts';
import { type ControlPlane, startControlPlane } from '../../lab/control-plane.ts';
import { addNode } from '../../lab/kubelet.ts';
import type { LabMinor } from '../../lab/programs.ts';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../../support/folders.ts';
import { buildValidPlan, FIRST_NODE_DIR } from '../../support/plans.ts';
import { getSharedPath } from '../../support/shared-data.ts';
import { OLD_OBJECTS, runUpgradeOnText } from '../../support/upgrades.ts';

const EXTENSIONS = ['daemonsets', 'deployments', 'replicasets', 'networkpolicies', 'podsecuritypolicies'];
const OLD_APIS = {
  17: ['apps/v1beta1', 'apps/v1beta2', ...EXTENSIONS.map((resource) => `extensions/v1beta1/${resource}`)],
  34: ['resource.k8s.io/v1beta1'],
};
const start = (minor: LabMinor) => {
  const apis = minor === 17 || minor === 34 ? OLD_APIS[minor] : [];
  return startControlPlane(minor, apis.length === 0 ? [] : [`--runtime-config=${apis.map((api) => `${api}=true`)}`]);
};

describe.each([17, 20, 23, 34] as const)('a real 1.%i server that serves both versions', (minor) => {
  const lab = useComponent('the API server', () => start(minor));

  /** Returns the object as the server stores it in the new version, without the fields whose defaults may change. */
  async function readStored(text: string, apiVersion: string, kind: string, name: string) {
    const file = join(makeTempDir({ 'a.yaml': text }), 'a.yaml');
    await lab().kubectl(['create', '-f', file]);
    const [group, version] = apiVersion.split('/');
    const { spec, webhooks } = JSON.parse(
      await lab().kubectl(['get', `${kind}.${version}.${group}`, name, '--output', 'json']),
    );
    await lab().kubectl(['delete', '-f', file, ...(minor < 20 ? ['--cascade=false'] : [])]);
    return { ...spec, webhooks, revisionHistoryLimit: undefined, progressDeadlineSeconds: undefined };
  }

  test.each(OLD_OBJECTS[minor].map((text) => [/kind: (\w+)/.exec(text)?.[1], text]))(
    "the upgraded %s equals the server's own conversion",
    async (_, old) => {
      const { text, value } = runUpgradeOnText(old, { to: minor === 34 ? 38 : 34 });
      const names = [value.apiVersion, value.kind, value.metadata.name] as const;
      expect(await readStored(text, ...names)).toEqual(await readStored(old, ...names));
    },
  );
});

describe('real manifests of 2019', () => {
  const [old, current] = ([17, 34] as const).map((minor) =>
    useComponent(`the 1.${minor} API server`, () => start(minor)),
  );

  async function collectRejections(lab: ControlPlane, folder: string, paths: string[], args: string[]) {
    const texts = readAllFiles(folder);
    const objects = paths.flatMap((path) => new ManifestFile({ path, text: texts[path] }).objects);
    for (const name of new Set(objects.flatMap(({ namespace }) => namespace ?? [])))
      await lab.attempt(['create', 'namespace', name]);
    const refused = new Map<string, string>();
    for (const path of paths) {
      const { failed, stderr } = await lab.attempt([...args, '-f', join(folder, path)]);
      if (failed) refused.set(path, stderr);
    }
    return refused;
  }

  test('that 1.17 accepts are, once upgraded, accepted by 1.34 under strict validation', {
    timeout: 600_000,
  }, async (context) => {
    const folder = makeTempDir();
    cpSync(getSharedPath(context, 'data/legacy'), folder, { recursive: true });
    const before = readAllFiles(folder);
    for (const path of Object.keys(before)) chmodSync(join(folder, path), 0o644);
    const refusedBefore = await collectRejections(old(), folder, Object.keys(before), ['apply', '--server-dry-run']);
    const accepted = Object.keys(before).filter((path) => !refusedBefore.has(path));

    const { json } = await kubeusher(folder, ['upgrade', '.', '--to', '1.34', '--write', '--enforce', '--json']);
    const after = readAllFiles(folder);
    // A file that contained only policies has no object left to apply.
    const withObjects = accepted.filter((path) => new ManifestFile({ path, text: after[path] }).objects.length > 0);
    const refused = await collectRejections(current(), folder, withObjects, [
      'apply',
      '--dry-run=server',
      '--validate=strict',
    ]);
    await context.annotate(
      `1.17 accepts ${accepted.length} of ${Object.keys(before).length}; ${withObjects.length} keep objects; 1.34 refuses ${refused.size}`,
    );
    const explained = json.findings
      .filter(({ severity }: { severity: string }) => severity !== 'info')
      .map(({ file }: { file: string }) => file);
    expect([...refused].filter(([path]) => !explained.includes(path))).toEqual([]);
    expect(refused.size / accepted.length, [...refused].join('\n')).toBeLessThanOrEqual(0.01);
    expect(accepted.length).toBeGreaterThan(80);
    expect((await kubeusher(folder, ['upgrade', '.', '--to', '1.34', '--json'])).json.changed).toEqual([]);
  });
});

describe('on a real 1.25 server whose default level is restricted', () => {
  const lab = useComponent('the API server', () => {
    const { text } = buildValidPlan({ distro: 'kubeadm', kubernetes: '1.25', podSecurity: 'restricted' });
    const file = join(mkdtempSync(join(tmpdir(), 'kubeusher-test-')), 'admission.yaml');
    writeFileSync(file, text(`${FIRST_NODE_DIR}/admission.yaml`));
    return startControlPlane(25, [`--admission-control-config-file=${file}`]).finally(() =>
      rmSync(dirname(file), { recursive: true }),
    );
  });
  const apply = (text: string) => lab().attempt(['apply', '-f', join(makeTempDir({ 'a.yaml': text }), 'a.yaml')]);

  test.for([
    ['data/legacy/flannel/kube-flannel.yml', 'kube-flannel-ds'],
    ['cases/infra-namespace.yaml', 'keepalived'],
  ])('%s is refused, and once upgraded its pods are admitted', async ([path, pod], context) => {
    const old = read(getSharedPath(context, path));
    await addNode(lab(), `for-${pod}`);
    expect((await apply(old)).failed).toBe(true);
    const { text } = runUpgradeOnText(old, { to: 25, enforce: true });
    // A pod needs its namespace's service account, which comes a moment after the namespace.
    await expect.poll(async () => (await apply(text)).failed, { timeout: 60_000 }).toBe(false);
    await expect.poll(() => lab().kubectl(['get', 'pods', '--all-namespaces']), { timeout: 60_000 }).toContain(pod);
  });
});

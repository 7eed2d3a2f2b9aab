import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { workload } from '../lab/kubelet.ts';
import {
  binding,
  buildCrd,
  CLAIM_SPEC,
  claim,
  configMap,
  createClusterUsers,
  ENFORCE,
  listFindingObjects,
  listStepStates,
  namespace,
  PLAIN_POD,
} from '../lab/shared-cluster.ts';
import { edit } from '../support/folders.ts';
import { startInTerminal } from '../support/terminal.ts';

const buildCup = (name: string, namespace: string) => ({
  apiVersion: 'example.com/v1',
  kind: 'Cup',
  metadata: { name, namespace },
});

function statefulSet(name: string, whenDeleted: string) {
  const { spec, ...rest } = workload('Deployment', 'data', name, PLAIN_POD);
  const storage = {
    persistentVolumeClaimRetentionPolicy: { whenDeleted },
    volumeClaimTemplates: [{ metadata: { name: 'disk' }, spec: CLAIM_SPEC }],
  };
  return { ...rest, kind: 'StatefulSet', spec: { ...spec, ...storage } };
}

describe('removing objects from a real cluster', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { folder, theyApply, get, exists, helm } = createClusterUsers(lab);

  test('objects that left the spec are reported by every apply, and removed only with --prune', async () => {
    const project = folder({ podSecurity: 'baseline' }, [configMap('stays'), binding('contractors')]);
    await project.apply();
    project.write(configMap('stays'));
    project.change({ podSecurity: 'privileged' });
    for (const result of [await project.apply(), await project.clone().apply(), await project.run('check')]) {
      expect(result.exitCode).toBe(0);
      expect(new Set(listFindingObjects(result, 'no-longer-wanted'))).toEqual(
        new Set(['ClusterRoleBinding/contractors', 'Namespace/default']),
      );
    }
    expect((await project.run('apply', '--prune', '--dry-run')).stderr).toContain('- ClusterRoleBinding/contractors');
    expect(await exists('clusterrolebinding/contractors')).toBe(true);

    expect((await project.apply('--prune')).exitCode).toBe(0);
    expect([await exists('clusterrolebinding/contractors'), await exists('configmap/stays')]).toEqual([false, true]);
    expect((await get('namespace/default')).metadata.labels[ENFORCE]).toBeUndefined();
    const again = await project.apply();
    expect([listFindingObjects(again, 'no-longer-wanted'), listStepStates(again)]).toEqual([[], ['skipped']]);
    await project.destroy();
  });

  test('an unreadable manifest does not cause its objects to be pruned', async () => {
    const project = folder({}, [configMap('precious')]);
    await project.apply();
    project.write({ kind: 'ConfigMap' });
    expect([(await project.apply('--prune')).exitCode, await exists('configmap/precious')]).toEqual([1, true]);
    expect([(await project.destroy()).exitCode, await exists('configmap/precious')]).toEqual([0, false]);
  });

  test('in a terminal, apply asks before it prunes, and respects a no', async () => {
    const project = folder({}, [configMap('kept'), claim('asked')]);
    await project.apply();
    project.write(configMap('kept'));
    for (const answer of ['n', 'y']) {
      const terminal = await startInTerminal(project.path, ['apply', '--no-wait'], lab().env);
      await terminal.sees(/permanently lost\n {2}- default\/PersistentVolumeClaim\/asked[\s\S]*Remove them\?/);
      await terminal.press(answer, 'Enter').sees(/Run \d steps? on lab\?/);
      await terminal.press('y', 'Enter').sees('exit code 0');
      expect(await exists('persistentvolumeclaim/asked')).toBe(answer === 'n');
    }
    await project.destroy();
  });

  test('a changed ingress replaces the old one with --prune, and takes over as the default', async () => {
    const project = folder({ ingress: 'traefik' });
    await project.apply();
    project.change({ ingress: 'nginx' });
    const releases = async () => (await helm('list', '--all-namespaces', '--short')).stdout.split('\n');
    const defaults = async () =>
      (await lab().list('ingressclasses')).map(({ metadata }) => [
        metadata.name,
        metadata.annotations['ingressclass.kubernetes.io/is-default-class'],
      ]);
    expect(listFindingObjects(await project.apply(), 'no-longer-wanted')).toEqual([
      'Release/traefik',
      'Namespace/traefik',
    ]);
    expect(await defaults()).toEqual([
      ['ingress-nginx', 'false'],
      ['traefik', 'true'],
    ]);

    const pruned = await project.apply('--prune');
    expect(pruned.json.steps.map(({ title }) => title.replace(/ [\d.]+$/, ''))).toEqual([
      'Apply manifests/00-namespaces.yaml',
      'Uninstall the release traefik',
      'Install the chart ingress-nginx',
      'Remove 1 namespace',
    ]);
    expect([await releases(), await defaults(), await exists('namespace/traefik')]).toEqual([
      ['ingress-nginx'],
      [['ingress-nginx', 'true']],
      false,
    ]);
    await project.destroy();
  });

  test("destroy removes what the folder installed, and keeps namespaces and CRDs that other people's objects need", async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'theirs', namespace: 'traefik' },
      stringData: { a: 'b' },
    };
    await theyApply(namespace('traefik'), secret);
    const project = folder({ ingress: 'traefik' }, [
      ...['empty', 'moved-in'].flatMap((name) => [namespace(name), workload('Deployment', name, 'web', PLAIN_POD)]),
      buildCrd('Cup'),
      buildCrd('Plate'),
      buildCup('mine', 'empty'),
    ]);
    expect((await project.apply()).exitCode).toBe(0);
    await theyApply(configMap('theirs', 'moved-in'), buildCup('theirs', 'default'));

    const destroyed = await project.destroy();
    expect([destroyed.exitCode, listFindingObjects(destroyed, 'not-removed')]).toEqual([
      0,
      ['Namespace/moved-in', 'CustomResourceDefinition/cups.example.com'],
    ]);
    const names = async (...args: string[]) => (await lab().list(...args)).map(({ metadata }) => metadata.name);
    expect(await names('deployments,daemonsets,secrets,cups,crds', '--all-namespaces')).toEqual([
      'theirs',
      'theirs',
      'cups.example.com',
    ]);
    expect([await exists('namespace/empty'), await exists('configmap/theirs', '--namespace=moved-in')]).toEqual([
      false,
      true,
    ]);
    expect(await names('configmaps', '--all-namespaces', '-l', 'app.kubernetes.io/managed-by=kubeusher')).toEqual([]);
    expect(existsSync(join(project.path, '.kubeusher/cluster.json'))).toBe(false);
    expect((await project.destroy()).json).toMatchObject({ steps: [] });
  });

  test.for([
    ['a version that does not exist', (text: string) => text.replace(/^kubernetes: .*/m, 'kubernetes: "1.2"')],
    ['an add-on that kubeusher does not have', (text: string) => text.replace(/^cni: .*/m, 'cni: weave')],
  ] as const)('destroy uses the inventory when the spec has %s', async ([, damage]) => {
    await theyApply(configMap('not-recorded'));
    const project = folder({}, [configMap('recorded')]);
    expect((await project.apply()).exitCode).toBe(0);
    edit(join(project.path, 'kubeusher.yaml'), damage);
    project.write(configMap('not-recorded'));
    expect(await project.destroy()).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('cannot be planned'),
    });
    expect([await exists('configmap/recorded'), await exists('configmap/not-recorded')]).toEqual([false, true]);
  });

  test('a volume claim is deleted only if the plan names it as data that will be lost', async () => {
    const project = folder({}, [
      namespace('data'),
      claim('plain', 'data'),
      claim('mounted', 'data'),
      statefulSet('goes', 'Delete'),
      statefulSet('retains', 'Retain'),
    ]);
    await project.apply();
    await expect
      .poll(async () => (await get('pvc/disk-goes-0', '--namespace=data'))?.metadata.ownerReferences, {
        timeout: 60_000,
      })
      .toHaveLength(1);
    const volumes = [{ name: 'disk', persistentVolumeClaim: { claimName: 'mounted' } }];
    await theyApply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'reader', namespace: 'data' },
      spec: { ...PLAIN_POD, volumes },
    });

    const { exitCode, stderr } = await project.destroy();
    const lost = /permanently lost\n((?: {2}- .*\n)+)/.exec(stderr)?.[1].match(/[^/]+$/gm);
    expect([exitCode, lost?.map((name) => name.trim())]).toEqual([0, ['disk-goes-0', 'plain']]);
    const claims = async () => (await lab().list('pvc', '--namespace=data')).map(({ metadata }) => metadata.name);
    await expect.poll(claims, { timeout: 60_000 }).toEqual(['disk-retains-0', 'mounted']);
  });

  test('an object that someone adds while destroy waits for confirmation is not deleted', async () => {
    const project = folder({ name: 'shop' }, [namespace('slow'), configMap('mine', 'slow')]);
    await project.apply();
    const terminal = await startInTerminal(project.path, ['destroy'], lab().env);
    await terminal.sees(/- Namespace\/slow[\s\S]*Type the name/);
    await theyApply(configMap('late', 'slow'));
    await terminal.press('shop', 'Enter').sees('exit code 0');
    expect(await terminal.screen('-J')).toContain(
      'Namespace/slow is not removed, because it still contains slow/ConfigMap/late',
    );
    expect([
      await exists('configmap/late', '--namespace=slow'),
      await exists('configmap/mine', '--namespace=slow'),
    ]).toEqual([true, false]);
  });
});

describe('a real 1.17 API server', () => {
  const lab = useComponent('the API server', () => startControlPlane(17));

  test('accepts the policies for baseline, shows a diff, and is restored by destroy', async () => {
    const { folder, snapshot } = createClusterUsers(lab);
    const names = async () =>
      Object.keys(await snapshot()).filter((name) => !/Secret\/.*-token-|ServiceAccount\//.test(name));
    const before = await names();
    const project = folder({ cni: 'flannel', podSecurity: 'baseline' }, [configMap('old')]);
    expect((await project.apply()).exitCode).toBe(0);
    project.write(configMap('old', 'default', { owner: 'the next' }));
    expect((await project.run('apply', '--dry-run')).json.objectDiffs).toMatchObject([
      { diff: expect.stringContaining('+  owner: the next') },
    ]);
    expect([(await project.destroy()).exitCode, await names()]).toEqual([0, before]);
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, withKubelet, workload } from '../lab/kubelet.ts';
import {
  binding,
  buildCrd,
  claim,
  configMap,
  createClusterUsers,
  ENFORCE,
  ingressClass,
  listErrorFindings,
  listStepStates,
  namespace,
  PLAIN_POD,
  toYaml,
} from '../lab/shared-cluster.ts';
import { getSkipReason } from '../lab/skipping.ts';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir } from '../support/folders.ts';
import { startInTerminal } from '../support/terminal.ts';

const NAMESPACES = ['default', 'traefik', 'alpha', 'beta'];
const LEVELS = ['privileged', 'baseline', 'restricted'];
const RUNS = Number(process.env.KUBEUSHER_LAB_RUNS ?? 3);

/** Each builds an object for an owner. The folder and the other users pick from the same few names, so they collide. */
const BUILDERS = {
  ConfigMap: (name, inNamespace, owner) => configMap(name, inNamespace, { owner }),
  Secret: (name, inNamespace, owner) => ({
    ...configMap(name, inNamespace),
    kind: 'Secret',
    data: { owner: btoa(owner) },
  }),
  PersistentVolumeClaim: (name, inNamespace) => claim(name, inNamespace),
  Cup: (name, inNamespace, owner) => ({
    apiVersion: 'example.com/v1',
    kind: 'Cup',
    metadata: { name, namespace: inNamespace, labels: { owner } },
  }),
  ClusterRoleBinding: (name) => binding(name),
};

const objectChoices = fc.uniqueArray(
  fc.record({
    kind: fc.constantFrom(...Object.keys(BUILDERS)),
    name: fc.constantFrom('one', 'two'),
    where: fc.constantFrom(...NAMESPACES),
  }),
  {
    minLength: 5,
    maxLength: 9,
    selector: (choice) => formatName(BUILDERS[choice.kind](choice.name, choice.where, '')),
  },
);
const labels = fc.record(
  { 'istio-injection': fc.constant('enabled'), [ENFORCE]: fc.constantFrom(...LEVELS) },
  { requiredKeys: [] },
);
const scenarios = fc.record({
  namespaces: fc.record(
    Object.fromEntries(NAMESPACES.map((name) => [name, fc.option(labels, { nil: undefined, freq: 2 })])),
  ),
  theirs: objectChoices,
  late: objectChoices,
  ours: objectChoices,
  release: fc.constantFrom(undefined, 'traefik', 'edge'),
  hasDefaultClass: fc.boolean(),
  hasDefinition: fc.boolean(),
  podSecurity: fc.constantFrom(...LEVELS),
  kept: fc.nat(3),
});

function formatName({ kind, metadata }) {
  return [metadata.namespace, kind, metadata.name].filter(Boolean).join('/');
}

/** The folder may add labels to another user's namespace and raise its Pod Security level, but change nothing else. */
function expectKept(name, before, now) {
  if (before.kind !== 'Namespace') return expect(now, name).toEqual(before);
  const { labels: labelsBefore, ...metadata } = before.metadata;
  const others = Object.entries(labelsBefore).filter(([key]) => key !== ENFORCE);
  expect(now?.metadata, name).toMatchObject({ ...metadata, labels: Object.fromEntries(others) });
  expect(now.metadata.deletionTimestamp, name).toBeUndefined();
  expect(LEVELS.indexOf(now.metadata.labels[ENFORCE]), name).toBeGreaterThanOrEqual(
    LEVELS.indexOf(labelsBefore[ENFORCE]),
  );
}

describe("other people's objects in a real cluster", () => {
  test.for(fc.sample(scenarios, { seed: 13, numRuns: RUNS }).map((scenario, index) => ({ index, scenario })))(
    'are unchanged by apply, --prune and destroy: case $index',
    { timeout: 900_000 },
    async ({ scenario }, { skip, onTestFinished }) => {
      const started = await startControlPlane(34).catch((error) => skip(getSkipReason('the API server', error)));
      onTestFinished(started.stop);
      const { folder, helm, snapshot } = createClusterUsers(() => started);
      const theyApply = (...items) => started.kubectl(['apply', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
      const buildObjects = (choices, owner) =>
        choices.map(({ kind, name, where: inNamespace }) => BUILDERS[kind](name, inNamespace, owner));
      const canExist = (existing) => (object) =>
        (object.kind !== 'Cup' || 'CustomResourceDefinition/cups.example.com' in existing) &&
        `Namespace/${object.metadata.namespace ?? 'default'}` in existing &&
        !(formatName(object) in existing);

      const present = NAMESPACES.filter(
        (name) => scenario.namespaces[name] || name === 'default' || (name === 'traefik' && scenario.release),
      );
      await theyApply(...present.map((name) => namespace(name, scenario.namespaces[name])), binding('theirs'));
      if (scenario.hasDefinition) await theyApply(buildCrd('Cup'));
      if (scenario.hasDefinition)
        await started.kubectl(['wait', '--for=condition=Established', 'crd/cups.example.com']);
      if (scenario.hasDefaultClass) await theyApply(ingressClass('corp'));
      if (scenario.release)
        await helm(
          'install',
          scenario.release,
          'chart',
          '--repo',
          'lab',
          '--namespace',
          'traefik',
          '--set',
          'persistence=true',
        );
      await theyApply(binding('theirs'), ...buildObjects(scenario.theirs, 'them').filter(canExist(await snapshot())));
      // Controllers keep adding objects to new namespaces, and the API server's own objects belong to no user.
      const isUserObject = ([name]) =>
        !/kube-root-ca|ServiceAccount\/default|ControllerRevision|^kube-|system:/.test(name);
      const read = async () => Object.fromEntries(Object.entries(await snapshot()).filter(isUserObject));
      const initial = await read();
      const theirs = { ...initial };
      const expectOthersUnchanged = async () => {
        const now = await read();
        for (const [name, before] of Object.entries(theirs)) expectKept(name, before, now[name]);
        const classes = Object.values(now).filter(
          ({ metadata }) => metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
        );
        expect(classes.length).toBeLessThanOrEqual(1);
        return now;
      };

      // The user first applies every object, and then drops those that are refused.
      const prerequisites = [
        ...['alpha', 'beta'].map((name) => namespace(name, { [ENFORCE]: scenario.podSecurity })),
        buildCrd('Cup'),
      ];
      let ours = [...prerequisites, ...buildObjects(scenario.ours, 'us')];
      const project = folder({ ingress: 'traefik', podSecurity: scenario.podSecurity }, ours);
      const first = await project.apply();
      const refused = listErrorFindings(first).map(({ namespace, object }) =>
        [namespace, object].filter(Boolean).join('/'),
      );
      const collisions = ours.map(formatName).filter((name) => name in initial && !name.startsWith('Namespace/'));
      expect(refused).toEqual(expect.arrayContaining(collisions));
      if (refused.length > 0) {
        expect(await read()).toEqual(initial);
        const needsIngress = refused.some((name) => !collisions.includes(name));
        ours = ours.filter((object) => !collisions.includes(formatName(object)));
        if (needsIngress) ours = [namespace('traefik'), ...ours];
        project.change({ ingress: needsIngress ? 'none' : 'traefik' });
        project.write(...ours);
        expect(listErrorFindings(await project.apply())).toEqual([]);
      }
      const applied = await expectOthersUnchanged();
      expect(Object.keys(applied)).toEqual(expect.arrayContaining(ours.map(formatName)));

      // Other users add objects to the folder's namespaces, and use its CRD.
      const late = buildObjects(scenario.late, 'them').filter(canExist(applied));
      await theyApply(binding('theirs'), ...late);
      const joined = await read();
      for (const name of late.map(formatName)) theirs[name] = joined[name];

      const objects = ours.filter(({ kind }) => kind in BUILDERS);
      project.change({ ingress: 'none' });
      project.write(configMap('last'), ...objects.slice(0, scenario.kept));
      expect(listErrorFindings(await project.apply('--prune'))).toEqual([]);
      const pruned = await expectOthersUnchanged();
      expect(objects.map(formatName).filter((name) => name in pruned)).toEqual(
        objects.slice(0, scenario.kept).map(formatName),
      );

      expect(listErrorFindings(await project.destroy())).toEqual([]);
      const left = await expectOthersUnchanged();
      expect(left).toMatchObject(initial);
      for (const name of present) expect(left[`Namespace/${name}`]).toEqual(initial[`Namespace/${name}`]);
      const inUse = late.flatMap(({ kind, metadata }) => [
        `Namespace/${metadata.namespace}`,
        ...(kind === 'Cup' ? ['CustomResourceDefinition/cups.example.com'] : []),
      ]);
      expect(
        Object.keys(left).filter(
          (name) => !(name in theirs) && !inUse.includes(name) && !name.startsWith('APIService/'),
        ),
      ).toEqual([]);
    },
  );
});

describe('the main workflow, in a terminal, on a cluster that is in use', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { theyApply, theyInstall, snapshot } = createClusterUsers(lab);

  test('the wizard adds an ingress and manifests, a second run changes nothing, and destroy leaves it as it was', {
    timeout: 600_000,
  }, async () => {
    await addNode(lab(), 'node-1');
    await theyApply(
      namespace('edge', { team: 'network' }),
      ingressClass('corp'),
      configMap('theirs', 'default'),
      claim('theirs', 'default'),
      workload('Deployment', 'default', 'theirs', PLAIN_POD),
    );
    await theyInstall('edge', 'edge', '--set', 'persistence=true');
    await expect.poll(async () => (await lab().list('pods', '--all-namespaces')).length, { timeout: 60_000 }).toBe(2);
    const initial = await snapshot();

    const folder = makeTempDir({
      'kubeusher.yaml': 'distro: existing\nname: shop\ningress: traefik\nmanifests: [app.yaml]\n',
      'app.yaml': toYaml(namespace('shop'), workload('Deployment', 'shop', 'web', PLAIN_POD), configMap('mine')),
    });
    const terminal = await startInTerminal(folder, [], lab().env);
    await terminal.sees('› Review the answers');
    await terminal.press('Enter').sees('[Answers]');
    await terminal.press('Enter').sees('What now?');
    await terminal.press('Up', 'Up').sees('› Apply  ');
    await terminal.press('Enter').sees('Run 4 steps on lab?');
    await terminal
      .press('y', 'Enter')
      .sees(/Wait until the workloads are ready \(\d+s, limit \d+m\)\n.*traefik 0\/1, web 0\/1/);
    await withKubelet(lab(), () => terminal.sees('exit code 0'));

    const applied = await snapshot();
    expect(applied).toMatchObject(initial);
    const again = await kubeusher(folder, ['apply', '--yes', '--json'], lab().env);
    expect([listStepStates(again), await snapshot()]).toEqual([['skipped', 'skipped', 'skipped', 'done'], applied]);

    const removing = await startInTerminal(folder, ['destroy'], lab().env);
    await removing.sees('Type the name in the spec, shop');
    await removing.press('shop', 'Enter').sees('exit code 0');
    expect(await snapshot()).toEqual(initial);
  });
});

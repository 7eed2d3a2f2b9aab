import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reasonToSkip } from '../lab/absence.ts';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import {
  binding,
  claim,
  configMap,
  definition,
  ENFORCE,
  errorsOf,
  ingressClass,
  namespace,
  PLAIN_POD,
  peopleAt,
  statesOf,
  toYaml,
} from '../lab/in-use.ts';
import { addNode, withKubelet, workload } from '../lab/kubelet.ts';
import { kubeusher } from '../support/cli.ts';
import { scratch } from '../support/folders.ts';
import { inTerminal } from '../support/terminal.ts';

const NAMESPACES = ['default', 'traefik', 'alpha', 'beta'];
const LEVELS = ['privileged', 'baseline', 'restricted'];
const RUNS = Number(process.env.KUBEUSHER_LAB_RUNS ?? 3);

/** Each is made for an owner. Both sides draw from the same few names, so that they collide. */
const MAKERS = {
  ConfigMap: (name, where, owner) => configMap(name, where, { owner }),
  Secret: (name, where, owner) => ({ ...configMap(name, where), kind: 'Secret', data: { owner: btoa(owner) } }),
  PersistentVolumeClaim: (name, where) => claim(name, where),
  Cup: (name, where, owner) => ({
    apiVersion: 'example.com/v1',
    kind: 'Cup',
    metadata: { name, namespace: where, labels: { owner } },
  }),
  ClusterRoleBinding: (name) => binding(name),
};

const things = fc.uniqueArray(
  fc.record({
    kind: fc.constantFrom(...Object.keys(MAKERS)),
    name: fc.constantFrom('one', 'two'),
    where: fc.constantFrom(...NAMESPACES),
  }),
  { minLength: 5, maxLength: 9, selector: (thing) => nameOf(MAKERS[thing.kind](thing.name, thing.where, '')) },
);
const labels = fc.record(
  { 'istio-injection': fc.constant('enabled'), [ENFORCE]: fc.constantFrom(...LEVELS) },
  { requiredKeys: [] },
);
const scenarios = fc.record({
  namespaces: fc.record(
    Object.fromEntries(NAMESPACES.map((name) => [name, fc.option(labels, { nil: undefined, freq: 2 })])),
  ),
  theirs: things,
  late: things,
  ours: things,
  release: fc.constantFrom(undefined, 'traefik', 'edge'),
  hasDefaultClass: fc.boolean(),
  hasDefinition: fc.boolean(),
  podSecurity: fc.constantFrom(...LEVELS),
  kept: fc.nat(3),
});

function nameOf({ kind, metadata }) {
  return [metadata.namespace, kind, metadata.name].filter(Boolean).join('/');
}

/** The folder may add labels to their namespace and raise its level, and must leave the rest. */
function expectKept(name, before, now) {
  if (before.kind !== 'Namespace') return expect(now, name).toEqual(before);
  const { labels: had, ...metadata } = before.metadata;
  const others = Object.entries(had).filter(([key]) => key !== ENFORCE);
  expect(now?.metadata, name).toMatchObject({ ...metadata, labels: Object.fromEntries(others) });
  expect(now.metadata.deletionTimestamp, name).toBeUndefined();
  expect(LEVELS.indexOf(now.metadata.labels[ENFORCE]), name).toBeGreaterThanOrEqual(LEVELS.indexOf(had[ENFORCE]));
}

describe('whatever other people have in a real cluster', () => {
  test.for(fc.sample(scenarios, { seed: 13, numRuns: RUNS }).map((scenario, index) => ({ index, scenario })))(
    'apply, --prune and destroy leave it unchanged: case $index',
    { timeout: 900_000 },
    async ({ scenario }, { skip, onTestFinished }) => {
      const started = await startControlPlane(34).catch((error) => skip(reasonToSkip('the API server', error)));
      onTestFinished(started.stop);
      const { folder, helm, snapshot } = peopleAt(() => started);
      const theyApply = (...items) => started.kubectl(['apply', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
      const make = (some, owner) => some.map(({ kind, name, where }) => MAKERS[kind](name, where, owner));
      const canExist = (world) => (object) =>
        (object.kind !== 'Cup' || 'CustomResourceDefinition/cups.example.com' in world) &&
        `Namespace/${object.metadata.namespace ?? 'default'}` in world &&
        !(nameOf(object) in world);

      const present = NAMESPACES.filter(
        (name) => scenario.namespaces[name] || name === 'default' || (name === 'traefik' && scenario.release),
      );
      await theyApply(...present.map((name) => namespace(name, scenario.namespaces[name])), binding('theirs'));
      if (scenario.hasDefinition) await theyApply(definition('Cup'));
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
      await theyApply(binding('theirs'), ...make(scenario.theirs, 'them').filter(canExist(await snapshot())));
      // Controllers go on filling new namespaces, and the server's own objects are nobody's.
      const isPeoples = ([name]) =>
        !/kube-root-ca|ServiceAccount\/default|ControllerRevision|^kube-|system:/.test(name);
      const read = async () => Object.fromEntries(Object.entries(await snapshot()).filter(isPeoples));
      const found = await read();
      const theirs = { ...found };
      const expectTheirs = async () => {
        const now = await read();
        for (const [name, before] of Object.entries(theirs)) expectKept(name, before, now[name]);
        const classes = Object.values(now).filter(
          ({ metadata }) => metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
        );
        expect(classes.length).toBeLessThanOrEqual(1);
        return now;
      };

      // The user starts with all that they want, and gives up whatever is refused.
      const frame = [
        ...['alpha', 'beta'].map((name) => namespace(name, { [ENFORCE]: scenario.podSecurity })),
        definition('Cup'),
      ];
      let ours = [...frame, ...make(scenario.ours, 'us')];
      const own = folder({ ingress: 'traefik', podSecurity: scenario.podSecurity }, ours);
      const first = await own.apply();
      const refused = errorsOf(first).map(({ namespace, object }) => [namespace, object].filter(Boolean).join('/'));
      const collisions = ours.map(nameOf).filter((name) => name in found && !name.startsWith('Namespace/'));
      expect(refused).toEqual(expect.arrayContaining(collisions));
      if (refused.length > 0) {
        expect(await read()).toEqual(found);
        const needsIngress = refused.some((name) => !collisions.includes(name));
        ours = ours.filter((object) => !collisions.includes(nameOf(object)));
        if (needsIngress) ours = [namespace('traefik'), ...ours];
        own.change({ ingress: needsIngress ? 'none' : 'traefik' });
        own.write(...ours);
        expect(errorsOf(await own.apply())).toEqual([]);
      }
      const applied = await expectTheirs();
      expect(Object.keys(applied)).toEqual(expect.arrayContaining(ours.map(nameOf)));

      // Others move into the folder's namespaces, and use its definition.
      const late = make(scenario.late, 'them').filter(canExist(applied));
      await theyApply(binding('theirs'), ...late);
      const joined = await read();
      for (const name of late.map(nameOf)) theirs[name] = joined[name];

      const objects = ours.filter(({ kind }) => kind in MAKERS);
      own.change({ ingress: 'none' });
      own.write(configMap('last'), ...objects.slice(0, scenario.kept));
      expect(errorsOf(await own.apply('--prune'))).toEqual([]);
      const pruned = await expectTheirs();
      expect(objects.map(nameOf).filter((name) => name in pruned)).toEqual(objects.slice(0, scenario.kept).map(nameOf));

      expect(errorsOf(await own.destroy())).toEqual([]);
      const left = await expectTheirs();
      expect(left).toMatchObject(found);
      for (const name of present) expect(left[`Namespace/${name}`]).toEqual(found[`Namespace/${name}`]);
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

describe('the main job, in a terminal, on a cluster that is in use', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { theyApply, theyInstall, snapshot } = peopleAt(lab);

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
    const found = await snapshot();

    const folder = scratch({
      'kubeusher.yaml': 'distro: existing\nname: shop\ningress: traefik\nmanifests: [app.yaml]\n',
      'app.yaml': toYaml(namespace('shop'), workload('Deployment', 'shop', 'web', PLAIN_POD), configMap('mine')),
    });
    const terminal = await inTerminal(folder, [], lab().env);
    await terminal.sees('› Review them');
    await terminal.press('Enter').sees('[Answers]');
    await terminal.press('Enter').sees('What now?');
    await terminal.press('Down').sees('› Apply  ');
    await terminal.press('Enter').sees('Run 4 steps on lab?');
    await terminal.press('y', 'Enter').sees(/Wait until the workloads are ready \(\d+s\)\n.*traefik 0\/1, web 0\/1/);
    await withKubelet(lab(), () => terminal.sees('exit code 0'));

    const applied = await snapshot();
    expect(applied).toMatchObject(found);
    const again = await kubeusher(folder, ['apply', '--yes', '--json'], lab().env);
    expect([statesOf(again), await snapshot()]).toEqual([['skipped', 'skipped', 'skipped', 'done'], applied]);

    const removing = await inTerminal(folder, ['destroy'], lab().env);
    await removing.sees('Type the name in the spec, shop');
    await removing.press('shop', 'Enter').sees('exit code 0');
    expect(await snapshot()).toEqual(found);
  });
});

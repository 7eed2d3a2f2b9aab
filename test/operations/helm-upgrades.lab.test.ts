import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { createHostAt } from '../lab/in-memory-node.ts';
import type { HelmMajor } from '../lab/programs.ts';
import { createClusterUsers, listErrorFindings, listFindingObjects, listStepStates } from '../lab/shared-cluster.ts';
import { defineKind, grantGroups, serveCharts } from '../lab/small-charts.ts';
import { BIN, kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, read, writeFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';

const TEXT = { type: 'string' };
const POOLS = { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
const [OLD, NEW, OPERATOR] = ['old.example.com', 'new.example.com', 'operator.tigera.io'];
const INSTALLATION = `
apiVersion: ${OPERATOR}/v1
kind: Installation
metadata: { name: default }
spec: { pools: {{ toJson .Values.installation.calicoNetwork.ipPools }}, release: "{{ .Chart.Version }}" }`;
/** No kubelet runs this hook, so helm waits until its timeout. */
const HOOK = `{{ if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: hook
  annotations: { helm.sh/hook: "pre-install,pre-upgrade" }
spec:
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: example.invalid/hook }] }
{{ end }}`;
const defineInstallation = (fields = {}) =>
  defineKind('Installation', OPERATOR, { pools: POOLS, release: TEXT, ...fields });

// These charts have the names and versions of the catalog's charts, and reproduce one known problem of each.
const CHARTS = [
  {
    name: 'traefik',
    version: '27.0.2',
    definitions: [
      defineKind('Route', OLD, { host: TEXT }),
      defineKind('Route', NEW, { host: TEXT, legacy: TEXT }),
      defineKind('Gateway', 'standard.example.com', {}),
    ],
    templates: [grantGroups(OLD, NEW, 'standard.example.com')],
  },
  {
    name: 'traefik',
    version: '39.0.9',
    definitions: [defineKind('Route', NEW, { host: TEXT, weight: TEXT }), defineKind('Filter', NEW, {})],
    templates: [grantGroups(NEW, 'standard.example.com')],
  },
  {
    name: 'traefik',
    version: '41.3.0',
    definitions: [defineKind('Route', NEW, { host: TEXT, weight: TEXT }, 'v2')],
    templates: [grantGroups(NEW)],
  },
  {
    name: 'ingress-nginx',
    version: '4.13.9',
    definitions: [defineKind('Route', OLD, {})],
    templates: [grantGroups(OLD)],
  },
  ...['3.41.0', '4.9.1', '4.12.8'].map((version) => ({ name: 'ingress-nginx', version, templates: [grantGroups('')] })),
  { name: 'ingress-nginx', version: '4.14.5', notes: 'It has been deployed here.', templates: [HOOK, grantGroups('')] },
  { name: 'ingress-nginx', version: '4.15.1', kubeVersion: '>=1.35.0', templates: [grantGroups('')] },
  { name: 'tigera-operator', version: 'v3.31.7', definitions: [defineInstallation()], templates: [INSTALLATION] },
  { name: 'tigera-operator', version: 'v3.32.1', templates: [INSTALLATION] },
  { name: 'crd.projectcalico.org.v1', version: 'v3.32.1', templates: [defineInstallation({ added: TEXT })] },
];

describe('the add-ons’ Helm releases', { timeout: 300_000 }, () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const repository = useComponent('the chart repository', () => serveCharts(lab(), CHARTS));
  const { folder, get, exists, theyApply } = createClusterUsers(lab);
  const helm = (major: HelmMajor, ...args: string[]) =>
    execa('helm', args, { env: repository().envWith(major), extendEnv: false });
  const readStatus = async (name: string) =>
    JSON.parse((await helm(3, 'history', name, '--namespace', name, '--output=json')).stdout).at(-1);
  const listFields = async (name: string) =>
    Object.keys((await get('crd', name)).spec.versions[0].schema.openAPIV3Schema.properties.spec.properties);
  const route = (group: string, spec = {}) => ({
    apiVersion: `${group}/v1`,
    kind: 'Route',
    metadata: { name: 'shop' },
    spec,
  });

  /** Generates a folder. `pin` changes the chart version in its lock, as a new Kubernetes minor would. */
  async function start(spec: object, major: HelmMajor) {
    const env = repository().envWith(major);
    const project = folder({ kubernetes: '1.34', podSecurity: 'privileged', ...spec }, [], env);
    await project.run('generate', '-f', 'kubeusher.yaml');
    return {
      ...project,
      env,
      useHelm: (other: HelmMajor) => Object.assign(env, repository().envWith(other)),
      pin: (version: string) =>
        edit(join(project.path, 'kubeusher.lock'), (text) => text.replace(/(?<= version: )\S+/, version)),
    };
  }

  afterEach(async () => {
    await lab().kubectl(['delete', 'crd', '--all']);
    await lab().kubectl(['delete', 'secrets', '--all-namespaces', '--selector=owner=helm']);
    await lab().kubectl(['delete', 'clusterroles', '--selector=app.kubernetes.io/managed-by=Helm']);
    await lab().kubectl(['delete', 'jobs', '--all', '--all-namespaces']);
  });

  test.for([
    [3, 4],
    [4, 3],
  ] as const)('Calico goes from helm %i to helm %i after its operator wrote to it', async ([first, second]) => {
    const project = await start({ cni: 'calico' }, first);
    project.pin('v3.31.7');
    expect(listErrorFindings(await project.apply())).toEqual([]);
    const pools = [{ cidr: '10.244.0.0/16', blockSize: 26 }];
    const patch = ['--type=merge', '--field-manager=operator', '--patch', JSON.stringify({ spec: { pools } })];
    await lab().kubectl(['patch', 'installation/default', '--namespace=tigera-operator', ...patch]);

    project.useHelm(second);
    project.pin('v3.32.1');
    expect(listErrorFindings(await project.apply())).toEqual([]);
    expect((await get('installation/default', '--namespace=tigera-operator')).spec).toEqual({
      pools,
      release: 'v3.32.1',
    });
    expect(await listFields(`installations.${OPERATOR}`)).toContain('added');
  });

  test('a release that helm 4 applied server-side accepts new values after an operator wrote to it', async () => {
    const project = await start({ cni: 'calico' }, 4);
    project.pin('v3.31.7');
    await project.run('generate', '-f', 'kubeusher.yaml');
    const values = join(project.path, 'helm/tigera-operator.values.yaml');
    const chart = ['tigera-operator', '--repo', 'lab', '--version', 'v3.31.7', '--values', values];
    await helm(4, 'install', 'tigera-operator', ...chart, '--namespace=tigera-operator', '--create-namespace');
    const patch = ['--type=merge', '--field-manager=operator', '--patch', '{"spec":{"pools":[{"blockSize":26}]}}'];
    await lab().kubectl(['patch', 'installation/default', '--namespace=tigera-operator', ...patch]);
    expect(listErrorFindings(await project.apply('--claim', 'tigera-operator/Release/tigera-operator'))).toEqual([]);
    expect(await readStatus('tigera-operator')).toMatchObject({ revision: 2, status: 'deployed' });
  });

  test.for([3, 4] as const)('helm %i upgrades the CRDs, unless that would lose data', async (major) => {
    const project = await start({ ingress: 'traefik' }, major);
    project.pin('27.0.2');
    expect(listErrorFindings(await project.apply())).toEqual([]);
    const gateway = { apiVersion: 'standard.example.com/v1', kind: 'Gateway', metadata: { name: 'edge' } };
    await lab().create(route(OLD), route(NEW, { host: 'shop.example.com', legacy: 'on' }), gateway);

    project.pin('39.0.9');
    const refused = await project.apply();
    expect(listFindingObjects(refused, 'traefik-v3')).toEqual(['Release/traefik']);
    expect(listErrorFindings(refused)).toMatchObject([
      { id: 'definition-loses-data', message: expect.stringContaining('default/Route/shop sets spec.legacy,') },
      { id: 'kind-retired', object: 'Route/shop', fix: expect.stringContaining(`again in the group ${NEW}`) },
    ]);
    expect([await listFields(`routes.${NEW}`), await exists(`crd/filters.${NEW}`)]).toEqual([
      ['host', 'legacy'],
      false,
    ]);

    await execa('sh', ['-c', refused.finding('kind-retired').fix.split('\n$ ')[1]], {
      env: project.env,
      extendEnv: false,
    });
    await lab().kubectl(['patch', `routes.${NEW}/shop`, '--type=merge', '--patch={"spec":{"legacy":null}}']);
    const { stdout, stderr } = await kubeusher(project.path, ['apply', '--dry-run'], project.env);
    expect(stdout + stderr).toMatch(/Definition\/filters\.new.*Definition\/routes\.new.*new schema/s);
    expect(listErrorFindings(await project.apply())).toEqual([]);
    expect([await listFields(`routes.${NEW}`), await exists(`crd/filters.${NEW}`)]).toEqual([['host', 'weight'], true]);
    expect((await get(`routes.${NEW}/shop`)).spec).toEqual({ host: 'shop.example.com' });

    project.pin('41.3.0');
    await lab().kubectl(['delete', 'gateway/edge']);
    expect(listErrorFindings(await project.apply())).toMatchObject([
      { id: 'definition-loses-data', message: expect.stringContaining(`drop v1 from routes.${NEW}`) },
    ]);
    expect(await readStatus('traefik')).toMatchObject({ revision: 2 });
  });

  test("a kind that the next minor's chart drops stops the upgrade before any node is touched", async () => {
    const host = createHostAt(repository().envWith(3));
    const project = await start({ distro: 'k3s', ingress: 'nginx' }, 3);
    const apply = () => applyOn(host, buildHostFacts('debian-13'), project.path, { wait: false });
    project.pin('4.13.9');
    expect((await apply()).errors).toEqual([]);
    await lab().create(route(OLD));
    project.change({ kubernetes: '1.35' });
    const changes = host.changes.length;
    expect((await apply()).errors).toMatchObject([{ id: 'kind-retired', object: 'Route/shop' }]);
    expect(host.changes).toHaveLength(changes);
  });

  test('the Ingresses that the next ingress-nginx would treat differently are named', async () => {
    const ingress = (name: string, annotations: object, ingressClassName?: string) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name, annotations },
      spec: { ingressClassName, defaultBackend: { service: { name, port: { number: 80 } } } },
    });
    const snippet = { 'nginx.ingress.kubernetes.io/server-snippet': 'deny all;' };
    await theyApply(ingress('plain', {}), ingress('guarded', snippet, 'nginx'), ingress('other', snippet, 'corp'));
    const project = await start({ ingress: 'nginx' }, 3);
    const listAffected = async (...args: string[]) =>
      listFindingObjects(await project.run(...args), 'ingress-affected');
    project.pin('3.41.0');
    await project.apply();
    project.pin('4.9.1');
    expect(await listAffected('check')).toEqual(['Ingress/guarded', 'Ingress/plain']);
    await project.run('generate');
    edit(join(project.path, 'helm/ingress-nginx.values.yaml'), (text) => `${text}  allowSnippetAnnotations: true\n`);
    expect(await listAffected('apply', '--yes', '--no-wait')).toEqual(['Ingress/plain']);
    project.pin('4.12.8');
    expect(await listAffected('check')).toEqual(['Ingress/guarded']);
  });

  test('a line that starts with # upgrades the release if it is in a string, and not if it is a comment', async () => {
    const project = await start({ ingress: 'nginx' }, 3);
    const values = join(project.path, 'helm/ingress-nginx.values.yaml');
    const applyEdit = async (change: (text: string) => string) => {
      edit(values, change);
      expect(listErrorFindings(await project.apply())).toEqual([]);
      return (await readStatus('ingress-nginx')).revision;
    };
    project.pin('4.12.8');
    await project.run('generate');
    expect(await applyEdit((text) => `${text}# First\npage: |\n  # Open\n  Welcome.\n`)).toBe(1);
    expect(await applyEdit((text) => text.replace('# First', '# Second'))).toBe(1);
    expect(await applyEdit((text) => text.replace('# Open', '# Closed'))).toBe(2);
    const { stdout } = await helm(3, 'get', 'values', 'ingress-nginx', '--namespace=ingress-nginx', '--output=json');
    expect(JSON.parse(stdout).page).toBe('# Closed\nWelcome.\n');
  });

  test("someone else's CRD is reported, and upgraded only once it is claimed", async () => {
    await theyApply(defineKind('Route', NEW, { host: TEXT }));
    const project = await start({ ingress: 'traefik' }, 4);
    project.pin('27.0.2');
    await project.apply();
    project.pin('39.0.9');
    const { fix } = (await project.run('apply', '--dry-run')).finding('definition-not-upgraded');
    const claim = `CustomResourceDefinition/routes.${NEW}`;
    expect(fix).toContain(`--claim ${claim}`);
    expect([(await project.apply()).exitCode, await listFields(`routes.${NEW}`)]).toEqual([0, ['host']]);
    expect([(await project.apply('--claim', claim)).exitCode, await listFields(`routes.${NEW}`)]).toEqual([
      0,
      ['host', 'weight'],
    ]);
  });

  test("helm 3 does not mistake the user's folder for the chart of the same name", async () => {
    const project = await start({ ingress: 'traefik' }, 3);
    writeFiles(project.path, { 'traefik/middleware.yaml': stringify(route(NEW)) });
    expect(listErrorFindings(await project.apply())).toEqual([]);
    expect(await readStatus('traefik')).toMatchObject({ chart: 'traefik-41.3.0', status: 'deployed' });
  });

  test('a release that has failed since is upgraded again, although its notes say "deployed"', async () => {
    const project = await start({ ingress: 'nginx' }, 3);
    project.pin('4.14.5');
    await project.apply();
    const upgrade = ['upgrade', 'ingress-nginx', 'ingress-nginx', '--repo', 'lab', '--version', '4.14.5'];
    await expect(helm(3, ...upgrade, '--namespace=ingress-nginx', '--set=hook=true', '--timeout=1s')).rejects.toThrow();
    expect(listErrorFindings(await project.apply())).toEqual([]);
    expect(await readStatus('ingress-nginx')).toMatchObject({ revision: 3, status: 'deployed' });
  });

  test("helm gets the spec's timeout, and a changed timeout upgrades nothing", async () => {
    const project = await start({ ingress: 'nginx', timeouts: { step: '25m' } }, 4);
    project.pin('4.14.5');
    const applied = await project.apply();
    expect(read(project.path, applied.json.log)).toMatch(/^\$ helm .*upgrade --install .* --timeout 25m/m);
    expect(read(project.path, 'README.md')).toMatch(/helm .*install .* --timeout 25m/);
    project.change({ timeouts: { step: '1h' } });
    expect(new Set(listStepStates(await project.apply()))).toEqual(new Set(['skipped']));
    expect(read(project.path, (await project.destroy()).json.log)).toMatch(/^\$ helm .*uninstall .* --timeout 1h/m);
  });

  test.for([3, 4] as const)(
    'a release that a killed helm %i left pending is installed or upgraded by the next run',
    async (major) => {
      const project = await start({ ingress: 'nginx' }, major);
      project.pin('4.14.5');
      const setHook = (hook: boolean) =>
        edit(
          join(project.path, 'helm/ingress-nginx.values.yaml'),
          (text) => `${text.replace(/^hook: .*\n/m, '')}hook: ${hook}\n`,
        );
      for (const status of ['pending-install', 'pending-upgrade']) {
        setHook(true);
        const args = [BIN, 'apply', '--yes', '--no-wait'];
        const run = spawn(process.execPath, args, { cwd: project.path, env: project.env, stdio: 'ignore' });
        const isWaiting = async () => expect(await exists('job/hook', '--namespace=ingress-nginx')).toBe(true);
        await vi.waitFor(isWaiting, { timeout: 120_000, interval: 500 });
        const helmPids = (await execa('pgrep', ['--parent', `${run.pid}`])).stdout.split('\n');
        for (const pid of [run.pid, ...helmPids]) process.kill(Number(pid), 'SIGKILL');
        await once(run, 'close');
        await lab().kubectl(['delete', 'job/hook', '--namespace=ingress-nginx']);
        expect(await readStatus('ingress-nginx')).toMatchObject({ status });

        setHook(false);
        // A colleague's clone cannot detect that this helm process has ended.
        if (status === 'pending-upgrade')
          expect(listFindingObjects(await project.clone().apply(), 'release-busy')).toEqual(['Release/ingress-nginx']);
        expect(listErrorFindings(await project.apply())).toEqual([]);
        expect(await readStatus('ingress-nginx')).toMatchObject({ status: 'deployed' });
      }
    },
  );
});

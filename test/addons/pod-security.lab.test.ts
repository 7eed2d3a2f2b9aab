import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import type { Spec } from '../../src/model/spec.ts';
import { useComponent } from '../lab/component.ts';
import { type ControlPlane, startControlPlane } from '../lab/control-plane.ts';
import { addNode, createMirrorPod, HOST_POD, withKubelet, workload } from '../lab/kubelet.ts';
import type { LabMinor } from '../lab/programs.ts';
import { buildHostFacts } from '../support/facts.ts';
import { writeFiles } from '../support/folders.ts';
import { buildValidPlan, FIRST_NODE_DIR, parseYamlDocuments } from '../support/plans.ts';
import { applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';

const FACTS = buildHostFacts('rocky-9');
const RKE2_KUBECONFIG = '/etc/rancher/rke2/rke2.yaml';
const OPEN_POLICY = 'global-unrestricted-psp-rolebinding';

/** Reads the API server's flags from the generated config, as its distribution would. */
function listServerFlags(spec: Spec, folder: string) {
  const result = buildValidPlan(spec, FACTS);
  const writeAdmissionFile = (text: string) => {
    writeFiles(folder, { 'server/admission.yaml': text });
    return `--admission-control-config-file=${join(folder, 'server/admission.yaml')}`;
  };
  const toLocalFlag = (flag: string) =>
    flag.startsWith('admission-control')
      ? writeAdmissionFile(result.text(`${FIRST_NODE_DIR}/admission.yaml`))
      : `--${flag}`;
  if (spec.distro === 'rke')
    return [writeAdmissionFile(stringify(result.yaml('cluster.yml').services['kube-api'].admission_configuration))];
  if (spec.distro === 'kind') {
    const [patch] = parseYamlDocuments(result.yaml('kind.yaml').kubeadmConfigPatches[0]);
    return Object.entries(patch.apiServer.extraArgs).map(([name, value]) => toLocalFlag(`${name}=${value}`));
  }
  const builtIn = spec.distro === 'rke2' ? ['enable-admission-plugins=NodeRestriction,PodSecurityPolicy'] : [];
  return [...builtIn, ...(result.yaml(`${FIRST_NODE_DIR}/config.yaml`)['kube-apiserver-arg'] ?? [])].map(toLocalFlag);
}

/** Creates the objects that a distribution has created by the time its installer returns. */
async function createDistroObjects(lab: ControlPlane, spec: Spec) {
  await addNode(lab, 'node-1');
  await lab.create(
    workload('Deployment', 'kube-system', 'coredns'),
    workload('DaemonSet', 'kube-system', 'kube-proxy'),
  );
  if (spec.distro === 'kind') {
    await lab.kubectl(['create', 'namespace', 'local-path-storage']);
    await lab.create(workload('Deployment', 'local-path-storage', 'local-path-provisioner'));
  }
  if (spec.distro === 'rke2') {
    await lab.kubectl(['create', 'clusterrole', 'any-policy', '--verb=use', '--resource=podsecuritypolicies.policy']);
    await lab.kubectl([
      'create',
      'clusterrolebinding',
      OPEN_POLICY,
      '--clusterrole=any-policy',
      '--group=system:authenticated',
    ]);
  }
}

/** The installers are faked, but kubectl and helm are real. */
function createScriptedHost(lab: ControlPlane, spec: Spec) {
  const [host, real] = [new ScriptedHost(), createLocalHost({ env: lab.env })];
  host.api.kubeconfig = lab.kubeconfig;
  host.onStart = async () => {
    await createDistroObjects(lab, spec);
  };
  host.when(/^(\S*kubectl|k3s kubectl|helm) /, ({ argv }, { cwd, signal, input }) => {
    if (argv.includes('kube_config_cluster.yml')) return undefined;
    const args = argv
      .slice(argv[0] === 'k3s' ? 2 : 1)
      .map((word) => (word === RKE2_KUBECONFIG ? lab.env.KUBECONFIG : word));
    return real.run({ argv: [argv[0] === 'helm' ? 'helm' : 'kubectl', ...args] }, { cwd, signal, input });
  });
  return host;
}

const ORDINARY_POD = {
  containers: [{ name: 'main', image: 'example.invalid/app', securityContext: { runAsUser: 0 } }],
};
const STRICT_CONTEXT = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};
const STRICT_POD = { containers: [{ name: 'main', image: 'example.invalid/app', securityContext: STRICT_CONTEXT }] };

/** The pod is created through a controller, since the admin may use every PodSecurityPolicy. */
async function tryToCreatePod(lab: ControlPlane, name: string, pod: object) {
  await lab.create(workload('Deployment', 'default', name, pod));
  const readAdmissionResult = async () => {
    if ((await lab.list('pods', '--selector', `app=${name}`)).length > 0) return 'admitted';
    const [{ status }] = await lab.list('deployments', '--field-selector', `metadata.name=${name}`);
    return status.conditions?.find(({ type }: { type: string }) => type === 'ReplicaFailure')?.message;
  };
  await expect.poll(readAdmissionResult, { timeout: 60_000, interval: 300 }).toBeDefined();
  return readAdmissionResult();
}

const CASES: [LabMinor, Spec][] = [
  [20, { distro: 'kind', podSecurity: 'restricted', cni: 'flannel', ingress: 'nginx' }],
  [20, { distro: 'rke2', podSecurity: 'baseline', cni: 'flannel', ingress: 'none' }],
  [25, { distro: 'rke', podSecurity: 'restricted', cni: 'flannel', ingress: 'traefik' }],
  [34, { distro: 'kind', podSecurity: 'restricted', cni: 'flannel', ingress: 'traefik' }],
  [34, { distro: 'k3s', podSecurity: 'baseline', cni: 'cilium', ingress: 'nginx' }],
];

describe.each(CASES)('a real 1.%i API server under %j', (minor, settings) => {
  const spec = { ...settings, kubernetes: `1.${minor}`, timeouts: { step: '100s' } };
  const folder = mkdtempSync(join(tmpdir(), 'kubeusher-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const lab = useComponent('the API server', () => startControlPlane(minor, listServerFlags(spec, folder)));

  test('apply ends with every system and add-on pod admitted and ready, and a second one changes nothing', async () => {
    writeFiles(folder, { 'kubeusher.yaml': stringify(spec) });
    const host = createScriptedHost(lab(), spec);
    const first = await withKubelet(lab(), () => applyOn(host, FACTS, folder, { pollMs: 300 }));
    expect(first.errors).toEqual([]);
    const pods = await lab().list('pods', '--all-namespaces');
    const names = pods.map(({ metadata }: { metadata: { name: string } }) => metadata.name).join(' ');
    for (const name of ['coredns', 'kube-proxy', spec.cni, spec.ingress].filter((part) => part !== 'none'))
      expect(names).toContain(name);
    expect(JSON.stringify(pods)).not.toMatch(/apparmor|seccomp/i);

    const second = await applyOn(host, FACTS, folder);
    expect(second.steps.filter(({ state }) => state !== 'skipped').map(({ id }) => id)).toEqual(['nodes', 'workloads']);
    expect(second.exitCode).toBe(0);
  });

  test("a kubelet's mirror pod is admitted", async () => {
    expect((await createMirrorPod(lab(), 'node-1')).stderr).toBe('');
  });

  test('the Pod Security level is enforced in the default namespace', async () => {
    const refused = /violates PodSecurity|PodSecurityPolicy: unable to admit pod/;
    expect(await tryToCreatePod(lab(), 'on-the-host', HOST_POD)).toMatch(refused);
    expect(await tryToCreatePod(lab(), 'as-root', ORDINARY_POD)).toMatch(
      spec.podSecurity === 'baseline' ? 'admitted' : refused,
    );
    expect(await tryToCreatePod(lab(), 'strict', STRICT_POD)).toBe('admitted');
  });
});

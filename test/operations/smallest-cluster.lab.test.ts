import { execa } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import type { Step } from '../../src/model/step.ts';
import { useComponent } from '../lab/component.ts';
import { type ControlPlane, startControlPlane } from '../lab/control-plane.ts';
import { addNode, workload } from '../lab/kubelet.ts';
import { createClusterUsers, listErrorFindings, PLAIN_POD } from '../lab/shared-cluster.ts';
import { serveCharts } from '../lab/small-charts.ts';
import { makeTempDir } from '../support/folders.ts';
import { buildValidPlan, parseYamlDocuments, type TestSpec } from '../support/plans.ts';

const POLL_OPTIONS = { timeout: 60_000, interval: 300 };
const HOOK = `
apiVersion: batch/v1
kind: Job
metadata:
  name: certificate
  annotations: { helm.sh/hook: pre-install }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: example.invalid/hook }]
      tolerations: {{ dig "admissionWebhooks" "patch" "tolerations" list .Values.controller | toJson }}`;
const OPERATOR = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: operator }
spec:
  replicas: {{ .Values.operator.replicas }}
  selector: { matchLabels: { app: operator } }
  template:
    metadata: { labels: { app: operator } }
    spec:
      tolerations: [{ operator: Exists }]
      containers: [{ name: main, image: example.invalid/operator, ports: [{ containerPort: 9963, hostPort: 9963 }] }]`;
const PROXY = workload('Deployment', 'traefik', 'proxy', { ...PLAIN_POD, securityContext: 'CONTEXT' });
const CLASS = `{{ if .Values.ingressClass.enabled }}
apiVersion: networking.k8s.io/v1beta1
kind: IngressClass
metadata: { name: traefik }
{{ end }}`;

// These charts have the names and versions of the catalog's charts, and reproduce one known problem of each.
const CHARTS = [
  { name: 'ingress-nginx', version: '4.15.1', templates: [HOOK] },
  { name: 'ingress-nginx', version: '3.41.0', templates: [HOOK] },
  { name: 'cilium', version: '1.20.4', templates: [OPERATOR] },
  {
    name: 'traefik',
    version: '27.0.2',
    values: { podSecurityContext: { runAsNonRoot: true, fsGroupChangePolicy: 'OnRootMismatch' } },
    templates: [stringify(PROXY).replace('CONTEXT', '{{ toJson .Values.podSecurityContext }}'), CLASS],
  },
];

/** Reports the hook's pod as finished, as a kubelet would once the pod has a node. */
async function finishHook(lab: ControlPlane) {
  const pod = await vi.waitFor(async () => {
    const [hookPod] = await lab.list('pods', '--namespace=ingress-nginx');
    expect(hookPod.spec.nodeName, JSON.stringify(hookPod.status.conditions)).toBeDefined();
    return hookPod;
  }, POLL_OPTIONS);
  const path = `/api/v1/namespaces/ingress-nginx/pods/${pod.metadata.name}/status`;
  await lab.kubectl(['replace', '--raw', path, '-f', '-'], { ...pod, status: { phase: 'Succeeded' } });
}

describe('one tainted control plane, whose worker has no host yet', { timeout: 180_000 }, () => {
  const lab = useComponent('the API server', async () => {
    const started = await startControlPlane(34, [], undefined, { hasScheduler: true });
    await addNode(started, 'first');
    await started.kubectl(['taint', 'node', 'first', 'node-role.kubernetes.io/control-plane:NoSchedule']);
    return started;
  });
  const repository = useComponent('the chart repository', () => serveCharts(lab(), CHARTS));
  const nodes = [
    { name: 'first', role: 'control-plane', host: 'admin@192.0.2.1' },
    { name: 'later', role: 'worker' },
  ] as const;

  /** Runs the helm command from the plan, with the generated values file. */
  function install(name: string, settings: Partial<TestSpec>) {
    const file = `helm/${name}.values.yaml`;
    const result = buildValidPlan({ distro: 'kubeadm', kubernetes: '1.34', nodes: [...nodes], ...settings });
    const [{ command }] = (result.steps.find(({ id }) => id === file) as Step).actions;
    const cwd = makeTempDir({ [file]: result.text(file), '.kubeusher/local/kubeconfig': lab().kubeconfig });
    const args = [...command.argv.slice(1), '--create-namespace'];
    return execa('helm', args, { cwd, env: repository().envWith(3), extendEnv: false });
  }

  test("runs ingress-nginx's hook", async () => {
    const [{ stdout }] = await Promise.all([install('ingress-nginx', { ingress: 'nginx' }), finishHook(lab())]);
    expect(stdout).toContain('STATUS: deployed');
  });

  test("has room for each of Cilium's operators", async () => {
    await install('cilium', { cni: 'cilium' });
    await vi.waitFor(async () => {
      const pods = await lab().list('pods', '--namespace=kube-system');
      expect(pods.map(({ spec }) => spec.nodeName)).toEqual(['first']);
    }, POLL_OPTIONS);
    expect(await lab().list('deployments', '--namespace=kube-system')).toMatchObject([{ spec: { replicas: 1 } }]);
  });

  test("moves a running Canal's tunnels to the nodes' addresses", async () => {
    const iface = { name: 'FLANNELD_IFACE', valueFrom: { configMapKeyRef: { name: 'canal-config', key: 'iface' } } };
    const containers = [{ name: 'kube-flannel', image: 'example.invalid/flannel', env: [iface] }];
    const upstream = [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'canal-config', namespace: 'kube-system' } },
      workload('DaemonSet', 'kube-system', 'canal', { containers }),
    ];
    for (const address of [undefined, '192.168.56.10']) {
      const result = buildValidPlan({ distro: 'kubeadm', cni: 'canal', nodes: [{ ...nodes[0], address }] });
      const folder = makeTempDir({
        'kustomization.yaml': result.text('kustomize/canal/kustomization.yaml').replace(/https:\S+/, 'upstream.yaml'),
        'canal-config.yaml': result.text('kustomize/canal/canal-config.yaml'),
        'upstream.yaml': upstream.map((object) => stringify(object)).join('---\n'),
      });
      await lab().kubectl(['apply', '-k', folder]);
    }
    const [canal] = parseYamlDocuments(
      await lab().kubectl(['get', 'daemonset/canal', '--namespace=kube-system', '-o=yaml']),
    );
    expect(canal.spec.template.spec.containers[0].env).toEqual([
      { name: 'FLANNELD_IFACE', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'status.hostIP' } } },
    ]);
  });
});

describe('Kubernetes 1.17', { timeout: 180_000 }, () => {
  const lab = useComponent('the API server', () => startControlPlane(17, [], undefined, { hasScheduler: true }));
  const repository = useComponent('the chart repository', () => serveCharts(lab(), CHARTS));
  const { folder } = createClusterUsers(lab);
  const spec = { podSecurity: 'privileged', timeouts: { step: '1m' } };

  test('accepts Traefik, whose chart uses a field and a kind that 1.18 added', async () => {
    expect(
      listErrorFindings(await folder({ ...spec, ingress: 'traefik' }, [], repository().envWith(3)).apply()),
    ).toEqual([]);
  });

  test('lets helm 4 see the end of a hook', async () => {
    await addNode(lab(), 'first');
    const project = folder({ ...spec, ingress: 'nginx' }, [], repository().envWith(4));
    const [applied] = await Promise.all([project.apply(), finishHook(lab())]);
    expect(listErrorFindings(applied)).toEqual([]);
  });
});

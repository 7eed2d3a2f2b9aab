import { CONNECTIVITY_TEST_IMAGE } from '../catalog/connectivity-test-image.ts';
import { addStep, type Change, yamlFile } from '../manifests/draft/change.ts';
import type { Cluster } from '../model/cluster.ts';
import { formatShellLine } from '../model/command.ts';
import { succeeds } from '../model/step.ts';
import type { Addon, AddonInstallation, AddonProblem, InstallContext } from './addon.ts';
import { addManifestStep, buildWorkloadQuery, listNamespaceEvidence } from './install/kubectl.ts';
import { buildTolerationValues, listRequiredTolerations } from './install/scheduling.ts';

const NAME = 'hello';
const FILE = 'manifests/40-hello.yaml';
const PORT = 8080;
const FIRST_WITH_INGRESS_V1 = 19;
/** A word of the page, which shows that the answer is not the ingress controller's own. */
const MARKER = 'kubeusher.yaml';

/** Not every workstation has curl. Neither program may go through a proxy, which cannot reach this machine's ports. */
const FETCH = `curl --fail --silent --show-error --max-time 5 --noproxy '*' "$0" || { [ $? = 127 ] && no_proxy=localhost wget -q -T 5 -O - "$0"; }`;

function formatPage({ name }: Cluster): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Hello from ${name}</title>
<h1>Hello from ${name}</h1>
<p>This page comes from a pod in your cluster, through its ingress controller.
<p>To remove it, delete <code>hello</code> from the add-ons in ${MARKER} and run <code>kubeusher apply --prune</code>.
`;
}

function buildObjects(cluster: Cluster, context: InstallContext): object[] {
  const [metadata, labels] = [{ name: NAME, namespace: NAME }, { 'app.kubernetes.io/name': NAME }];
  const pod = {
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: 'RuntimeDefault' } },
    ...buildTolerationValues(listRequiredTolerations(cluster, context)),
    containers: [
      {
        name: NAME,
        image: CONNECTIVITY_TEST_IMAGE,
        command: ['httpd', '-f', '-p', String(PORT), '-h', '/page'],
        readinessProbe: { httpGet: { path: '/', port: PORT } },
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        volumeMounts: [{ name: 'page', mountPath: '/page' }],
      },
    ],
    volumes: [{ name: 'page', configMap: { name: NAME } }],
  };
  // Only the exact path is taken, so that the user's own Ingresses get every other.
  const paths = [{ path: '/', pathType: 'Exact', backend: { service: { name: NAME, port: { number: PORT } } } }];
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'index.html': formatPage(cluster) } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports: [{ port: PORT }] } },
    { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec: { rules: [{ http: { paths } }] } },
  ];
}

/** Only kind's ports are certain to be reachable from the workstation. */
function buildPageTest({ ingressPorts }: Cluster, { access, containers }: InstallContext): Change[] {
  if (containers === undefined) return [];
  const url = `http://localhost:${ingressPorts.http}/`;
  return [
    addStep({
      id: 'hello-page',
      title: `Test that ${url.replace(':80/', '/')} shows the page`,
      phase: 'proof',
      node: null,
      conditions: [],
      inputs: [FILE],
      actions: [],
      result: [
        succeeds(['sh', '-c', FETCH, url], { prints: MARKER, otherwise: `${url} answers, but not with the page.` }),
      ],
      waitsForResult: true,
      manualCommands: [formatShellLine(['curl', url])],
      evidence: listNamespaceEvidence(access.kubectl, NAME),
      advice: `If you have changed the page, or serve your own at that address, remove ${NAME} from addons.`,
    }),
  ];
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  return {
    changes: [
      yamlFile(
        FILE,
        'A first page, and an example of a Deployment with a Service and an Ingress.',
        buildObjects(cluster, context),
      ),
      addManifestStep(context.access, FILE, context.phase),
      ...buildPageTest(cluster, context),
    ],
    watch: { query: buildWorkloadQuery(NAME), namespace: NAME, selector: `app.kubernetes.io/name=${NAME}` },
    servesPage: true,
  };
}

function findProblems({ ingress, release }: Cluster): AddonProblem[] {
  if (ingress === null) return [{ message: 'hello needs an ingress controller.', fix: 'Set ingress: traefik.' }];
  return release.minor < FIRST_WITH_INGRESS_V1
    ? [{ message: 'hello needs Kubernetes 1.19 or later.', fix: 'Choose a newer version, or remove hello.' }]
    : [];
}

export const hello: Addon = {
  name: NAME,
  label: 'hello',
  summary: 'A first page to open, served through the ingress',
  needsIngress: true,
  onlyOn: {
    distros: ['kind', 'k3s', 'rke2', 'rke', 'kubeadm'],
    reason: 'its page would answer for host names that others may be using',
  },
  installer: { phase: 'addons', namespace: { name: NAME, podSecurity: 'restricted' }, install },
  workload: NAME,
  findProblems,
};

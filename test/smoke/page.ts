import { stringify } from 'yaml';
import { CONNECTIVITY_TEST_IMAGE } from '../../src/catalog/connectivity-test-image.ts';

const NAMESPACE = 'kubeusher-smoke';
const PORT = 8080;
/** Kubernetes 1.19 added both `networking.k8s.io/v1` for Ingresses and the field `seccompProfile`. */
const FIRST_MINOR_WITH_NEW_FIELDS = 19;

function buildIngress(metadata: object, minor: number) {
  const isNew = minor >= FIRST_MINOR_WITH_NEW_FIELDS;
  const rule = isNew
    ? { pathType: 'Prefix', backend: { service: { name: 'page', port: { number: PORT } } } }
    : { backend: { serviceName: 'page', servicePort: PORT } };
  return {
    apiVersion: `networking.k8s.io/${isNew ? 'v1' : 'v1beta1'}`,
    kind: 'Ingress',
    metadata,
    // The Ingress names no class, because the cluster's ingress should be the default.
    spec: { rules: [{ http: { paths: [{ path: '/', ...rule }] } }] },
  };
}

/** Builds an ordinary application that serves this text, and that passes the Pod Security level `restricted`. */
export function buildPageManifest(text: string, minor: number) {
  const [metadata, labels] = [{ name: 'page', namespace: NAMESPACE }, { app: 'page' }];
  const container = {
    name: 'page',
    image: CONNECTIVITY_TEST_IMAGE,
    command: ['sh', '-c', `echo "$0" >/www/index.html && exec httpd -f -p ${PORT} -h /www`, text],
    readinessProbe: { tcpSocket: { port: PORT } },
    volumeMounts: [{ name: 'www', mountPath: '/www' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const seccomp = minor >= FIRST_MINOR_WITH_NEW_FIELDS && { seccompProfile: { type: 'RuntimeDefault' } };
  const pod = {
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, runAsUser: 65534, ...seccomp },
    containers: [container],
    volumes: [{ name: 'www', emptyDir: {} }],
  };
  const deployment = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: deployment },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports: [{ port: PORT }] } },
    buildIngress(metadata, minor),
  ]
    .map((object) => stringify(object, { aliasDuplicateObjects: false }))
    .join('---\n');
}

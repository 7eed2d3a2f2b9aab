import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, openSync } from 'node:fs';
import { isIP } from 'node:net';
import { apiClient, kubeconfigText } from './api.mjs';
import { fatal, PROGRAMS, persist, read, write } from './host.mjs';

function certify(dir, name, subject, extensions) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
  const issuer = name === 'ca' ? [] : ['-CA', 'ca.crt', '-CAkey', 'ca.key'];
  const added = [`basicConstraints=critical,CA:${name === 'ca'}`, ...extensions].flatMap((text) => ['-addext', text]);
  const words = ['req', '-x509', '-config', '/dev/null', '-days', '365', '-subj', subject, '-out', `${name}.crt`];
  execFileSync('openssl', [...words, ...key, ...issuer, ...added], { cwd: dir, stdio: 'pipe' });
}

/** Makes the authority and the admin's certificate once, and gives them. */
export function authority(dir) {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!existsSync(`${dir}/admin.crt`)) {
    certify(dir, 'ca', `/CN=lab-ca@${Date.now()}`, ['keyUsage=keyCertSign,digitalSignature']);
    certify(dir, 'admin', '/O=system:masters/CN=system:admin', ['extendedKeyUsage=clientAuth']);
  }
  return { ca: read(`${dir}/ca.crt`), cert: read(`${dir}/admin.crt`), key: read(`${dir}/admin.key`) };
}

function launch(name, flags) {
  const log = `/lab/log/${name}`;
  const output = openSync(log, 'a');
  const words = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  // Fewer collections: the start is most of what these processes ever do.
  const child = spawn(`${PROGRAMS}/${name}`, words, { stdio: ['ignore', output, output], env: { GOGC: '400' } });
  child.on('exit', () => fatal(`${name} exited: ${read(log).trim().split('\n').at(-1)}`));
  process.on('exit', () => child.kill('SIGKILL'));
}

/**
 * A real etcd, API server, controller manager and scheduler. `joinTokens` let nodes in, and `names` go into the
 * serving certificate beside the usual ones.
 */
export async function startControlPlane(settings) {
  const { pki, data, address, port, names, joinTokens, podCidr, serviceCidr, apiFlags } = settings;
  const admin = { server: `https://127.0.0.1:${port}`, ...authority(pki) };
  const all = ['kubernetes', 'kubernetes.default.svc', 'localhost', '127.0.0.1', address, ...names];
  const alternatives = all.map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`);
  certify(pki, 'serving', '/CN=kube-apiserver', ['extendedKeyUsage=serverAuth', `subjectAltName=${alternatives}`]);
  write(`${pki}/chain.crt`, read(`${pki}/serving.crt`) + admin.ca);
  write(`${pki}/tokens.csv`, joinTokens.map((token) => `"${token}",node,node,system:masters\n`).join(''));
  write(`${pki}/admin.kubeconfig`, kubeconfigText(admin));

  launch('etcd', {
    'data-dir': data,
    'unsafe-no-fsync': true,
    'listen-client-urls': 'http://0.0.0.0:2379',
    'advertise-client-urls': `http://${address}:2379`,
    'listen-peer-urls': 'http://0.0.0.0:2380',
    'initial-advertise-peer-urls': `http://${address}:2380`,
    'initial-cluster': `default=http://${address}:2380`,
  });
  launch('kube-apiserver', {
    'etcd-servers': 'http://127.0.0.1:2379',
    'secure-port': port,
    'advertise-address': address,
    'tls-cert-file': `${pki}/chain.crt`,
    'tls-private-key-file': `${pki}/serving.key`,
    'client-ca-file': `${pki}/ca.crt`,
    'token-auth-file': `${pki}/tokens.csv`,
    'service-account-key-file': `${pki}/ca.crt`,
    'service-account-signing-key-file': `${pki}/ca.key`,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-cluster-ip-range': serviceCidr,
    'authorization-mode': 'Node,RBAC',
    'allow-privileged': true,
    ...apiFlags,
  });
  const api = apiClient(admin);
  await persist(() => api.get('/readyz').catch(() => Promise.reject(new Error('Waiting for the API server'))));
  const client = { kubeconfig: `${pki}/admin.kubeconfig`, 'leader-elect': false, 'secure-port': 0 };
  launch('kube-controller-manager', {
    ...client,
    'flex-volume-plugin-dir': '/run/lab-flex-volumes',
    'kube-api-qps': 200,
    'kube-api-burst': 200,
    'root-ca-file': `${pki}/ca.crt`,
    'service-account-private-key-file': `${pki}/ca.key`,
    ...(podCidr && { 'allocate-node-cidrs': true, 'cluster-cidr': podCidr }),
  });
  launch('kube-scheduler', client);
  return { api, admin };
}

/** `flag=value` words as an object. */
export const flagsOf = (words) => Object.fromEntries(words.map((word) => word.split(/=(.*)/, 2)));

/** Creates workloads in kube-system, each given as `Kind/name`. */
export async function bundle(api, workloads) {
  for (const workload of workloads) {
    const [kind, name] = workload.split('/');
    const labels = { 'k8s-app': name.includes('coredns') ? 'kube-dns' : name };
    const isAgent = /canal|flannel|calico|cilium|kube-proxy/.test(name);
    const tolerated = ['node-role.kubernetes.io/control-plane', 'CriticalAddonsOnly'];
    const spec = {
      containers: [{ name, image: `example.invalid/${name}` }],
      hostNetwork: isAgent,
      tolerations: isAgent ? [{ operator: 'Exists' }] : tolerated.map((key) => ({ key, operator: 'Exists' })),
    };
    const object = {
      metadata: { name },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    };
    await persist(() => api.create(`/apis/apps/v1/namespaces/kube-system/${kind.toLowerCase()}s`, object));
  }
}

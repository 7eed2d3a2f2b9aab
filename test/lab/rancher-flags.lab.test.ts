// Tests how the stand-ins read flags, config files and manifests. If they accepted everything, the test of what
// kubeusher generates could not fail.
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { checkCommand, Fatal, Unheeded } from './stand-ins/rancher/check.mjs';

const toTag = (product: string, minor: number) => `v1.${minor}.0+${product === 'k3s' ? 'k3s1' : 'rke2r1'}`;
const JOINING = 'server: https://192.0.2.1:6443\ntoken: secret\n';
const TWO_DEVICES = { nat: ['10.0.2.15'], private: ['192.0.2.11'], storage: ['172.16.0.5'] };

function start(line: string, minor: number, config = '', more = {}) {
  const argv = line.split(' ');
  const files = { [`/etc/rancher/${argv[0]}/config.yaml`]: config, ...more.files };
  return checkCommand(toTag(argv[0], minor), argv, { ...more, files });
}

function toManifest(name: string, values: object, file = 'mine.yaml') {
  const metadata = { name, namespace: 'kube-system' };
  const spec = { valuesContent: stringify(values) };
  const object = { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChartConfig', metadata, spec };
  return { [`/var/lib/rancher/rke2/server/manifests/${file}`]: stringify(object) };
}

function expectRefusal(work: () => unknown, kind: typeof Fatal, text: string) {
  expect(work).toThrow(kind);
  expect(work).toThrow(text);
}

test.for([
  ['k3s server --cni canal', 36, '', 'not defined: -cni'],
  ['k3s server --cluster-cidr', 36, '', 'needs an argument'],
  ['k3s agent', 36, `${JOINING}tls-san: a`, 'not defined: -tls-san'],
  ['rke2 server', 19, 'cni: canal', 'not defined: -cni'],
  ['k3s server', 36, 'selinux: enforcing', 'invalid value "enforcing"'],
  ['k3s server', 36, 'https-listen-port: high', 'invalid value "high"'],
  ['k3s server', 36, 'a: [', 'yaml'],
  ['k3s server', 36, 'cluster-cidr: 10.42.0.0', 'invalid cluster-cidr'],
  ['k3s server', 36, 'flannel-backend: ipsec', 'invalid value ipsec'],
  ['k3s server', 36, 'flannel-iface: eth9', 'unable to find interface'],
  ['k3s server', 36, 'node-ip: 192.0.2.99', 'not found in the host'],
  ['k3s server', 36, 'node-label: [node-role.kubernetes.io/worker=true]', 'invalid --node-labels'],
  ['k3s server', 36, 'node-taint: [a=b]', 'invalid taint'],
  ['k3s server', 36, 'server: https://192.0.2.1:6443', 'required to join'],
  ['k3s agent', 36, 'token: a', '--server is required'],
  ['k3s agent', 36, 'server: https://192.0.2.1:6443', '--token is required'],
  ['k3s agent', 36, 'server: 192.0.2.1:6443\ntoken: a', 'only https://'],
  ['rke2 server', 25, 'cni: flannel', 'invalid value flannel'],
  ['rke2 server', 36, 'cni: [canal, multus]', 'multus is the first'],
  ['rke2 server', 29, 'ingress-controller: traefik', 'invalid value traefik'],
  ['rke2 server', 24, 'profile: cis', '--profile'],
  ['rke2 server', 30, 'profile: cis-1.23', '--profile'],
  ['rke2 server', 36, 'profile: cis\nprotect-kernel-defaults: false', 'must be true'],
  ['rke2 etcd-snapshot save --name a', 20, '', 'does not take any arguments'],
  ['k3s etcd-snapshot save --etcd-server https://a', 26, '', 'not defined: -etcd-server'],
] as const)('`%s` of 1.%i fails with %j', ([line, minor, config, text]) => {
  expectRefusal(() => start(line, minor, config), Fatal, text);
});

test.for([
  ['k3s server', 36, 'tls-sans: [a]', '--tls-sans'],
  ['k3s server', 26, 'no-deploy: traefik', '--no-deploy'],
  ['rke2 server', 36, 'cluster-init: true', '--cluster-init'],
  ['rke2 server', 26, 'ingress-controller: none', '--ingress-controller'],
  ['rke2 server', 24, 'pod-security-admission-config-file: /a', '--pod-security'],
  ['rke2 agent', 36, `${JOINING}cni: canal`, '--cni'],
  ['k3s server', 36, 'node-label: {a: b}', 'a map'],
  ['k3s server', 36, 'node-name: [a, b]', 'one value'],
  ['k3s server', 36, 'disable: [ingress]', 'does not deploy'],
  ['k3s server --cluster-init true', 36, '', 'reads no flag'],
  ['k3s etcd-snapshot --name a', 27, '', 'not how 1.27 saves'],
] as const)('`%s` of 1.%i fails the test for %j, which the real program ignores', ([line, minor, config, text]) => {
  expectRefusal(() => start(line, minor, config), Unheeded, text);
});

describe('the config files', () => {
  const files = {
    '/etc/rancher/k3s/config.yaml.d/b.YML': 'tls-san+: c\nnode-name: second',
    '/etc/rancher/k3s/config.yaml.d/a.yaml': 'tls-san+: [b]\nnode-label: [new=1]\nnode-name: first',
    '/etc/rancher/k3s/config.yaml.d/c.yaml.bak': 'not: read',
  };

  test('merge in the order of their names, after the variables and before the command line', () => {
    const config = 'tls-san: a\nnode-label: [old=1]\ntoken: file\ndebug: yes';
    const env = { K3S_TOKEN: 'variable', K3S_SELINUX: 'true' };
    expect(start('k3s server --tls-san d --debug=false', 36, config, { files, env }).flags).toEqual({
      'tls-san': ['a', 'b', 'c', 'd'],
      'node-label': ['new=1'],
      'node-name': 'second',
      token: 'file',
      selinux: true,
      debug: false,
    });
  });

  test('have no drop-ins before 1.21', () => {
    expectRefusal(() => start('k3s server', 20, '', { files }), Unheeded, 'does not read');
  });

  test('are YAML 1.1, in which an unquoted mode is an octal number', () => {
    expect(start('k3s server', 36, 'write-kubeconfig-mode: 0644').flags['write-kubeconfig-mode']).toBe('420');
  });

  test('give the snapshot command only its own keys', () => {
    const config = 'data-dir: /srv/k3s\netcd-snapshot-dir: /srv/copies\nhttps-listen-port: 7443';
    expect(start('k3s etcd-snapshot save', 36, config).flags).toEqual({ 'data-dir': '/srv/k3s', dir: '/srv/copies' });
  });
});

describe('the pod network', () => {
  const findDevice = (cni: string, values?: object, minor = 36) =>
    start('rke2 server', minor, `node-ip: 192.0.2.11\ncni: ${cni}`, {
      devices: TWO_DEVICES,
      files: values && toManifest(`rke2-${cni}`, values),
    }).tunnel.device;
  const detectBy = (method: object) => ({ installation: { calicoNetwork: { nodeAddressAutodetectionV4: method } } });
  const OWN_ARGUMENTS = ['--ip-masq', '--kube-subnet-mgr'];

  test('of k3s follows flannel-iface, and not node-ip', () => {
    const find = (config: string) => start('k3s server', 36, config, { devices: TWO_DEVICES });
    expect(find('node-ip: 192.0.2.11').tunnel.address).toBe('10.0.2.15');
    expect(find('flannel-iface: private')).toMatchObject({ address: '192.0.2.11', tunnel: { address: '192.0.2.11' } });
  });

  test.for([
    ['canal', undefined, 'nat'],
    ['canal', { flannel: { iface: 'private' } }, 'private'],
    ['canal', { flannel: { regexIface: '^192\\.' } }, 'private'],
    ['flannel', { flannel: { args: [...OWN_ARGUMENTS, '--iface=192.0.2.12', '--iface=192.0.2.11'] } }, 'private'],
    ['flannel', { flannel: { args: [...OWN_ARGUMENTS, '--iface=192.0.2.12', '--iface='] } }, 'nat'],
    ['calico', undefined, 'storage'],
    ['calico', detectBy({ firstFound: false, kubernetes: 'NodeInternalIP' }), 'private'],
    ['calico', detectBy({ canReach: '192.0.2.12' }), 'private'],
    ['cilium', undefined, 'private'],
  ] as const)('of RKE2 with %s and %j takes %s', ([cni, values, device]) => {
    expect(findDevice(cni, values)).toBe(device);
  });

  test.for([
    ['canal', { flannel: { iface: '$(POD_IP)' } }, 36, 'Failed to find interface'],
    ['canal', { flannel: { regexIface: '^192' } }, 23, 'not known to read'],
    ['canal', { flannel: { args: [...OWN_ARGUMENTS, '--iface=private'] } }, 36, 'loses --iptables-forward-rules'],
    ['flannel', { flannel: { iface: 'private' } }, 36, 'not known to read'],
    ['calico', detectBy({ kubernetes: 'NodeInternalIP' }), 22, 'not known to read'],
    ['calico', detectBy({ firstFound: true, canReach: '192.0.2.12' }), 36, 'no more than one'],
  ] as const)('of RKE2 with %s refuses %j in 1.%i', ([cni, values, minor, text]) => {
    expect(() => findDevice(cni, values, minor)).toThrow(text);
  });
});

describe('the bundled charts', () => {
  const findOperator = (minor: number, files?: object) =>
    start('rke2 server', minor, 'cni: cilium', { files }).workloads.find(({ name }) => name === 'cilium-operator');
  const ONE = { operator: { replicas: 1 } };

  test("keep Cilium's two operators apart, unless a HelmChartConfig asks for one", () => {
    expect(findOperator(36)).toMatchObject({ replicas: 2, onePerNode: true });
    expect(findOperator(36, toManifest('rke2-cilium', ONE)).replicas).toBe(1);
    expect(findOperator(20, toManifest('rke2-cilium', { cilium: ONE })).replicas).toBe(1);
    expect(() => findOperator(20, toManifest('rke2-cilium', ONE))).toThrow('not known to read');
  });

  test('refuse a HelmChartConfig for another name, or in a file that is overwritten at start-up', () => {
    expect(() => findOperator(36, toManifest('cilium', ONE))).toThrow('belongs to no bundled chart');
    expect(() => findOperator(36, toManifest('rke2-cilium', ONE, 'rke2-cilium.yaml'))).toThrow('writes over');
  });

  test.for([
    ['k3s server', 36, '', ['svclb-traefik']],
    ['k3s server', 36, 'disable: servicelb', []],
    ['rke2 server', 35, '', ['rke2-ingress-nginx-controller']],
    ['rke2 server', 36, 'disable: rke2-ingress-nginx', ['rke2-traefik']],
    ['rke2 server', 36, 'ingress-controller: none', []],
  ] as const)('of `%s` in 1.%i with %j put %j on port 80', ([line, minor, config, names]) => {
    const { workloads } = start(line, minor, config);
    expect(workloads.filter(({ hostPorts }) => hostPorts?.includes(80)).map(({ name }) => name)).toEqual(names);
  });
});

import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { Spec } from '../../src/model/spec.ts';
import { NODE_DIR } from '../../src/model/step.ts';
import { contentsOf, read } from '../support/folders.ts';
import {
  KUBEADM,
  type Lab,
  listOutages,
  nodesNamed,
  prepareCluster,
  startCluster,
} from '../support/running-cluster.ts';

const LOGIN = 'kim:marked-password';
const credentials = { variable: 'LOGIN' };
const PROXY = { proxy: { url: 'http://proxy.example:3128', credentials } };
const OPEN_MIRROR = { 'quay.io': { url: 'https://open.example' } };
const MIRRORS = { mirrors: { 'docker.io': { url: 'https://closed.example', credentials }, ...OPEN_MIRROR } };
const K3S: Spec = { distro: 'k3s', kubernetes: '1.34', nodes: nodesNamed('a', 'w1') };
const CONFIG = '/etc/rancher/k3s/config.yaml';

const filesMatching = ({ hosts }: Lab, pattern: RegExp) =>
  hosts.flatMap(({ files }) => [...files].flatMap(([path, text]) => (pattern.test(`${path} ${text}`) ? path : [])));
const OF_PROXY = /proxy\.(example|env)|kubeusher-proxy|marked-password/;
const OF_CLOSED_MIRROR = new RegExp(`closed\\.example|docker\\.io|${btoa(LOGIN)}`);
const takeOut = (lab: Lab, ...keys: string[]) =>
  lab.change((spec) => Object.assign(spec, Object.fromEntries(keys.map((key) => [key, undefined]))));

/** Applies, and gives its errors and the copies that it has kept. */
const troublesOf = async (lab: Lab) =>
  (await lab.apply()).findings.filter(({ id, severity }) => severity === 'error' || id === 'edited-file-kept');

/** As release 0.1.0 left its nodes. */
function dropChecksums({ hosts }: Lab) {
  for (const { files } of hosts) files.delete(`${NODE_DIR}/written.sha256`);
}

beforeEach(() => void vi.stubEnv('LOGIN', LOGIN));
afterEach(() => vi.unstubAllEnvs());

describe.for<Spec>([K3S, { ...K3S, distro: 'rke2' }, { ...K3S, ...KUBEADM }])('on $distro', (base) => {
  test('a proxy that is taken out leaves no file or backup, and its services restart', async () => {
    const lab = await startCluster({ ...base, ...PROXY });
    lab.change(({ proxy }) => Object.assign(proxy ?? {}, { noProxy: ['.example.org'] }));
    await lab.apply();
    expect(filesMatching(lab, OF_PROXY)).not.toEqual([]);
    takeOut(lab, 'proxy');
    lab.host('w1').changes.length = 0;
    expect([await troublesOf(lab), filesMatching(lab, OF_PROXY)]).toEqual([[], []]);
    expect(lab.host('w1').changes.join('\n')).toMatch(/daemon-reload[\s\S]*restart .*(agent|kubelet)/);
    lab.api.history.length = 0;
    expect([(await lab.apply()).errors, lab.api.history]).toEqual([[], []]);
  });

  test('so does each mirror, and a file that it had replaced comes back', async () => {
    const lab = prepareCluster({ ...base, ...MIRRORS });
    const path =
      base.distro === 'kubeadm'
        ? '/etc/containerd/certs.d/quay.io/hosts.toml'
        : `/etc/rancher/${base.distro}/registries.yaml`;
    lab.host('a').files.set(path, '# mine\n');
    await lab.apply();
    lab.change((spec) => Object.assign(spec, { mirrors: OPEN_MIRROR }));
    expect([(await lab.apply()).errors, filesMatching(lab, OF_CLOSED_MIRROR)]).toEqual([[], []]);
    takeOut(lab, 'mirrors');
    expect([(await lab.apply()).errors, filesMatching(lab, /open\.example/)]).toEqual([[], []]);
    expect(lab.host('a').files.get(path)).toBe('# mine\n');
  });
});

describe('a proxy that is taken out', () => {
  test('restarts no control plane while another is down', async () => {
    const ha = { api: { endpoint: '192.0.2.100' }, nodes: nodesNamed('a', 'b', 'c'), timeouts: { step: '1s' } };
    const lab = await startCluster({ ...K3S, ...ha, ...PROXY });
    takeOut(lab, 'proxy');
    lab.api.unwell.add('c');
    expect([(await lab.apply()).errors[0].message, listOutages(lab)]).toEqual([expect.stringContaining('spare a'), []]);
    lab.api.unwell.clear();
    expect([(await lab.apply()).errors, listOutages(lab)]).toEqual([[], ['restart a', 'restart b', 'restart c']]);
  });

  test('is not taken for edited on a node without checksums', async () => {
    const lab = await startCluster({ ...K3S, ...PROXY });
    dropChecksums(lab);
    takeOut(lab, 'proxy');
    expect([await troublesOf(lab), filesMatching(lab, OF_PROXY)]).toEqual([[], []]);
  });

  test('is gone before an install that it had stopped', async () => {
    const lab = prepareCluster({ ...K3S, ...PROXY });
    const { files } = lab.host('a');
    lab.host('a').when(/install-k3s/, () => (files.has('/etc/kubeusher/proxy.env') ? { exitCode: 7 } : undefined));
    expect((await lab.apply()).exitCode).toBe(1);
    takeOut(lab, 'proxy');
    expect((await lab.apply()).errors).toEqual([]);
  });

  test("leaves a file that was edited in the folder's private part, and says so", async () => {
    const lab = await startCluster({ ...K3S, ...PROXY });
    lab.host('a').files.set('/etc/kubeusher/proxy.env', 'HTTPS_PROXY=http://kim:marked-password@by-hand\n');
    takeOut(lab, 'proxy');
    const findings = await troublesOf(lab);
    expect([findings, filesMatching(lab, OF_PROXY)]).toMatchObject([[{ id: 'edited-file-kept', host: 'a' }], []]);
    const copy = /A copy is in (\S+\.kubeusher\/local\/\S+)\. /.exec(findings[0].fix)?.[1] ?? '';
    expect(read(copy)).toContain('by-hand');
    expect(Object.values(contentsOf(lab.folder)).filter((text) => text.includes('marked-password'))).toHaveLength(1);
  });

  test('goes whole, and k3s restarts after that, wherever the run is cut off', { timeout: 600_000 }, async () => {
    for (let cut = 1, isCut = true; isCut; cut++) {
      const [lab, controller] = [
        await startCluster({ ...K3S, nodes: nodesNamed('a'), ...PROXY }),
        new AbortController(),
      ];
      let [count, startedWith] = [0, ['not restarted']];
      lab.host('a').when(/^systemctl restart/, () => {
        startedWith = filesMatching(lab, OF_PROXY);
        return undefined;
      });
      takeOut(lab, 'proxy');
      lab.api.beforeCall = async () => void (++count === cut && controller.abort());
      await lab.apply({ signal: controller.signal }).catch((error) => expect(error).toBeInstanceOf(InterruptedError));
      isCut = controller.signal.aborted;
      lab.api.beforeCall = async () => {};
      expect([cut, await troublesOf(lab), startedWith]).toEqual([cut, [], []]);
    }
  });
});

test('an admission config goes once the server has restarted without it, unless the config still names it', async () => {
  const path = '/etc/rancher/k3s/admission.yaml';
  const lab = await startCluster({ ...K3S, podSecurity: 'restricted' });
  const config = { 'kube-apiserver-arg': [`admission-control-config-file=${path}`] };
  lab.change((spec) => Object.assign(spec, { podSecurity: 'privileged', config }));
  expect([(await lab.apply()).errors, lab.host('a').files.has(path)]).toEqual([[], true]);
  takeOut(lab, 'config');
  lab.host('a').when(/^systemctl restart/, () => (lab.host('a').files.has(path) ? undefined : { exitCode: 1 }));
  expect([(await lab.apply()).errors, lab.host('a').files.has(path)]).toEqual([[], false]);
});

test('a host fix stays when it leaves the plan', async () => {
  const lab = await startCluster({ ...K3S, distro: 'rke2', config: { profile: 'cis' } });
  lab.change((spec) => Object.assign(spec, { skip: ['cis-host-unprepared'] }));
  expect([(await lab.apply()).errors, filesMatching(lab, /^\/etc\/sysctl\.d/).length]).toEqual([[], 2]);
});

describe.for([
  ['with checksums', () => {}],
  ['without checksums', dropChecksums],
] as const)('destroy, on nodes %s,', ([, age]) => {
  test('keeps a copy of each file that was edited, and of no other, and says where', async () => {
    const lab = await startCluster({ ...K3S, ...PROXY, ...MIRRORS });
    age(lab);
    vi.unstubAllEnvs();
    const { files } = lab.host('w1');
    files.set(CONFIG, `${files.get(CONFIG)}debug: true\n`);
    const { errors, printed } = await lab.clone().apply({ command: 'destroy' });
    const copies = filesMatching(lab, /^\/(etc|var)/);
    expect([errors, copies]).toEqual([[], [expect.stringMatching(/^\/var\/backups\/kubeusher\/.*config\.yaml$/)]]);
    expect([files.get(copies[0]), printed]).toEqual([
      expect.stringContaining('debug'),
      expect.stringContaining(copies[0]),
    ]);
    expect(files.has(RECORD_FILE)).toBe(false);
  });

  test("keeps containerd's edited config, also after apply has rewritten it with the edit", async () => {
    const path = '/etc/containerd/config.toml';
    const lab = prepareCluster({ ...K3S, ...KUBEADM });
    for (const host of lab.hosts)
      host.when(/configure-containerd\.sh/, () => void host.files.set(path, `${host.files.get(path) ?? ''}ours\n`));
    await lab.apply();
    age(lab);
    lab.host('a').files.set(path, 'by hand\n');
    lab.change((spec) => Object.assign(spec, MIRRORS));
    await lab.apply();
    const { findings } = await lab.apply({ command: 'destroy' });
    expect(findings.map(({ host }) => host)).toEqual(age === dropChecksums ? ['a', 'w1'] : ['a']);
    expect(filesMatching(lab, /^\/var\/backups.* by hand/)).toHaveLength(1);
  });
});

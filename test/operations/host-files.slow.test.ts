import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { Spec } from '../../src/model/spec.ts';
import { NODE_DIR } from '../../src/model/step.ts';
import { read, readAllFiles } from '../support/folders.ts';
import {
  buildNodeSpecs,
  KUBEADM_SPEC,
  listOutages,
  prepareCluster,
  type ScriptedCluster,
  startCluster,
} from '../support/running-cluster.ts';

const LOGIN = 'kim:marked-password';
const credentials = { variable: 'LOGIN' };
const PROXY = { proxy: { url: 'http://proxy.example:3128', credentials } };
const PUBLIC_MIRROR = { 'quay.io': { url: 'https://open.example' } };
const MIRRORS = { mirrors: { 'docker.io': { url: 'https://closed.example', credentials }, ...PUBLIC_MIRROR } };
const K3S: Spec = { distro: 'k3s', kubernetes: '1.34', nodes: buildNodeSpecs('a', 'w1') };
const CONFIG = '/etc/rancher/k3s/config.yaml';

const findFiles = ({ hosts }: ScriptedCluster, pattern: RegExp) =>
  hosts.flatMap(({ files }) => [...files].flatMap(([path, text]) => (pattern.test(`${path} ${text}`) ? path : [])));
const PROXY_TRACES = /proxy\.(example|env)|kubeusher-proxy|marked-password/;
const PRIVATE_MIRROR_TRACES = new RegExp(`closed\\.example|docker\\.io|${btoa(LOGIN)}`);
const removeFromSpec = (lab: ScriptedCluster, ...keys: string[]) =>
  lab.change((spec) => Object.assign(spec, Object.fromEntries(keys.map((key) => [key, undefined]))));

/** Returns the errors of an apply, and its findings about edited files that it has kept a copy of. */
const applyAndListProblems = async (lab: ScriptedCluster) =>
  (await lab.apply()).findings.filter(({ id, severity }) => severity === 'error' || id === 'edited-file-kept');

/** Makes the nodes look as release 0.1.0 left them, without checksums of the written files. */
function dropChecksums({ hosts }: ScriptedCluster) {
  for (const { files } of hosts) files.delete(`${NODE_DIR}/written.sha256`);
}

beforeEach(() => void vi.stubEnv('LOGIN', LOGIN));
afterEach(() => vi.unstubAllEnvs());

describe.for<Spec>([K3S, { ...K3S, distro: 'rke2' }, { ...K3S, ...KUBEADM_SPEC }])('on $distro', (base) => {
  test('a removed proxy leaves no file or backup, and its services restart', async () => {
    const lab = await startCluster({ ...base, ...PROXY });
    lab.change(({ proxy }) => Object.assign(proxy ?? {}, { noProxy: ['.example.org'] }));
    await lab.apply();
    expect(findFiles(lab, PROXY_TRACES)).not.toEqual([]);
    removeFromSpec(lab, 'proxy');
    lab.host('w1').changes.length = 0;
    expect([await applyAndListProblems(lab), findFiles(lab, PROXY_TRACES)]).toEqual([[], []]);
    expect(lab.host('w1').changes.join('\n')).toMatch(/daemon-reload[\s\S]*restart .*(agent|kubelet)/);
    lab.api.history.length = 0;
    expect([(await lab.apply()).errors, lab.api.history]).toEqual([[], []]);
  });

  test('a removed mirror leaves no file or backup, and a file that it had replaced is restored', async () => {
    const lab = prepareCluster({ ...base, ...MIRRORS });
    const path =
      base.distro === 'kubeadm'
        ? '/etc/containerd/certs.d/quay.io/hosts.toml'
        : `/etc/rancher/${base.distro}/registries.yaml`;
    lab.host('a').files.set(path, '# mine\n');
    await lab.apply();
    lab.change((spec) => Object.assign(spec, { mirrors: PUBLIC_MIRROR }));
    expect([(await lab.apply()).errors, findFiles(lab, PRIVATE_MIRROR_TRACES)]).toEqual([[], []]);
    removeFromSpec(lab, 'mirrors');
    expect([(await lab.apply()).errors, findFiles(lab, /open\.example/)]).toEqual([[], []]);
    expect(lab.host('a').files.get(path)).toBe('# mine\n');
  });
});

describe('a proxy that is removed from the spec', () => {
  test('restarts no control plane while another is down', async () => {
    const ha = { api: { endpoint: '192.0.2.100' }, nodes: buildNodeSpecs('a', 'b', 'c'), timeouts: { step: '1s' } };
    const lab = await startCluster({ ...K3S, ...ha, ...PROXY });
    removeFromSpec(lab, 'proxy');
    lab.api.notReadyNodes.add('c');
    expect([(await lab.apply()).errors[0].message, listOutages(lab)]).toEqual([expect.stringContaining('spare a'), []]);
    lab.api.notReadyNodes.clear();
    expect([(await lab.apply()).errors, listOutages(lab)]).toEqual([[], ['restart a', 'restart b', 'restart c']]);
  });

  test('is not mistaken for an edited file on a node without checksums', async () => {
    const lab = await startCluster({ ...K3S, ...PROXY });
    dropChecksums(lab);
    removeFromSpec(lab, 'proxy');
    expect([await applyAndListProblems(lab), findFiles(lab, PROXY_TRACES)]).toEqual([[], []]);
  });

  test('is removed from the node before an install that it had made fail', async () => {
    const lab = prepareCluster({ ...K3S, ...PROXY });
    const { files } = lab.host('a');
    lab.host('a').when(/install-k3s/, () => (files.has('/etc/kubeusher/proxy.env') ? { exitCode: 7 } : undefined));
    expect((await lab.apply()).exitCode).toBe(1);
    removeFromSpec(lab, 'proxy');
    expect((await lab.apply()).errors).toEqual([]);
  });

  test("has its edited file copied to the folder's private directory, with a finding", async () => {
    const lab = await startCluster({ ...K3S, ...PROXY });
    lab.host('a').files.set('/etc/kubeusher/proxy.env', 'HTTPS_PROXY=http://kim:marked-password@by-hand\n');
    removeFromSpec(lab, 'proxy');
    const findings = await applyAndListProblems(lab);
    expect([findings, findFiles(lab, PROXY_TRACES)]).toMatchObject([[{ id: 'edited-file-kept', host: 'a' }], []]);
    const copy = /A copy is in (\S+\.kubeusher\/local\/\S+)\. /.exec(findings[0].fix)?.[1] ?? '';
    expect(read(copy)).toContain('by-hand');
    expect(Object.values(readAllFiles(lab.folder)).filter((text) => text.includes('marked-password'))).toHaveLength(1);
  });

  test('is removed completely, and k3s restarts afterwards, wherever the run is interrupted', {
    timeout: 600_000,
  }, async () => {
    for (let interruptAt = 1, isInterrupted = true; isInterrupted; interruptAt++) {
      const [lab, controller] = [
        await startCluster({ ...K3S, nodes: buildNodeSpecs('a'), ...PROXY }),
        new AbortController(),
      ];
      let [count, startedWith] = [0, ['not restarted']];
      lab.host('a').when(/^systemctl restart/, () => {
        startedWith = findFiles(lab, PROXY_TRACES);
        return undefined;
      });
      removeFromSpec(lab, 'proxy');
      lab.api.beforeCall = async () => void (++count === interruptAt && controller.abort());
      await lab.apply({ signal: controller.signal }).catch((error) => expect(error).toBeInstanceOf(InterruptedError));
      isInterrupted = controller.signal.aborted;
      lab.api.beforeCall = async () => {};
      expect([interruptAt, await applyAndListProblems(lab), startedWith]).toEqual([interruptAt, [], []]);
    }
  });
});

test('an admission config is removed once the server has restarted without it, unless the config still names it', async () => {
  const path = '/etc/rancher/k3s/admission.yaml';
  const lab = await startCluster({ ...K3S, podSecurity: 'restricted' });
  const config = { 'kube-apiserver-arg': [`admission-control-config-file=${path}`] };
  lab.change((spec) => Object.assign(spec, { podSecurity: 'privileged', config }));
  expect([(await lab.apply()).errors, lab.host('a').files.has(path)]).toEqual([[], true]);
  removeFromSpec(lab, 'config');
  lab.host('a').when(/^systemctl restart/, () => (lab.host('a').files.has(path) ? undefined : { exitCode: 1 }));
  expect([(await lab.apply()).errors, lab.host('a').files.has(path)]).toEqual([[], false]);
});

test('a host fix stays on the host when it is no longer in the plan', async () => {
  const lab = await startCluster({ ...K3S, distro: 'rke2', config: { profile: 'cis' } });
  lab.change((spec) => Object.assign(spec, { skip: ['cis-host-unprepared'] }));
  expect([(await lab.apply()).errors, findFiles(lab, /^\/etc\/sysctl\.d/).length]).toEqual([[], 2]);
});

describe.for([
  ['with checksums', () => {}],
  ['without checksums', dropChecksums],
] as const)('destroy, on nodes %s,', ([, prepareNodes]) => {
  test('keeps a copy of each file that was edited, and of no other, and says where', async () => {
    const lab = await startCluster({ ...K3S, ...PROXY, ...MIRRORS });
    prepareNodes(lab);
    vi.unstubAllEnvs();
    const { files } = lab.host('w1');
    files.set(CONFIG, `${files.get(CONFIG)}debug: true\n`);
    const { errors, printed } = await lab.clone().apply({ command: 'destroy' });
    const copies = findFiles(lab, /^\/(etc|var)/);
    expect([errors, copies]).toEqual([[], [expect.stringMatching(/^\/var\/backups\/kubeusher\/.*config\.yaml$/)]]);
    expect([files.get(copies[0]), printed]).toEqual([
      expect.stringContaining('debug'),
      expect.stringContaining(copies[0]),
    ]);
    expect(files.has(RECORD_FILE)).toBe(false);
  });

  test("keeps containerd's edited config, also after apply has rewritten it with the edit", async () => {
    const path = '/etc/containerd/config.toml';
    const lab = prepareCluster({ ...K3S, ...KUBEADM_SPEC });
    for (const host of lab.hosts)
      host.when(/configure-containerd\.sh/, () => void host.files.set(path, `${host.files.get(path) ?? ''}ours\n`));
    await lab.apply();
    prepareNodes(lab);
    lab.host('a').files.set(path, 'by hand\n');
    lab.change((spec) => Object.assign(spec, MIRRORS));
    await lab.apply();
    const { findings } = await lab.apply({ command: 'destroy' });
    expect(findings.map(({ host }) => host)).toEqual(prepareNodes === dropChecksums ? ['a', 'w1'] : ['a']);
    expect(findFiles(lab, /^\/var\/backups.* by hand/)).toHaveLength(1);
  });
});

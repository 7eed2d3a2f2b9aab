import { describe, expect, test } from 'vitest';
import { kubeadm } from '../../src/distros/kubeadm/index.ts';
import { formatAction } from '../../src/plan/render/describe.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, type TestSpec } from '../support/plans.ts';
import { APT, SELINUX_ON, useFreshHost } from './on-host.ts';

const NODES: TestSpec['nodes'] = ['a', 'b', 'c', 'w'].map((name, index) => ({
  name,
  role: name === 'w' ? 'worker' : 'control-plane',
  address: `192.0.2.${11 + index}`,
}));
const plan = (answers: Partial<TestSpec> = {}, artifactFiles?: string[]) =>
  buildValidPlan({ distro: 'kubeadm', kubernetes: 'v1.34.3', nodes: NODES, ...answers }, undefined, { artifactFiles });

describe('the plan', () => {
  test('fills each placeholder of a join with its own value, and names none in a command', () => {
    const result = plan();
    const printed = {
      token: `kubeadm join a:6443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash sha256:${'a'.repeat(64)} \n`,
      init: `[upload-certs] Using certificate key:\n${'b'.repeat(64)}\n`,
    };
    const filled = (node: string) => {
      const step = result.steps.find((step) => step.id === 'start' && step.node === node);
      const install = step?.actions.find((action) => action.kind === 'install') ?? expect.fail('nothing is installed');
      expect([install.mode, step?.cleanUp?.[0]?.argv]).toEqual([0o600, ['rm', '-f', install.to]]);
      return Object.entries(install.secrets ?? {}).reduce((text, [placeholder, secret]) => {
        if (secret.from !== 'node' || secret.node !== 'a') expect.fail('it is not from the first node');
        const output = printed[secret.command.argv[1] as keyof typeof printed];
        return text.replaceAll(placeholder, new RegExp(secret.pattern ?? '').exec(output)?.[1] ?? '');
      }, result.text(install.file));
    };
    expect(filled('b')).toMatch(/token: "?abcdef\.0123456789abcdef[\s\S]*sha256:a{64}[\s\S]*certificateKey: "b{64}"/);
    expect(filled('w')).not.toMatch(/0{16}|certificateKey/);
  });

  test("a worker that is added leaves the first node's certificate as it is", () => {
    const first = { name: 'a', role: 'control-plane', host: 'a.example.com' } as const;
    const names = (...more: NonNullable<TestSpec['nodes']>) =>
      plan({ nodes: [first, ...more] }).yaml('nodes/a/kubeadm.yaml', 'ClusterConfiguration').apiServer.certSANs;
    expect([names(), names({ name: 'w', role: 'worker' })]).toEqual([['a.example.com'], ['a.example.com']]);
  });

  test('a second control plane changes what is fixed, unless there was an endpoint', () => {
    const fixed = (count: number, api?: TestSpec['api']) =>
      kubeadm.config.getImmutableSettings?.(plan({ nodes: NODES.slice(0, count), api }).cluster);
    expect(fixed(1)).not.toEqual(fixed(3));
    expect(fixed(1, { endpoint: 'k8s.example.com' })).toEqual(fixed(3, { endpoint: 'k8s.example.com' }));
  });

  test('workers are removed first, and the first node last', () => {
    expect(kubeadm.lifecycle.planRemoval?.(plan().cluster).steps.map(({ node }) => node)).toEqual(['w', 'c', 'b', 'a']);
  });

  test("the snapshot is taken in the first node's etcd pod, whatever the config calls it, and not of an external etcd", () => {
    const snapshot = (config: TestSpec['config']) =>
      kubeadm.datastore?.planSnapshot(plan({ config }).cluster, 'before');
    const renamed = snapshot({
      InitConfiguration: { nodeRegistration: { name: 'other' } },
      ClusterConfiguration: { etcd: { local: { dataDir: '/data' } } },
    });
    const lines = renamed?.actions.flatMap(formatAction);
    expect(lines?.[0]).toMatch(/exec etcd-other -- etcdctl .* snapshot save \/data\/before.db$/);
    expect(lines?.at(-1)).toBe('sudo mv /data/before.db /var/lib/kubeusher/snapshots/before.db');
    expect(
      snapshot({ ClusterConfiguration: { etcd: { external: { endpoints: ['https://etcd:2379'] } } } }),
    ).toBeUndefined();
  });
});

describe('on a host', () => {
  const freshHost = useFreshHost();
  const KEY = 'while [ "$1" != --output ]; do shift; done; echo "$3" >"$2"';

  async function installed() {
    const host = await freshHost(APT);
    await host.fake('curl', KEY);
    const before = await host.state();
    await host.apply(plan(), 'config', 'install', 'containerd');
    return { ...host, before };
  }

  test.each([
    ['ID=debian\nVERSION_CODENAME=trixie', APT, 'v1.34.3', 'containerd', /kubeadm=1.34.3-\* kubelet=1.34.3-\*/],
    ['ID=ubuntu\nVERSION_CODENAME=noble', APT, 'v1.36.1', 'containerd.io', /kubeadm=1.36.1-\*/],
    [
      'ID=rocky\nVERSION_ID=9.4',
      ['rpm', 'dnf'],
      'v1.34.3',
      'containerd.io',
      /disable_excludes=kubeusher-kubernetes kubeadm-1.34.3 /,
    ],
    [
      'ID=amzn\nVERSION_ID=2',
      ['rpm', 'yum'],
      'v1.34.3',
      'containerd',
      /--disableexcludes=kubeusher-kubernetes kubeadm-1.34.3 /,
    ],
    ['ID=sles\nVERSION_ID=15.6', ['rpm', 'zypper'], 'v1.34.3', 'containerd', /addlock kubeadm kubelet kubectl/],
  ])('the packages are installed and removed on %j', async (osRelease, managers, kubernetes, runtime, call) => {
    const host = await freshHost(managers, { osRelease });
    await host.fake('curl', KEY);
    await host.run(SELINUX_ON);
    await host.roundTrip(plan({ kubernetes }), ['install', 'containerd'], async () => {
      const policy = managers === APT ? [] : ['container-selinux'];
      expect((await host.run('ls /srv/packages')).trim().split('\n')).toEqual([
        ...policy,
        runtime,
        'kubeadm',
        'kubectl',
        'kubelet',
      ]);
      expect((await host.called(/./)).join('\n')).toMatch(call);
      expect(
        await host.run('cat /etc/apt/sources.list.d/kubeusher-* /etc/*/kubeusher-* /etc/zypp/repos.d/* || true'),
      ).toContain(`https://pkgs.k8s.io/core:/stable:/${kubernetes.slice(0, 5)}/`);
      expect(await host.run('cat /etc/containerd/config.toml')).toContain('enable_selinux = true');
    });
  });

  test.each([
    [
      `disabled_plugins = ["cri"]\nimports = ["/etc/containerd/config.toml"]\nroot = "/data"\nversion = 2\n[plugins]\n  [plugins."io.containerd.grpc.v1.cri"]\n    sandbox_image = "pause:3.6"\n    [plugins."io.containerd.grpc.v1.cri".cni]\n      bin_dir = "/usr/lib/cni"\n    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n      SystemdCgroup = false\n`,
      {
        'io.containerd.grpc.v1.cri': {
          sandbox_image: 'registry.k8s.io/pause:3.10.1',
          cni: { bin_dir: '/opt/cni/bin' },
          registry: { config_path: '/etc/containerd/certs.d' },
          containerd: {
            runtimes: { runc: { runtime_type: 'io.containerd.runc.v2', options: { SystemdCgroup: true } } },
          },
        },
      },
    ],
    [
      `version = 3\nroot = '/data'\ndisabled_plugins = ['io.containerd.grpc.v1.cri']\nimports = []\n[plugins]\n  [plugins.'io.containerd.cri.v1.runtime'.cni]\n    bin_dir = ''\n    bin_dirs = ['/usr/lib/cni']\n  [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]\n    [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]\n      BinaryName = 'crun'\n`,
      {
        'io.containerd.cri.v1.images': {
          pinned_images: { sandbox: 'registry.k8s.io/pause:3.10.1' },
          registry: { config_path: '/etc/containerd/certs.d' },
        },
        'io.containerd.cri.v1.runtime': {
          cni: { bin_dir: '', bin_dirs: ['/opt/cni/bin'] },
          containerd: { runtimes: { runc: { options: { BinaryName: 'crun', SystemdCgroup: true } } } },
        },
      },
    ],
  ])("Docker's containerd keeps its package and settings, and runs on afterwards: %#", async (config, plugins) => {
    const host = await freshHost(APT);
    await host.fake('curl', KEY);
    await host.write('/etc/containerd/config.toml', config);
    await host.run('apt-get install containerd.io && systemctl enable --now containerd');
    const supplied = plan({
      mirrors: { 'docker.io': { url: 'https://mirror.example.com' } },
      proxy: { url: 'http://proxy.example.com:3128' },
    });
    await host.roundTrip(supplied, ['install', 'containerd'], async () => {
      const asJson = 'import json, sys, tomllib; print(json.dumps(tomllib.load(sys.stdin.buffer)))';
      const parsed = JSON.parse(await host.run(`python3 -c '${asJson}' </etc/containerd/config.toml`));
      expect(parsed).toMatchObject({ root: '/data', disabled_plugins: [], imports: [], plugins });
      await host.run(
        'ls /etc/containerd/certs.d/docker.io/hosts.toml /etc/systemd/system/kubelet.service.d/* /etc/systemd/system/containerd.service.d/*',
      );
    });
    expect(await host.run('systemctl is-active containerd')).toBe('active\n');
  });

  test("apt's repository is kept when the step runs again, and not added beside the user's own", async () => {
    const host = await installed();
    const lists = () => host.run('grep -rl pkgs.k8s.io /etc/apt/sources.list.d');
    await host.apply(plan({ kubernetes: 'v1.34.4' }), 'install');
    expect(await lists()).toBe('/etc/apt/sources.list.d/kubeusher-kubernetes.list\n');
    await host.write('/etc/apt/sources.list.d/mine.sources', 'URIs: https://pkgs.k8s.io/core:/stable:/v1.34/deb/\n');
    await host.apply(plan({ kubernetes: 'v1.34.5' }), 'install');
    expect(await lists()).toBe('/etc/apt/sources.list.d/mine.sources\n');
  });

  test('everything comes from the artifacts, with no package manager and no download', async () => {
    const host = await freshHost(APT);
    const files = [
      'cni-plugins-v1.tgz',
      'containerd-2.tar.gz',
      'images/a.tar',
      'images/b.tar.gz',
      'kubeadm',
      'kubectl',
      'kubelet',
      'runc',
    ];
    await host.run(`mkdir -p /lab/downloads/amd64/images /tmp/bin && cd /lab/downloads/amd64
      for path in kubeadm kubelet kubectl runc /tmp/bin/containerd /tmp/bin/ctr /tmp/loopback; do
        sed s/@VERSION@/v1.34.3/ /lab/own/node-programs >$path && chmod 755 $path; done
      tar -czf containerd-2.tar.gz -C /tmp bin && tar -czf cni-plugins-v1.tgz -C /tmp loopback
      echo a >images/a.tar && echo b | gzip >images/b.tar.gz`);
    // These units run the real binaries, which the fakes cannot replace.
    await host.fake(
      'systemctl',
      'case $* in *restart* | stop*) ;; "is-active containerd") echo active ;; *) exec /usr/bin/systemctl "$@" ;; esac',
    );
    const result = plan(
      { artifacts: 'downloads' },
      files.map((name) => `amd64/${name}`),
    );
    await host.roundTrip(result, ['install', 'containerd', 'images'], async () => {
      expect(await host.called(/^ctr/)).toEqual([
        'ctr --namespace k8s.io images import /var/lib/kubeusher/uploads/images/a.tar',
        'ctr --namespace k8s.io images import -',
      ]);
      expect(await host.run('systemctl cat kubelet')).toMatch(
        /^ExecStart=\/usr\/bin\/kubelet --bootstrap\S+ --kubeconfig\S+ --config\S+ \$KUBELET_KUBEADM_ARGS/m,
      );
      await host.run('echo newer >/lab/downloads/amd64/images/a.tar');
      expect(await host.apply(result, 'install', 'images')).toEqual(['images']);
    });
    expect(await host.called(/^(curl|apt-get)/)).toEqual([]);
  });

  test.each([
    ['a', 'early', ['init', 'reset', 'init']],
    ['a', 'late', ['init', 'init phase addon coredns', 'init phase addon kube-proxy']],
    ['w', 'early', ['join', 'reset', 'join']],
    ['b', 'late', ['join', 'join']],
  ])('a start of %s that is interrupted %s resumes with %j', async (node, point, calls) => {
    const host = await installed();
    await host.run(`echo ${point} >/lab/cut; mkdir -p /etc/kubernetes/pki; echo mine >/etc/kubernetes/pki/ca.key`);
    const start = () => host.runSteps(plan(), host.stepsOf(plan(), ['start'], node));
    await expect(start()).rejects.toThrow('Terminated');
    expect([await start(), await start()]).toEqual([['start'], []]);
    const verbs = (await host.called(/^kubeadm (init|join|reset)/)).map((call) => call.replace(/^kubeadm | --.*/g, ''));
    expect(verbs).toEqual(calls);
    expect(await host.run('cat /etc/kubernetes/pki/ca.key; ls /etc/kubeusher')).toBe(
      'mine\nadmission.yaml\nkubeadm.yaml\n',
    );
  });

  test('a member that has lost its kubelet.conf is not reset, however often it is tried', async () => {
    const host = await installed();
    await host.apply(plan(), 'start');
    await host.run('rm /etc/kubernetes/kubelet.conf');
    for (const _ of [1, 2]) await expect(host.apply(plan(), 'start')).rejects.toThrow('It is not reset');
    expect(await host.called(/^kubeadm reset/)).toEqual([]);
  });

  test('an upgrade moves kubeadm, the node and the kubelet in turn, and removal then leaves no trace', async () => {
    const host = await installed();
    await host.apply(plan(), 'start');
    const newer = plan({ kubernetes: 'v1.35.2' });
    const steps = kubeadm.lifecycle.upgrade?.planNodeSteps?.(newer.cluster, newer.cluster.nodes[0]) ?? [];
    await host.runSteps(newer, steps);
    expect(
      (await host.called(/install.*1\.35|^kubeadm upgrade|restart kubelet/)).map((call) =>
        call.replace(/.*downgrades /, ''),
      ),
    ).toEqual([
      'kubeadm=1.35.2-*',
      'kubeadm upgrade apply v1.35.2 --yes',
      'kubelet=1.35.2-* kubectl=1.35.2-*',
      'systemctl restart kubelet',
    ]);
    expect([await host.runSteps(newer, steps), await host.apply(newer, 'install', 'containerd', 'start')]).toEqual([
      [],
      [],
    ]);

    const removal = kubeadm.lifecycle.planRemoval?.(newer.cluster).steps.slice(-1) ?? [];
    expect([await host.runSteps(newer, removal), await host.runSteps(newer, removal)]).toEqual([['uninstall'], []]);
    await host.undo();
    expect(await host.state()).toBe(host.before);
  });

  test("the control plane's directories are labelled permanently, and the user's own rule stays", async () => {
    const host = await freshHost();
    const result = buildValidPlan({ distro: 'kubeadm' }, buildHostFacts('rocky-9'));
    expect(await host.apply(result, 'selinux-labels')).toEqual([]);
    await host.run(SELINUX_ON);
    await host.write('/etc/kubeusher/admission.yaml', '');
    await host.fake(
      'semanage',
      '[ "$2" != --list ] || echo "/var/lib/etcd(/.*)?  all files  system_u:object_r:container_file_t:s0"',
    );
    await host.fake('chcon', 'echo "$4" >>/lab/labelled');
    await host.fake('restorecon', 'sed -i "\\|$2|d" /lab/labelled');
    await host.fake('stat', 'grep -qsx "$3" /lab/labelled && echo system_u:object_r:container_file_t:s0');
    await host.roundTrip(result, ['selinux-labels'], async () =>
      expect(await host.run('cat /lab/labelled')).toBe(
        '/etc/kubernetes\n/var/lib/etcd\n/etc/kubeusher/admission.yaml\n',
      ),
    );
    expect(await host.run('cat /lab/labelled')).toBe('');
    expect(await host.called(/semanage fcontext --(add|delete)/)).toEqual([
      'semanage fcontext --add --type container_file_t /etc/kubernetes(/.*)?',
      'semanage fcontext --add --type container_file_t /etc/kubeusher/admission.yaml(/.*)?',
      'semanage fcontext --delete /etc/kubeusher/admission.yaml(/.*)?',
      'semanage fcontext --delete /etc/kubernetes(/.*)?',
    ]);
  });
});

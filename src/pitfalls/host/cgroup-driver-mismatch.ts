import { isMap } from '../../model/spec.ts';
import { advice, byDistro, restartService } from '../helpers/advice.ts';
import type { FixContext, Forecast, Pitfall } from '../pitfall.ts';

/** From here on the kubelet takes the runtime's driver, but only from a runtime that tells it: containerd 2 does. */
const FIRST_TO_ASK = 31;

const ON_DOCKER = [
  'For Docker, add "exec-opts": ["native.cgroupdriver=systemd"] to /etc/docker/daemon.json, then:',
  "$ sudo systemctl restart docker && docker info --format '{{.CgroupDriver}}'",
];
const ON_CONTAINERD = [
  "For containerd, set SystemdCgroup = true in runc's options in /etc/containerd/config.toml, then:",
  '$ sudo systemctl restart containerd',
];
const ON_CRI_O = ['For CRI-O, set cgroup_manager = "systemd" under /etc/crio, then:', '$ sudo systemctl restart crio'];

function fix(scene: FixContext): string {
  const runtime = { docker: ON_DOCKER, 'cri-o': ON_CRI_O, cgroupsPath: ON_CONTAINERD }[scene.captured.runtime ?? ''];
  return advice(
    'Give both the driver systemd, which is the right one on a host that runs systemd.',
    scene.distro !== 'kind' && (runtime ?? [ON_CONTAINERD, ON_DOCKER]),
    byDistro(scene, {
      kubeadm: [
        'Set cgroupDriver: systemd in /var/lib/kubelet/config.yaml, drop any --cgroup-driver flag, then:',
        '$ sudo systemctl restart kubelet',
      ],
      rancher: (service) => [
        `Add cgroup-driver=systemd to kubelet-arg in ${service.configFile}.`,
        restartService(service),
      ],
      kind: 'Use a node image from the notes of your kind release, and patch neither driver.',
      rke: ['Set cgroup-driver: systemd under services.kubelet.extra_args in cluster.yml, then:', '$ rke up'],
    }),
  );
}

export const cgroupDriverMismatch: Pitfall = {
  id: 'cgroup-driver-mismatch',
  title: 'The kubelet and the container runtime use different cgroup drivers',
  sources: [
    'https://github.com/kubernetes/kubeadm/issues/2066',
    'https://github.com/kubernetes/kubernetes/issues/43805',
    'https://github.com/containerd/containerd/issues/7276',
    'https://github.com/kubernetes/kubernetes/issues/110177',
  ],
  prevention:
    'With kubeadm, the kubelet and containerd are both set to systemd. The other distributions set both by themselves.',
  distros: ['kubeadm'],
  predict({ config, release }): Forecast[] {
    const { KubeletConfiguration: kubelet } = config;
    if (!isMap(kubelet) || kubelet.cgroupDriver !== 'cgroupfs') return [];
    const mayAsk = release.minor >= FIRST_TO_ASK;
    return [
      {
        outlook: mayAsk ? 'risk' : 'impossible',
        isBeyondAnswers: true,
        message: `config gives the kubelet the cgroup driver cgroupfs, and containerd is set to systemd, so no pod starts${mayAsk ? ' before containerd 2' : ''}.`,
        fix: 'Remove cgroupDriver from config.',
      },
    ];
  },
  signs: {
    patterns: [
      { pattern: /is different from (?<runtime>docker) cgroup driver/, telling: 'certain' },
      /misconfiguration: ?"?kubelet cgroup driver/,
      { pattern: /expected (?<runtime>cgroupsPath) to be of format .{0,3}slice:prefix:name/, telling: 'certain' },
      { pattern: /(?<runtime>cri-o) configured with (systemd|cgroupfs) cgroup manager, but/, telling: 'certain' },
      /cgroup-parent for systemd cgroup should be a valid slice/,
      /invalid slice name: \/?kubepods/,
      // cgroupfs has made a folder of the name that was meant for systemd.
      /\/kubepods-[\w-]{1,70}\.slice:cri-containerd:/,
      // The second is runc's option: containerd 1 also prints an unused setting of that name, which is always false.
      {
        pattern: /SystemdCgroup = false|SystemdCgroup:false\]/,
        with: /cgroupDriver"?: ?"?systemd/i,
        // A package starts containerd with its defaults, before anybody has set it up.
        until: /SystemdCgroup = true|SystemdCgroup:true\]/,
      },
      {
        pattern: /detected "cgroupfs" as the Docker cgroup driver/,
        with: /kubelet isn't running or healthy/,
        telling: 'weak',
      },
      {
        pattern: /Pod sandbox changed, it will be killed and re-created/,
        with: /Stopping container (etcd|kube-(apiserver|controller-manager|scheduler|proxy))/,
        within: 8,
        repeats: 2,
        telling: 'weak',
      },
    ],
    cause: 'The kubelet and the container runtime use different cgroup drivers.',
    why: 'The drivers systemd and cgroupfs name cgroups differently. With Docker the kubelet exits; with other runtimes pods fail to start, or are stopped again and again.',
    fix,
  },
};

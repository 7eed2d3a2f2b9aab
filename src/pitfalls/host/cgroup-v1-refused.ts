import { FIRST_TO_REFUSE_CGROUP_V1, SYSTEM_VERIFICATION } from '../../distros/kubeadm/preflight.ts';
import { formatMinor } from '../../model/cluster.ts';
import { formatKernelArgsAdvice, formatServiceRestart, joinAdvice, pickByDistro } from '../helpers/advice.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

// The catalog's sources do not say whether later kubelets still have the setting.
const LAST_KNOWN_WITH_SETTING = 37;
const SETTING = { flag: 'fail-cgroupv1', field: 'failCgroupV1', value: false, preflight: SYSTEM_VERIFICATION };
const REBOOT = 'boot with systemd.unified_cgroup_hierarchy=1';

export const cgroupV1Refused: Pitfall = {
  id: 'cgroup-v1-refused',
  title: 'From 1.35 the kubelet refuses a host with cgroup v1',
  sources: [
    'https://github.com/kubernetes/minikube/issues/22315',
    'https://github.com/NVIDIA/OpenShell/pull/360',
    'https://github.com/kubernetes/system-validators/blob/9040bc28d5fabd3fcfe4e9c74e4b294a4dbf5e67/validators/cgroup_validator_linux.go',
  ],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ cgroups }, node) => {
      const { minor } = cluster.release;
      if (cgroups.version !== 1 || minor < FIRST_TO_REFUSE_CGROUP_V1) return undefined;
      const hasSetting = minor <= LAST_KNOWN_WITH_SETTING;
      return {
        kind: hasSetting ? 'prevented' : 'risk',
        message: `This host uses cgroup v1, on which the kubelet of ${formatMinor(minor)} refuses to start.`,
        resolution: `Configured the kubelet to accept this host's cgroup v1, which ${formatMinor(minor)} refuses by default.`,
        fix: `${hasSetting ? '' : 'The kubelet is configured to start anyway, but this release may no longer allow that. '}In the long run, ${REBOOT}.`,
        reasonToAvoidRelease: 'later versions refuse cgroup v1, which the host uses',
        remedy: {
          reason: 'The host uses cgroup v1.',
          changes: () => distro.config.setKubeletOption?.(cluster, node, SETTING) ?? [],
        },
      };
    }),
  logSignature: {
    patterns: [
      { pattern: /configured to not run on a host using cgroup v1/, confidence: 'certain' },
      /cgroup v1 support is unsupported/,
      {
        pattern:
          /SystemVerification\]: cgroups v1 support is deprecated|configuration option 'FailCgroupV1' to 'false'/,
        until: /control-plane has initialized successfully|This node has joined the cluster/,
      },
      {
        pattern: /cgroup v1 is deprecated in Kubernetes/,
        with: /kindest\/node:v1\.(3[5-9]|[4-9]\d)/,
        until: /Set kubectl context to/,
      },
    ],
    cause: 'From 1.35 the kubelet refuses a host with cgroup v1.',
    why: 'The kubelet setting failCgroupV1 is now on by default. RHEL 8, Ubuntu 20.04, Amazon Linux 2 and older WSL boot with cgroup v1.',
    fix: (context) =>
      joinAdvice(
        'Boot the host with cgroup v2.',
        formatKernelArgsAdvice(context, 'systemd.unified_cgroup_hierarchy=1'),
        'Until then, choose Kubernetes 1.34, or let the kubelet start anyway.',
        pickByDistro(context, {
          kubeadm:
            'Set failCgroupV1: false in the KubeletConfiguration, and add --ignore-preflight-errors=SystemVerification.',
          rancher: (service) => [
            `Add fail-cgroupv1=false to kubelet-arg in ${service.configFile}.`,
            formatServiceRestart(context, service),
          ],
          kind: 'Set failCgroupV1: false in a patch of the KubeletConfiguration. On WSL, kernelCommandLine = cgroup_no_v1=all in .wslconfig gives cgroup v2.',
        }),
      ),
  },
};

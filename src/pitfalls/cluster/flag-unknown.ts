import { advice, findService } from '../helpers/advice.ts';
import { restartKubelet } from '../helpers/node-commands.ts';
import { predictRefusedSettings } from '../helpers/refused-settings.ts';
import type { FixContext, Pitfall } from '../pitfall.ts';

function where(scene: FixContext): string {
  const service = findService(scene);
  if (service) return `${service.configFolder} /etc/systemd/system`;
  return '/var/lib/kubelet/kubeadm-flags.env /etc/default/kubelet /etc/sysconfig/kubelet /etc/systemd/system /etc/kubernetes/manifests';
}

export const flagUnknown: Pitfall = {
  id: 'flag-unknown',
  title: 'A component is given a flag that its release no longer has',
  sources: ['https://github.com/kubernetes/kubeadm/issues/3281', 'https://github.com/kubernetes/website/issues/33640'],
  prevention: 'kubeusher upgrade drops removed flags from config files, and renames renamed ones.',
  predict: (cluster) => predictRefusedSettings(cluster, /^(flag-(removed|renamed)|runtime-config-removed)$/),
  signs: {
    patterns: [
      /failed to parse kubelet flag: unknown flag: --(?<flag>[\w-]{1,80})/,
      /(k3s|rke2)\[\d{1,8}\]: Error: unknown flag: --(?<flag>[\w-]{1,80})/,
      {
        pattern: /Error: unknown flag: --(?<flag>[\w-]{1,80})/,
        with: /kube-(apiserver|controller-manager|scheduler|proxy)/,
        within: 3,
      },
      // All that a control-plane pod logs, and what kubectl or helm say of a typing mistake.
      { pattern: /Error: unknown flag: --(?<flag>[\w-]{1,80})/, telling: 'weak', unless: /--help/, within: 2 },
    ],
    cause: 'A program exits on a flag that it does not know.',
    why: 'Kubernetes removes flags some releases after they are deprecated, and an upgrade leaves them in the files.',
    fix: (scene) =>
      scene.distro === 'kind' || scene.distro === 'rke'
        ? "Take it out of the cluster's config. This shows what else a release refuses:\n$ kubeusher upgrade FILE --to VERSION"
        : advice(
            'Find it and take it out:',
            `$ sudo grep -rsn -e ${scene.captured.flag ?? 'FLAG'} ${where(scene)}`,
            restartKubelet(scene),
          ),
  },
};

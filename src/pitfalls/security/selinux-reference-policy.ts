import template from '../../../templates/extend-reference-policy.sh?raw';
import { buildHostScript, buildInstalledScriptChanges } from '../../distros/common/host-script.ts';
import { getEtcdDataFolder } from '../../distros/kubeadm/paths.ts';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { joinAdvice } from '../helpers/advice.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const title = 'Add the SELinux rules that containerd and the kubelet need';

function buildPolicyChanges(cluster: Cluster, node: Node): Change[] {
  const script = buildHostScript(cluster, node, 'extend-reference-policy', template, {
    etcdData: getEtcdDataFolder(cluster),
  });
  // This runs after the install step, which records whether the kubelet's directory existed before.
  return buildInstalledScriptChanges(node, script, { id: 'selinux-rules', title, phase: 'install' });
}

export const selinuxReferencePolicy: Pitfall = {
  id: 'selinux-reference-policy',
  title: "Debian's SELinux policy confines containerd and the kubelet so tightly that no pod starts",
  sources: ['https://github.com/SELinuxProject/refpolicy/blob/main/policy/modules/services/kubernetes.te'],
  distros: ['kubeadm'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, (facts, node) => {
      if (facts.os.family !== 'debian' || !mayHaveSelinux(facts)) return undefined;
      return {
        kind: 'prevented',
        message:
          "Under Debian's SELinux policy, containerd cannot mount a pod's volumes, and the kubelet cannot write its state.",
        resolution:
          "Added a step that extends Debian's SELinux policy, so that containerd can mount volumes and the kubelet can write its state.",
        fix: 'The step loads a small policy module. SELinux stays on, and containers stay confined.',
        remedy: { reason: title, changes: () => buildPolicyChanges(cluster, node) },
      };
    }),
  logSignature: {
    patterns: [
      { pattern: /avc: denied \{ mounton \}/, with: /scontext=\S{1,40}:dockerd_t:/, within: 0 },
      { pattern: /:dockerd_t:\S{1,40} tcontext=\S{1,40}:kubernetes_tmpfs_t:/ },
      { pattern: /:kubelet_t:\S{1,40} tcontext=\S{1,40}:var_lib_t:/ },
    ],
    cause: 'The SELinux reference policy denies containerd or the kubelet an access that pods need.',
    why: "Unlike Fedora's policy, that of Debian and Ubuntu confines containerd and the kubelet. containerd may neither mount most host paths nor label a pod's token, and kubeadm gives the kubelet's directory the wrong label.",
    fix: joinAdvice(
      'On every node, correct the label and allow the mounts. SELinux stays on.',
      '$ sudo restorecon -R /var/lib/kubelet',
      '$ sudo setsebool -P container_mounton_non_security on',
      "The pods' tokens also need a policy module. Run this on the node to generate nodes/*/extend-reference-policy.sh, which adds the module:",
      '$ kubeusher generate --distro kubeadm -o selinux-rules',
    ),
  },
};

import template from '../../../templates/extend-reference-policy.sh?raw';
import { hostScript, placedScriptChanges } from '../../distros/common/host-script.ts';
import { etcdData } from '../../distros/kubeadm/places.ts';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { advice } from '../helpers/advice.ts';
import { onKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const title = 'Add the SELinux rules that containerd and the kubelet need';

function extend(cluster: Cluster, node: Node): Change[] {
  const script = hostScript(cluster, node, 'extend-reference-policy', template, { etcdData: etcdData(cluster) });
  // After the install, which notes whether the kubelet's folder was there before.
  return placedScriptChanges(node, script, { id: 'selinux-rules', title, phase: 'install' });
}

export const selinuxReferencePolicy: Pitfall = {
  id: 'selinux-reference-policy',
  title: "Debian's SELinux policy confines containerd and the kubelet so tightly that no pod starts",
  sources: ['https://github.com/SELinuxProject/refpolicy/blob/main/policy/modules/services/kubernetes.te'],
  distros: ['kubeadm'],
  predict: (cluster, distro) =>
    onKnownMachines(cluster, distro, (facts, node) => {
      if (facts.os.family !== 'debian' || !mayHaveSelinux(facts)) return undefined;
      return {
        outlook: 'prevented',
        message:
          "Under Debian's SELinux policy, containerd cannot mount a pod's volumes, nor the kubelet write its state.",
        fix: 'A step adds a small policy module for the two. SELinux stays on, and containers stay confined.',
        remedy: { reason: title, changes: () => extend(cluster, node) },
      };
    }),
  signs: {
    patterns: [
      { pattern: /avc: denied \{ mounton \}/, with: /scontext=\S{1,40}:dockerd_t:/, within: 0 },
      { pattern: /:dockerd_t:\S{1,40} tcontext=\S{1,40}:kubernetes_tmpfs_t:/ },
      { pattern: /:kubelet_t:\S{1,40} tcontext=\S{1,40}:var_lib_t:/ },
    ],
    cause: 'The SELinux reference policy denies containerd or the kubelet what a pod needs.',
    why: "Unlike Fedora's, the policy of Debian and Ubuntu confines both. It lets containerd neither mount most host paths nor label a pod's token, and kubeadm gives the kubelet's folder the wrong label.",
    fix: advice(
      'On every node, mend the label and allow the mounts. SELinux stays on.',
      '$ sudo restorecon -R /var/lib/kubelet',
      '$ sudo setsebool -P container_mounton_non_security on',
      "The pods' tokens need a policy module. Run on the node, this writes a script that adds it, nodes/*/extend-reference-policy.sh:",
      '$ kubeusher generate --distro kubeadm -o selinux-rules',
    ),
  },
};

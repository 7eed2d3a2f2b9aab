import type { Distro } from '../../distros/distro.ts';
import { getRancherSetting, locateConfigKey } from '../../distros/rancher/config.ts';
import { lookUpSelinux, willHavePolicy } from '../../distros/rke2/selinux.ts';
import { set } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { predictOnEachMachine } from '../helpers/hosts.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictWithoutPolicy(cluster: Cluster, node: Node): Prediction | undefined {
  const message = 'RKE2 can confine its containers only where its SELinux policy is loaded, and no step loads it.';
  if (getRancherSetting(cluster, node, 'selinux') === true)
    return {
      kind: 'risk',
      message,
      fix: 'Load the policy first. With selinux: true in config, etcd does not start without it.',
    };
  if (getRancherSetting(cluster, node, 'selinux') !== undefined) return undefined;
  const lookup = lookUpSelinux(cluster, node);
  if (lookup === undefined)
    return {
      kind: 'risk',
      message,
      fix: 'The generated config leaves out selinux: true, which would keep etcd from starting.',
    };
  return {
    kind: 'risk',
    message,
    fix: 'apply sets selinux: true only on hosts where the policy is loaded. RKE2 reads the setting when it starts.',
    remedy: {
      reason: "true if RKE2's policy is loaded, and otherwise false.",
      changes: () => [set(locateConfigKey(node, 'selinux'), lookup.placeholder)],
    },
  };
}

function predictOnNode(cluster: Cluster, distro: Distro, node: Node): Prediction | undefined {
  if (distro.id === 'rke2' && !willHavePolicy(cluster, node)) return predictWithoutPolicy(cluster, node);
  const changes = distro.security.enableSelinux?.(node);
  return (
    changes && {
      kind: 'prevented',
      message: `On an SELinux host, ${distro.label} does not confine its containers by default.`,
      resolution: `Set selinux: true in ${distro.label}'s config, so that SELinux confines its containers.`,
      fix: 'To leave the containers unconfined, add selinux-unused to skip.',
      remedy: { reason: 'Without this, SELinux does not confine the containers.', changes: () => changes },
    }
  );
}

export const selinuxUnused: Pitfall = {
  id: 'selinux-unused',
  title: 'k3s and RKE2 leave their containers unlabelled unless they are configured to use SELinux',
  predict: (cluster, distro) =>
    predictOnEachMachine(cluster, distro, (facts, node) =>
      mayHaveSelinux(facts) ? predictOnNode(cluster, distro, node) : undefined,
    ),
};

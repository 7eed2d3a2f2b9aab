import { parse, stringify } from 'yaml';
import type { Spec } from '../../src/model/spec.ts';
import { parseYamlDocuments } from './plans.ts';
import { buildNodeSpecs, KUBEADM_SPEC, prepareCluster } from './running-cluster.ts';

export const ON_CGROUP_V1 = (): [string, object] => ['debian-13', { cgroups: { version: 1 } }];

/** Creates an upgradable kubeadm cluster on in-memory hosts, with the ConfigMaps that `kubeadm init` makes. */
export async function startKubeadm(settings: Partial<Spec>, getFacts?: Parameters<typeof prepareCluster>[1]) {
  const lab = prepareCluster({ ...KUBEADM_SPEC, nodes: buildNodeSpecs('a', 'w1'), ...settings }, getFacts);
  const stored = { cluster: {}, kubelet: {} } as Record<'cluster' | 'kubelet', ReturnType<typeof parse>>;
  let kubeletName = 'kubelet-config';
  for (const host of lab.hosts) {
    const name = host.name.replace(/.*@/, '');
    const versions: Record<string, string> = {};
    const recordChange = (line: string) => lab.api.history.push(`${host.name}: ${line}`) && {};
    host.when(/^sh \S+install-kubeadm\.sh v/, ({ argv: [, , release, ...binaries] }) => {
      for (const binary of binaries) versions[binary] = release;
      return undefined;
    });
    host.when(/^(kubeadm version|kubelet --version|kubectl version)/, ({ argv }) => ({
      stdout: versions[argv[0]] ?? '',
    }));
    host.when(/^sh -c kubeadm version/, () => ({ stdout: `${versions.kubeadm} ${versions.kubelet}` }));
    host.when(/^sh \S+start-kubeadm\.sh/, ({ argv }) => {
      host.state.add('started').add('ran start-kubeadm.sh');
      lab.api.join(name, versions.kubelet);
      if (argv[2] === 'join') return recordChange(`join with ${JSON.stringify(stored.kubelet)}`);
      const documents = parseYamlDocuments(host.files.get(argv[3]) ?? '');
      stored.cluster = documents.find(({ kind }) => kind === 'ClusterConfiguration');
      stored.kubelet = documents.find(({ kind }) => kind === 'KubeletConfiguration');
      if (Number(versions.kubeadm.split('.')[1]) < 24) kubeletName += `-${versions.kubeadm.slice(1, 5)}`;
      return {};
    });
    host.when(/^sh \S+upgrade-kubeadm\.sh/, ({ argv }) => void host.files.set(argv[3], ''));
    host.when(/^systemctl restart kubelet/, () => {
      lab.api.join(name, versions.kubelet);
      return {};
    });
    host.when(/^touch /, ({ argv }) => host.files.set(argv[1], '') && {});
    host.when(/^test -e /, ({ argv }) => ({ exitCode: Number(!host.files.has(argv[2])) }));
    host.when(/etcdctl|^install -d/, {});
    host.when(/^mv /, ({ argv }) => host.files.set(argv[2], 'etcd') && {});
    host.when(/ get configmaps /, () => {
      const items = [
        { metadata: { name: 'kubeadm-config' }, data: { ClusterConfiguration: stringify(stored.cluster) } },
        { metadata: { name: kubeletName }, data: { kubelet: stringify(stored.kubelet) } },
      ];
      return { stdout: JSON.stringify({ items }) };
    });
    host.when(/ replace --filename -$/, (_, { input = '' }) => {
      const { metadata, data } = JSON.parse(input);
      if (metadata.name === kubeletName) stored.kubelet = parse(data.kubelet);
      else stored.cluster = parse(data.ClusterConfiguration);
      return recordChange(`replace ${metadata.name}`);
    });
  }
  const { errors } = await lab.apply({ wait: false });
  if (errors.length > 0) throw new Error(JSON.stringify(errors));
  lab.api.history.length = 0;
  return {
    ...lab,
    stored,
    applyWith: (keys: Partial<Spec>) => {
      lab.change((spec) => Object.assign(spec, keys));
      return lab.apply({ wait: false });
    },
    listHistory: (pattern: RegExp) => lab.api.history.flatMap((line) => pattern.exec(line)?.[0] ?? []),
  };
}

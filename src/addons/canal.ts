import { posix } from 'node:path';
import config from '../../templates/canal-config.yaml?raw';
import ipv6Patch from '../../templates/canal-ipv6.yaml?raw';
import kustomization from '../../templates/canal-kustomization.yaml?raw';
import nodeDevice from '../../templates/canal-node-device.yaml?raw';
import { addStep, type Change, textFile } from '../manifests/draft/change.ts';
import { fillTemplate } from '../manifests/draft/template.ts';
import { getArtifactPath } from '../model/artifact.ts';
import type { Cluster } from '../model/cluster.ts';
import { type Step, succeeds } from '../model/step.ts';
import type { Addon, AddonInstallation, ClusterAccess, InstallContext } from './addon.ts';
import { CALICO_FILES, CALICO_INTERFACES, calico } from './calico.ts';
import { FLANNEL_DEVICES, formatFlannelNetworks } from './flannel.ts';
import { buildKubectlApplyStep } from './install/kubectl.ts';
import { followsNodeAddresses } from './install/node-addresses.ts';

const NAMESPACE = 'kube-system';
const FOLDER = 'kustomize/canal';
const KUSTOMIZATION = `${FOLDER}/kustomization.yaml`;
const PATCH = `${FOLDER}/canal-config.yaml`;

/** The artifacts are outside the kustomization's folder. `kubectl kustomize` can read them, but `apply -k` cannot. */
function planApplyFromArtifacts({
  kubectl,
}: ClusterAccess): Pick<Step, 'conditions' | 'inputs' | 'actions' | 'result' | 'installs'> {
  const from = { argv: [...kubectl, 'kustomize', '--load-restrictor', 'LoadRestrictionsNone', FOLDER] };
  const conditions = [succeeds([...kubectl, 'get', 'daemonset/canal', '--namespace', NAMESPACE])];
  const actions = [{ kind: 'pipe', from, to: { argv: [...kubectl, 'apply', '-f', '-'] } }] as const;
  const installs = { kind: 'manifests', source: ['-f', '-'], from } as const;
  return { conditions, inputs: [KUSTOMIZATION, PATCH], actions, result: conditions, installs };
}

function getManifestUrl(version: string): string {
  return `https://raw.githubusercontent.com/projectcalico/calico/${version}/manifests/canal.yaml`;
}

function install(cluster: Cluster, { access, exposure, version, phase }: InstallContext): AddonInstallation {
  const from = getManifestUrl(version);
  const artifact = { path: `manifests/canal-${version}.yaml`, from };
  const isLocal = cluster.artifacts !== undefined;
  const path = getArtifactPath(cluster, artifact.path);
  const resource = isLocal ? JSON.stringify(posix.isAbsolute(path) ? path : posix.join('../..', path)) : from;
  const step = buildKubectlApplyStep(access, {
    id: FOLDER,
    title: `Apply Canal ${version}`,
    phase,
    source: ['-k', FOLDER],
  });
  const [isDualStack, forwards] = [cluster.network.ipv6 !== undefined, exposure.by === 'service-lb'];
  const settings = {
    networks: formatFlannelNetworks(cluster),
    subnets: isDualStack
      ? '"ranges": [[{ "subnet": "usePodCidr" }], [{ "subnet": "usePodCidrIPv6" }]]'
      : '"subnet": "usePodCidr"',
    forwards: String(forwards),
  };
  const upstreamCniConfig: Change = { op: 'remove', at: { file: PATCH, path: ['data', 'cni_network_config'] } };
  return {
    artifacts: [artifact],
    changes: [
      textFile(
        KUSTOMIZATION,
        fillTemplate(kustomization, { version, resource }) +
          (followsNodeAddresses(cluster) ? nodeDevice : '') +
          (isDualStack ? ipv6Patch : ''),
      ),
      { op: 'yaml', file: PATCH, content: fillTemplate(config, settings) },
      ...(forwards || isDualStack ? [] : [upstreamCniConfig]),
      addStep({ ...step, ...(isLocal && planApplyFromArtifacts(access)) }),
    ],
    watch: { query: ['daemonset/canal', '--namespace', NAMESPACE], namespace: NAMESPACE, selector: 'k8s-app=canal' },
  };
}

export const canal: Addon = {
  name: 'canal',
  label: 'Canal',
  slot: 'cni',
  summary: "flannel's network with Calico's policies",
  releases: calico.releases,
  installer: {
    phase: 'network',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    install,
    listDownloads: ({ version }) => ({ urls: [getManifestUrl(version)] }),
  },
  workload: 'canal',
  hosts: {
    openPorts: ['8472/udp', '9099/tcp'],
    listListeningPorts: () => [9099],
    kernelModules: ['vxlan'],
    getMinKernel: calico.hosts?.getMinKernel,
    interfaces: ['flannel*', ...CALICO_INTERFACES],
  },
  leftovers: {
    devices: FLANNEL_DEVICES,
    chains: ['FLANNEL-', 'cali-'],
    comments: ['flanneld ', 'cali:'],
    files: ['/etc/cni/net.d/10-canal.conflist', '/run/flannel', ...CALICO_FILES],
    networks: ['k8s-pod-network'],
  },
};

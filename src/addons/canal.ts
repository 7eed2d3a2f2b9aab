import { posix } from 'node:path';
import config from '../../templates/canal-config.yaml?raw';
import kustomization from '../../templates/canal-kustomization.yaml?raw';
import nodeDevice from '../../templates/canal-node-device.yaml?raw';
import { addStep, type Change, textFile } from '../manifests/draft/change.ts';
import { fill } from '../manifests/draft/template.ts';
import { artifactPath } from '../model/artifact.ts';
import type { Cluster } from '../model/cluster.ts';
import { type Step, succeeds } from '../model/step.ts';
import { type Access, type Addon, type AddonContext, followsNodeAddresses, submitStep } from './addon.ts';

const FOLDER = 'kustomize/canal';
const KUSTOMIZATION = `${FOLDER}/kustomization.yaml`;
const PATCH = `${FOLDER}/canal-config.yaml`;

/** `apply -k` reads no file outside its folder, and only `kustomize` can be told to. */
function fromOutside({ kubectl }: Access): Pick<Step, 'holds' | 'inputs' | 'actions' | 'result' | 'installs'> {
  const from = { argv: [...kubectl, 'kustomize', '--load-restrictor', 'LoadRestrictionsNone', FOLDER] };
  const holds = [succeeds([...kubectl, 'get', 'daemonset/canal', '--namespace', 'kube-system'])];
  const actions = [{ kind: 'pipe', from, to: { argv: [...kubectl, 'apply', '-f', '-'] } }] as const;
  const installs = { kind: 'manifests', source: ['-f', '-'], from } as const;
  return { holds, inputs: [KUSTOMIZATION, PATCH], actions, result: holds, installs };
}

export function canal(cluster: Cluster, { access, exposure }: AddonContext, version: string): Addon {
  const from = `https://raw.githubusercontent.com/projectcalico/calico/${version}/manifests/canal.yaml`;
  const artifact = { path: `manifests/canal-${version}.yaml`, from };
  const isLocal = cluster.artifacts !== undefined;
  const path = artifactPath(cluster, artifact.path);
  const resource = isLocal ? JSON.stringify(posix.isAbsolute(path) ? path : posix.join('../..', path)) : from;
  const step = submitStep(access, {
    id: FOLDER,
    title: `Apply Canal ${version}`,
    phase: 'network',
    source: ['-k', FOLDER],
  });
  const upstreamCniConfig: Change = { op: 'remove', at: { file: PATCH, path: ['data', 'cni_network_config'] } };
  const namespace = 'kube-system';
  return {
    namespace,
    artifacts: [artifact],
    changes: [
      textFile(
        KUSTOMIZATION,
        fill(kustomization, { version, resource }) + (followsNodeAddresses(cluster) ? nodeDevice : ''),
      ),
      { op: 'yaml', file: PATCH, content: fill(config, { podCidr: cluster.network.podCidr }) },
      ...(exposure.by === 'service-lb' ? [] : [upstreamCniConfig]),
      addStep({ ...step, ...(isLocal && fromOutside(access)) }),
    ],
    watch: { query: ['daemonset/canal', '--namespace', namespace], namespace, selector: 'k8s-app=canal' },
  };
}

import { getArtifactPath } from '../../model/artifact.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Action, type Condition, NODE_DIR } from '../../model/step.ts';
import { getNodeArch } from './proxy-and-mirrors.ts';

export const UPLOADS_DIR = `${NODE_DIR}/uploads`;

/** Patterns for the container runtime's files among the artifacts, by the names that kubeadm's script uses. */
export const RUNTIME_FILES = {
  'containerd.tar.gz': /^containerd[^/]*\.tar\.gz$/,
  runc: /^runc(\.\w+)?$/,
  'crictl.tar.gz': /^crictl[^/]*\.tar\.gz$/,
  'cni-plugins.tgz': /^cni-plugins[^/]*\.tgz$/,
  'container-selinux.rpm': /^container-selinux[^/]*\.rpm$/,
};

/** A file in the artifacts folder, and its destination on a node. */
export interface Upload {
  file: string;
  to: string;
}

/** Finds the files in the subfolder for this node's architecture that match the pattern, the newest release first. */
export function findNodeArtifacts(cluster: Cluster, node: Node, pattern: RegExp): Upload[] {
  const folder = `${getNodeArch(node)}/`;
  return cluster.artifactFiles
    .filter((path) => path.startsWith(folder) && pattern.test(path.slice(folder.length)))
    .toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((path) => ({ file: getArtifactPath(cluster, path), to: `${UPLOADS_DIR}/${path.slice(folder.length)}` }));
}

export function toUploadAction(file: Upload): Action {
  return { kind: 'upload', ...file, mode: 0o600, unless: toUploadedCondition(file) };
}

export function toUploadedCondition(file: Upload): Condition {
  return { kind: 'uploaded', ...file };
}

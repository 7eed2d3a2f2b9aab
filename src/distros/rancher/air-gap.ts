import { posix } from 'node:path';
import installScript from '../../../templates/install-rancher-artifacts.sh?raw';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Artifact, getArtifactPath } from '../../model/artifact.ts';
import { type Cluster, formatMinor, formatReleaseName, type Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { type Action, type Condition, succeeds } from '../../model/step.ts';
import { listUserImageArchives } from '../supply/proxy-and-mirrors.ts';
import { UPLOADS_DIR } from '../supply/uploads.ts';
import { listReleaseFiles, needsPlainTar } from './artifacts.ts';
import { getDataFolder } from './config.ts';
import type { RancherProduct } from './paths.ts';

/** A way to install k3s or RKE2 on a node: from the network, or from artifacts. */
export interface InstallMethod {
  /** The script's template, in which `before`, `args` and `after` are still to be filled. */
  script: string;
  values: Record<string, string>;
  env: Record<string, string>;
  uploads: Action[];
  conditions: Condition[];
}

const STAGING = `${UPLOADS_DIR}/release`;

const getFileName = ({ path }: Pick<Artifact, 'path'>): string => posix.basename(path);

function buildUpload(cluster: Cluster, path: string, to: string): Action & { unless: Condition } {
  const file = getArtifactPath(cluster, path);
  return { kind: 'upload', file, to, mode: 0o644, unless: { kind: 'uploaded', file, to } };
}

function getImagesFolder(product: RancherProduct, cluster: Cluster, node: Node): string {
  return `${getDataFolder(product, cluster, node)}/agent/images`;
}

/**
 * With the download skipped, k3s's installer expects the binary to be installed, and does not set its SELinux label.
 */
const INSTALL_K3S_BINARY = `
bin=/usr/local/bin
mkdir -p "$bin" 2>/dev/null && [ -w "$bin" ] || bin=/opt/bin
mkdir -p "$bin"
cp -f program/k3s "$bin/k3s.new"
chmod 755 "$bin/k3s.new"
mv -f "$bin/k3s.new" "$bin/k3s"
if command -v restorecon >/dev/null; then restorecon "$bin/k3s" || true; fi
set -- "$@" "INSTALL_K3S_BIN_DIR=$bin"
`;

const MOVE_ARCHIVE = 'mv -f "$archive" "$images/"';
const UNPACK_ARCHIVE = `# This release reads only uncompressed archives.
  case $archive in *.gz) gzip -df "$archive" ;; esac
  mv -f "\${archive%.gz}" "$images/"`;

function formatUnpackCommands(product: RancherProduct, program: string): string {
  const unpack =
    product === 'k3s'
      ? [`cp ${program} program/k3s`, 'chmod 755 program/k3s', 'check_release program/k3s']
      : [`tar -xzf ${program} -C program`, 'check_release program/bin/rke2'];
  return ['', 'rm -rf program', 'mkdir program', ...unpack].join('\n');
}

export function planArtifactInstall(product: RancherProduct, cluster: Cluster, node: Node): InstallMethod {
  const { release } = cluster;
  const { installer, checksums, binary, images } = listReleaseFiles(product, cluster, node);
  const folder = getImagesFolder(product, cluster, node);
  const isUnpacked = needsPlainTar(product, release);
  const installedArchives = images.map(getFileName).map((name) => (isUnpacked ? name.replace(/\.gz$/, '') : name));
  return {
    script: installScript,
    values: {
      staging: STAGING,
      imagesFolder: quoteShellWord(folder),
      checksums: getFileName(checksums),
      program: getFileName(binary),
      archives: images.map(getFileName).join(' '),
      release: formatReleaseName(release),
      releasePattern: release.tag ?? `v${formatMinor(release.minor)}.*`,
      prepare: formatUnpackCommands(product, getFileName(binary)),
      placeArchive: isUnpacked ? UNPACK_ARCHIVE : MOVE_ARCHIVE,
      place: product === 'k3s' ? INSTALL_K3S_BINARY : '',
    },
    env: product === 'k3s' ? { INSTALL_K3S_SKIP_DOWNLOAD: 'true' } : { INSTALL_RKE2_ARTIFACT_PATH: STAGING },
    uploads: [
      buildUpload(cluster, installer.path, `${STAGING}/install.sh`),
      ...[checksums, binary, ...images].map((file) =>
        buildUpload(cluster, file.path, `${STAGING}/${getFileName(file)}`),
      ),
    ],
    conditions: installedArchives.map((name) => succeeds(['test', '-s', `${folder}/${name}`], { root: true })),
  };
}

/** Uploads the user's own image archives, which the service imports when it starts. */
export function buildImageUploadChanges(product: RancherProduct, cluster: Cluster, node: Node): Change[] {
  const folder = getImagesFolder(product, cluster, node);
  const actions = listUserImageArchives(cluster, node).map((path) =>
    buildUpload(cluster, path, `${folder}/${getFileName({ path })}`),
  );
  const conditions = actions.map(({ unless }) => unless);
  const step = { id: 'images', title: 'Upload your image archives', node: node.name, conditions, actions };
  // The upload is in the `host` phase, so that the images are on the node before an upgrade.
  return actions.length === 0 ? [] : [addStep({ ...step, phase: 'host' })];
}

import { posix } from 'node:path';
import installScript from '../../../templates/install-rancher-artifacts.sh?raw';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Artifact, artifactPath } from '../../model/artifact.ts';
import { type Cluster, minorName, type Node, releaseName } from '../../model/cluster.ts';
import { shellWord } from '../../model/command.ts';
import { type Action, type Condition, succeeds } from '../../model/step.ts';
import { ownImages } from '../supply/proxy-and-mirrors.ts';
import { UPLOADS } from '../supply/uploads.ts';
import { needsPlainTar, releaseFiles } from './artifacts.ts';
import { dataFolder } from './config.ts';
import type { Product } from './paths.ts';

/** A way to install k3s or RKE2 on a node: from the network, or from artifacts. */
export interface Method {
  /** The script's template, in which `before`, `args` and `after` are still to be filled. */
  script: string;
  values: Record<string, string>;
  env: Record<string, string>;
  uploads: Action[];
  holds: Condition[];
}

const STAGING = `${UPLOADS}/release`;

const getFileName = ({ path }: Pick<Artifact, 'path'>): string => posix.basename(path);

function buildUpload(cluster: Cluster, path: string, to: string): Action & { unless: Condition } {
  const file = artifactPath(cluster, path);
  return { kind: 'upload', file, to, mode: 0o644, unless: { kind: 'uploaded', file, to } };
}

function getImagesFolder(product: Product, cluster: Cluster, node: Node): string {
  return `${dataFolder(product, cluster, node)}/agent/images`;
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

function formatUnpackCommands(product: Product, program: string): string {
  const unpack =
    product === 'k3s'
      ? [`cp ${program} program/k3s`, 'chmod 755 program/k3s', 'check_release program/k3s']
      : [`tar -xzf ${program} -C program`, 'check_release program/bin/rke2'];
  return ['', 'rm -rf program', 'mkdir program', ...unpack].join('\n');
}

export function fromArtifacts(product: Product, cluster: Cluster, node: Node): Method {
  const { release } = cluster;
  const { installer, checksums, program, images } = releaseFiles(product, cluster, node);
  const folder = getImagesFolder(product, cluster, node);
  const isUnpacked = needsPlainTar(product, release);
  const installedArchives = images.map(getFileName).map((name) => (isUnpacked ? name.replace(/\.gz$/, '') : name));
  return {
    script: installScript,
    values: {
      staging: STAGING,
      imagesFolder: shellWord(folder),
      checksums: getFileName(checksums),
      program: getFileName(program),
      archives: images.map(getFileName).join(' '),
      release: releaseName(release),
      releasePattern: release.tag ?? `v${minorName(release.minor)}.*`,
      prepare: formatUnpackCommands(product, getFileName(program)),
      placeArchive: isUnpacked ? UNPACK_ARCHIVE : MOVE_ARCHIVE,
      place: product === 'k3s' ? INSTALL_K3S_BINARY : '',
    },
    env: product === 'k3s' ? { INSTALL_K3S_SKIP_DOWNLOAD: 'true' } : { INSTALL_RKE2_ARTIFACT_PATH: STAGING },
    uploads: [
      buildUpload(cluster, installer.path, `${STAGING}/install.sh`),
      ...[checksums, program, ...images].map((file) =>
        buildUpload(cluster, file.path, `${STAGING}/${getFileName(file)}`),
      ),
    ],
    holds: installedArchives.map((name) => succeeds(['test', '-s', `${folder}/${name}`], { root: true })),
  };
}

/** Uploads the user's own image archives, which the service imports when it starts. */
export function imageChanges(product: Product, cluster: Cluster, node: Node): Change[] {
  const folder = getImagesFolder(product, cluster, node);
  const actions = ownImages(cluster, node).map((path) =>
    buildUpload(cluster, path, `${folder}/${getFileName({ path })}`),
  );
  const holds = actions.map(({ unless }) => unless);
  const step = { id: 'images', title: 'Upload your image archives', node: node.name, holds, actions };
  // The upload is in the `host` phase, so that the images are on the node before an upgrade.
  return actions.length === 0 ? [] : [addStep({ ...step, phase: 'host' })];
}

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

/** One way to put the program on a node. */
export interface Method {
  /** A template, whose `before`, `args` and `after` are still to be filled. */
  script: string;
  values: Record<string, string>;
  env: Record<string, string>;
  uploads: Action[];
  holds: Condition[];
}

const STAGING = `${UPLOADS}/release`;

const nameOf = ({ path }: Pick<Artifact, 'path'>): string => posix.basename(path);

function upload(cluster: Cluster, path: string, to: string): Action & { unless: Condition } {
  const file = artifactPath(cluster, path);
  return { kind: 'upload', file, to, mode: 0o644, unless: { kind: 'uploaded', file, to } };
}

function imagesFolder(product: Product, cluster: Cluster, node: Node): string {
  return `${dataFolder(product, cluster, node)}/agent/images`;
}

/** Without a download, k3s's installer expects the binary in its place, and leaves its SELinux label alone. */
const PLACE_K3S = `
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

function preparation(product: Product, program: string): string {
  const unpack =
    product === 'k3s'
      ? [`cp ${program} program/k3s`, 'chmod 755 program/k3s', 'check_release program/k3s']
      : [`tar -xzf ${program} -C program`, 'check_release program/bin/rke2'];
  return ['', 'rm -rf program', 'mkdir program', ...unpack].join('\n');
}

export function fromArtifacts(product: Product, cluster: Cluster, node: Node): Method {
  const { release } = cluster;
  const { installer, checksums, program, images } = releaseFiles(product, cluster, node);
  const folder = imagesFolder(product, cluster, node);
  const isUnpacked = needsPlainTar(product, release);
  const placed = images.map(nameOf).map((name) => (isUnpacked ? name.replace(/\.gz$/, '') : name));
  return {
    script: installScript,
    values: {
      staging: STAGING,
      imagesFolder: shellWord(folder),
      checksums: nameOf(checksums),
      program: nameOf(program),
      archives: images.map(nameOf).join(' '),
      release: releaseName(release),
      releasePattern: release.tag ?? `v${minorName(release.minor)}.*`,
      prepare: preparation(product, nameOf(program)),
      placeArchive: isUnpacked ? UNPACK_ARCHIVE : MOVE_ARCHIVE,
      place: product === 'k3s' ? PLACE_K3S : '',
    },
    env: product === 'k3s' ? { INSTALL_K3S_SKIP_DOWNLOAD: 'true' } : { INSTALL_RKE2_ARTIFACT_PATH: STAGING },
    uploads: [
      upload(cluster, installer.path, `${STAGING}/install.sh`),
      ...[checksums, program, ...images].map((file) => upload(cluster, file.path, `${STAGING}/${nameOf(file)}`)),
    ],
    holds: placed.map((name) => succeeds(['test', '-s', `${folder}/${name}`], { root: true })),
  };
}

/** Uploads the user's own archives, which the service imports when it starts. */
export function imageChanges(product: Product, cluster: Cluster, node: Node): Change[] {
  const folder = imagesFolder(product, cluster, node);
  const actions = ownImages(cluster, node).map((path) => upload(cluster, path, `${folder}/${nameOf({ path })}`));
  const holds = actions.map(({ unless }) => unless);
  const step = { id: 'images', title: 'Upload your image archives', node: node.name, holds, actions };
  // A host step, so that an upgrade finds them there.
  return actions.length === 0 ? [] : [addStep({ ...step, phase: 'host' })];
}

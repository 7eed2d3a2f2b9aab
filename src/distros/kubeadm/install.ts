import { posix } from 'node:path';
import containerdInUse from '../../../templates/containerd-in-use.sh?raw';
import packagesScript from '../../../templates/install-kubeadm.sh?raw';
import containerdPrelude from '../../../templates/prelude-containerd.sh?raw';
import programsPrelude from '../../../templates/prelude-programs.sh?raw';
import artifactsScript from '../../../templates/unpack-kubeadm.sh?raw';
import { CONTAINERD_ARCHIVE, findContainerdNeed, isUnusableContainerd } from '../../catalog/containerd.ts';
import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { fill } from '../../manifests/draft/template.ts';
import { type Cluster, minorName, type Node, releaseName } from '../../model/cluster.ts';
import { type Action, type Condition, NODE_DIR, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { type HostScript, hostScript, shellTest } from '../common/host-script.ts';
import { artifactsFor, RUNTIME_FILES, UPLOADS, type Upload, upload, uploaded } from '../supply/uploads.ts';
import { binFolder, programOn } from './places.ts';

const VERSION_ARGUMENTS = {
  kubeadm: ['version', '-o', 'short'],
  kubelet: ['--version'],
  kubectl: ['version', '--client', '-o', 'yaml'],
};
export type Program = keyof typeof VERSION_ARGUMENTS;

const UNPACKERS = { gz: 'gzip', zst: 'zstd', bz2: 'bzip2', xz: 'xz', lz4: 'lz4' };

const UNITS = ['containerd', 'kubelet'].map((name) => `/etc/systemd/system/${name}.service`);
const REPOSITORIES = ['kubernetes', 'docker'].flatMap((name) => [
  `/etc/apt/sources.list.d/kubeusher-${name}.list`,
  `/etc/yum.repos.d/kubeusher-${name}.repo`,
  `/etc/zypp/repos.d/kubeusher-${name}.repo`,
]);

const HAS_STARTED = `[ -s /etc/kubernetes/kubelet.conf ] && [ ! -e ${NODE_DIR}/start-kubeadm.unfinished ]`;

type InstallStepParts = Pick<Step, 'holds' | 'actions' | 'writes'>;

const MAINTAINED_MINORS = 3;

/** Lists the minor versions whose copy of the repository's signing key is tried, the newest first. */
function listKeyMinors({ release }: Cluster): number[] {
  const maintained = KUBERNETES.slice(0, MAINTAINED_MINORS).map(({ minor }) => minor);
  return [...new Set([...maintained, release.minor])].toSorted((a, b) => b - a);
}

/** Reads the version from the name of this node's containerd archive. Returns `''` if the name has no version. */
export function findSuppliedContainerd(cluster: Cluster, node: Node): string | undefined {
  const [archive] = artifactsFor(cluster, node, RUNTIME_FILES['containerd.tar.gz']);
  return archive && (/\d+\.\d+\.\d+/.exec(posix.basename(archive.file))?.[0] ?? '');
}

function formatContainerdPrelude(cluster: Cluster, node: Node): string {
  const { minor } = cluster.release;
  const { wanted, unusable } = findContainerdNeed(minor);
  const replacement =
    cluster.artifacts === undefined ? CONTAINERD_ARCHIVE.version : findSuppliedContainerd(cluster, node);
  return fill(containerdPrelude, {
    wanted,
    unusable,
    inUse: containerdInUse
      .replace(/^#!.*\n/, '')
      .trimEnd()
      .replace(/^(?=.)/gm, '  '),
    hasReplacement: String(replacement !== undefined && !isUnusableContainerd(replacement, minor)),
  }).trimEnd();
}

function buildInstallScript(cluster: Cluster, node: Node): HostScript {
  const template = cluster.artifacts === undefined ? packagesScript : artifactsScript;
  return hostScript(cluster, node, 'install-kubeadm', template, {
    from: UPLOADS,
    programs: fill(programsPrelude, { bin: binFolder(node) }).trimEnd(),
    containerd: formatContainerdPrelude(cluster, node),
    wanted: findContainerdNeed(cluster.release.minor).wanted,
    keyMinors: listKeyMinors(cluster).join(' '),
    newestMinor: String(Math.max(...listKeyMinors(cluster))),
    ...CONTAINERD_ARCHIVE,
  });
}

function formatRelease({ release }: Cluster): string {
  return release.tag ?? `v${minorName(release.minor)}`;
}

function isAtRelease({ release }: Cluster, node: Node, binary: Program): Condition {
  const argv = [programOn(node, binary), ...VERSION_ARGUMENTS[binary]];
  return release.tag === null
    ? shellTest(`"$@" | grep -qF v${minorName(release.minor)}.`, ...argv)
    : succeeds(argv, { prints: release.tag });
}

/** The condition is also met if the shell test `unless` succeeds. */
function hasUsableContainerd({ release }: Cluster, node: Node, unless = 'false'): Condition {
  const line = `${unless} || ! PATH=$PATH:/usr/local/bin:${binFolder(node)} containerd --version | grep -Eq "$1"`;
  return shellTest(line, ` v?${findContainerdNeed(release.minor).unusable}`);
}

function listUploads(cluster: Cluster, node: Node, binaries: readonly Program[]): Upload[] {
  const runtime = Object.entries(RUNTIME_FILES).flatMap(([name, pattern]) =>
    artifactsFor(cluster, node, pattern)
      .slice(0, 1)
      .map(({ file }) => ({ file, to: `${UPLOADS}/${name}` })),
  );
  return [...runtime, ...artifactsFor(cluster, node, new RegExp(`^(${binaries.join('|')})$`))];
}

/** Plans the parts of a step that install the plan's release of these binaries. */
function planBinaryInstall(cluster: Cluster, node: Node, ...binaries: Program[]): InstallStepParts {
  const script = buildInstallScript(cluster, node);
  return {
    holds: [...binaries.map((binary) => isAtRelease(cluster, node, binary)), script.finished],
    actions: [...listUploads(cluster, node, binaries).map(upload), script.run(formatRelease(cluster), ...binaries)],
    writes: cluster.artifacts === undefined ? REPOSITORIES : UNITS,
  };
}

/**
 * Upgrades these binaries, with no undo of its own. They are removed when the `install` step is undone, after
 * containerd's config has been restored.
 */
export function replacing(cluster: Cluster, node: Node, ...binaries: Program[]): InstallStepParts {
  const { holds, actions, writes } = planBinaryInstall(cluster, node, ...binaries);
  return {
    holds: [...holds, hasUsableContainerd(cluster, node)],
    actions: actions.map(({ undo: _, ...action }) => action),
    writes,
  };
}

/** Stops an upgrade, before any node is drained, if apt rejects the repository or containerd cannot be replaced. */
export function makeInstallCheck(cluster: Cluster, node: Node): Step {
  return {
    id: 'check-install',
    title: `Check that ${releaseName(cluster.release)} can be installed`,
    phase: 'upgrade',
    node: node.name,
    holds: [],
    actions: [
      { kind: 'script', file: buildInstallScript(cluster, node).file, args: [formatRelease(cluster), 'check'] },
    ],
  };
}

export function installChanges(cluster: Cluster, node: Node): Change[] {
  const { holds, ...rest } = planBinaryInstall(cluster, node, 'kubeadm', 'kubelet', 'kubectl');
  return [
    buildInstallScript(cluster, node).change,
    addStep({
      id: 'install',
      title: `Install containerd and Kubernetes ${releaseName(cluster.release)}`,
      phase: 'install',
      node: node.name,
      holds: [
        ...holds,
        // On a running node, containerd is replaced only in an upgrade, after a drain.
        hasUsableContainerd(cluster, node, HAS_STARTED),
        succeeds(['systemctl', 'cat', 'containerd']),
        succeeds(['systemctl', 'is-enabled', 'kubelet'], { prints: 'enabled' }),
      ],
      ...rest,
      ...(cluster.artifacts !== undefined && {
        advice: `Check that kubeadm, kubelet and kubectl in ${cluster.artifacts} are those of ${releaseName(cluster.release)}.`,
      }),
    }),
  ];
}

/** The archive is decompressed first, because not every release of ctr can do that. */
function buildImportAction(node: Node, { to }: Upload): Action {
  const ctr = ['ctr', '--namespace', 'k8s.io', 'images', 'import'];
  const unpacker = Object.entries(UNPACKERS).find(([extension]) => to.endsWith(extension))?.[1];
  if (unpacker === undefined && !node.facts?.os.immutable) return runAsRoot(...ctr, to);
  const line = `PATH=$PATH:${binFolder(node)}; ${unpacker ? `${unpacker} -dc` : 'cat'} "$1" | ${ctr.join(' ')} -`;
  return runAsRoot('sh', '-c', line, 'sh', to);
}

/** Returns no step if the artifacts folder has no images for this node. */
export function imageSteps(cluster: Cluster, node: Node): Step[] {
  const images = artifactsFor(cluster, node, /^images\/[^/]+\.(tar(\.\w+)?|tgz)$/).toReversed();
  if (images.length === 0) return [];
  // The marker is removed before an archive is replaced, and is written again only after containerd has imported it.
  const markerFile = `${UPLOADS}/images.imported`;
  return [
    {
      id: 'images',
      title: 'Load the images into containerd',
      phase: 'install',
      node: node.name,
      holds: [succeeds(['test', '-e', markerFile], { root: true }), ...images.map(uploaded)],
      actions: [
        runAsRoot('rm', '-f', markerFile),
        ...images.flatMap((image) => [upload(image), buildImportAction(node, image)]),
        runAsRoot('touch', markerFile),
      ],
    },
  ];
}

import { posix } from 'node:path';
import containerdInUse from '../../../templates/containerd-in-use.sh?raw';
import packagesScript from '../../../templates/install-kubeadm.sh?raw';
import containerdPrelude from '../../../templates/prelude-containerd.sh?raw';
import programsPrelude from '../../../templates/prelude-programs.sh?raw';
import artifactsScript from '../../../templates/unpack-kubeadm.sh?raw';
import { CONTAINERD_ARCHIVE, findContainerdRequirement, isUnusableContainerd } from '../../catalog/containerd.ts';
import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import { type Cluster, formatMinor, formatReleaseName, type Node } from '../../model/cluster.ts';
import { type Action, type Condition, NODE_DIR, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { buildHostScript, buildShellCondition, type HostScript } from '../common/host-script.ts';
import {
  findNodeArtifacts,
  RUNTIME_FILES,
  toUploadAction,
  toUploadedCondition,
  UPLOADS_DIR,
  type Upload,
} from '../supply/uploads.ts';
import { getBinaryPath, getBinFolder } from './paths.ts';

const VERSION_ARGUMENTS = {
  kubeadm: ['version', '-o', 'short'],
  kubelet: ['--version'],
  kubectl: ['version', '--client', '-o', 'yaml'],
};
export type KubernetesBinary = keyof typeof VERSION_ARGUMENTS;

const UNPACKERS = { gz: 'gzip', zst: 'zstd', bz2: 'bzip2', xz: 'xz', lz4: 'lz4' };

const UNITS = ['containerd', 'kubelet'].map((name) => `/etc/systemd/system/${name}.service`);
const REPOSITORIES = ['kubernetes', 'docker'].flatMap((name) => [
  `/etc/apt/sources.list.d/kubeusher-${name}.list`,
  `/etc/yum.repos.d/kubeusher-${name}.repo`,
  `/etc/zypp/repos.d/kubeusher-${name}.repo`,
]);

const HAS_STARTED = `[ -s /etc/kubernetes/kubelet.conf ] && [ ! -e ${NODE_DIR}/start-kubeadm.unfinished ]`;

type InstallStepParts = Pick<Step, 'conditions' | 'actions' | 'writes'>;

const MAINTAINED_MINORS = 3;

/** Lists the minor versions whose copy of the repository's signing key is tried, the newest first. */
function listKeyMinors({ release }: Cluster): number[] {
  const maintained = KUBERNETES.slice(0, MAINTAINED_MINORS).map(({ minor }) => minor);
  return [...new Set([...maintained, release.minor])].toSorted((a, b) => b - a);
}

/** Reads the version from the name of this node's containerd archive. Returns `''` if the name has no version. */
export function findSuppliedContainerd(cluster: Cluster, node: Node): string | undefined {
  const [archive] = findNodeArtifacts(cluster, node, RUNTIME_FILES['containerd.tar.gz']);
  return archive && (/\d+\.\d+\.\d+/.exec(posix.basename(archive.file))?.[0] ?? '');
}

function formatContainerdPrelude(cluster: Cluster, node: Node): string {
  const { minor } = cluster.release;
  const { wanted, unusable } = findContainerdRequirement(minor);
  const replacement =
    cluster.artifacts === undefined ? CONTAINERD_ARCHIVE.version : findSuppliedContainerd(cluster, node);
  return fillTemplate(containerdPrelude, {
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
  const values = {
    shellcheck: '',
    from: UPLOADS_DIR,
    programs: fillTemplate(programsPrelude, { bin: getBinFolder(node) }).trimEnd(),
    containerd: formatContainerdPrelude(cluster, node),
    wanted: findContainerdRequirement(cluster.release.minor).wanted,
    keyMinors: listKeyMinors(cluster).join(' '),
    newestMinor: String(Math.max(...listKeyMinors(cluster))),
    ...CONTAINERD_ARCHIVE,
  };
  // Shortening removes a `case` with its directive, and the only use of a variable that shares its line with others.
  const shortValues = { shellcheck: '\n# shellcheck disable=SC2034,SC2086' };
  return buildHostScript(cluster, node, 'install-kubeadm', template, values, { shortValues });
}

function formatRelease({ release }: Cluster): string {
  return release.tag ?? `v${formatMinor(release.minor)}`;
}

function isAtRelease({ release }: Cluster, node: Node, binary: KubernetesBinary): Condition {
  const argv = [getBinaryPath(node, binary), ...VERSION_ARGUMENTS[binary]];
  return release.tag === null
    ? buildShellCondition(`"$@" | grep -qF v${formatMinor(release.minor)}.`, ...argv)
    : succeeds(argv, { prints: release.tag });
}

/** The condition is also met if the shell test `unless` succeeds. */
function hasUsableContainerd({ release }: Cluster, node: Node, unless = 'false'): Condition {
  const line = `${unless} || ! PATH=$PATH:/usr/local/bin:${getBinFolder(node)} containerd --version | grep -Eq "$1"`;
  return buildShellCondition(line, ` v?${findContainerdRequirement(release.minor).unusable}`);
}

function listUploads(cluster: Cluster, node: Node, binaries: readonly KubernetesBinary[]): Upload[] {
  const runtime = Object.entries(RUNTIME_FILES).flatMap(([name, pattern]) =>
    findNodeArtifacts(cluster, node, pattern)
      .slice(0, 1)
      .map(({ file }) => ({ file, to: `${UPLOADS_DIR}/${name}` })),
  );
  return [...runtime, ...findNodeArtifacts(cluster, node, new RegExp(`^(${binaries.join('|')})$`))];
}

/** Plans the parts of a step that install the plan's release of these binaries. */
function planBinaryInstall(cluster: Cluster, node: Node, ...binaries: KubernetesBinary[]): InstallStepParts {
  const script = buildInstallScript(cluster, node);
  return {
    conditions: [...binaries.map((binary) => isAtRelease(cluster, node, binary)), script.isFinished],
    actions: [
      ...listUploads(cluster, node, binaries).map(toUploadAction),
      script.run(formatRelease(cluster), ...binaries),
    ],
    writes: cluster.artifacts === undefined ? REPOSITORIES : UNITS,
  };
}

/**
 * Upgrades these binaries, with no undo of its own. They are removed when the `install` step is undone, after
 * containerd's config has been restored.
 */
export function planBinaryUpgrade(cluster: Cluster, node: Node, ...binaries: KubernetesBinary[]): InstallStepParts {
  const { conditions, actions, writes } = planBinaryInstall(cluster, node, ...binaries);
  return {
    conditions: [...conditions, hasUsableContainerd(cluster, node)],
    actions: actions.map(({ undo: _, ...action }) => action),
    writes,
  };
}

/** Stops an upgrade, before any node is drained, if apt rejects the repository or containerd cannot be replaced. */
export function makeInstallCheck(cluster: Cluster, node: Node): Step {
  return {
    id: 'check-install',
    title: `Check that ${formatReleaseName(cluster.release)} can be installed`,
    phase: 'upgrade',
    node: node.name,
    conditions: [],
    actions: [
      { kind: 'script', file: buildInstallScript(cluster, node).file, args: [formatRelease(cluster), 'check'] },
    ],
  };
}

export function buildKubeadmInstallChanges(cluster: Cluster, node: Node): Change[] {
  const { conditions, ...rest } = planBinaryInstall(cluster, node, 'kubeadm', 'kubelet', 'kubectl');
  return [
    buildInstallScript(cluster, node).change,
    addStep({
      id: 'install',
      title: `Install containerd and Kubernetes ${formatReleaseName(cluster.release)}`,
      phase: 'install',
      node: node.name,
      conditions: [
        ...conditions,
        // On a running node, containerd is replaced only in an upgrade, after a drain.
        hasUsableContainerd(cluster, node, HAS_STARTED),
        succeeds(['systemctl', 'cat', 'containerd']),
        succeeds(['systemctl', 'is-enabled', 'kubelet'], { prints: 'enabled' }),
      ],
      ...rest,
      ...(cluster.artifacts !== undefined && {
        advice: `Check that kubeadm, kubelet and kubectl in ${cluster.artifacts} are those of ${formatReleaseName(cluster.release)}.`,
      }),
    }),
  ];
}

/** The archive is decompressed first, because not every release of ctr can do that. */
function buildImportAction(node: Node, { to }: Upload): Action {
  const ctr = ['ctr', '--namespace', 'k8s.io', 'images', 'import'];
  const unpacker = Object.entries(UNPACKERS).find(([extension]) => to.endsWith(extension))?.[1];
  if (unpacker === undefined && !node.facts?.os.immutable) return runAsRoot(...ctr, to);
  const line = `PATH=$PATH:${getBinFolder(node)}; ${unpacker ? `${unpacker} -dc` : 'cat'} "$1" | ${ctr.join(' ')} -`;
  return runAsRoot('sh', '-c', line, 'sh', to);
}

/** Returns no step if the artifacts folder has no images for this node. */
export function buildImageImportSteps(cluster: Cluster, node: Node): Step[] {
  const images = findNodeArtifacts(cluster, node, /^images\/[^/]+\.(tar(\.\w+)?|tgz)$/).toReversed();
  if (images.length === 0) return [];
  // The marker is removed before an archive is replaced, and is written again only after containerd has imported it.
  const markerFile = `${UPLOADS_DIR}/images.imported`;
  return [
    {
      id: 'images',
      title: 'Load the images into containerd',
      phase: 'install',
      node: node.name,
      conditions: [succeeds(['test', '-e', markerFile], { root: true }), ...images.map(toUploadedCondition)],
      actions: [
        runAsRoot('rm', '-f', markerFile),
        ...images.flatMap((image) => [toUploadAction(image), buildImportAction(node, image)]),
        runAsRoot('touch', markerFile),
      ],
    },
  ];
}

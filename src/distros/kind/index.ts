import type { AddonContext, AddonNodes } from '../../addons/addon.ts';
import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { KIND_IMAGES } from '../../catalog/kind.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { addStep, type Change, set, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, listControlPlanes, type Node } from '../../model/cluster.ts';
import { type Command, formatCommand, formatShellLine } from '../../model/command.ts';
import { type Facts, findEngine } from '../../model/facts.ts';
import { isMap } from '../../model/spec.ts';
import { type Action, FOLDER_KUBECONFIG, type Step, succeeds } from '../../model/step.ts';
import { CONTROL_PLANE_TAINT } from '../../model/taint.ts';
import { buildClusterAccess, buildKubeconfigChanges } from '../common/node-steps.ts';
import { resolveAddonName } from '../common/resolve-addon.ts';
import type { ConfigOptions, Distro, NodeScript, UninstallPlan } from '../distro.ts';
import { buildKindConfigChanges, buildKindMount, KIND_FILE } from './config.ts';
import { buildMountChanges } from './mounts.ts';
import { buildKindCommand, getEngineName, getKindContainerName } from './names.ts';
import { describeNetwork, NETWORK } from './network.ts';

function buildCommand(cluster: Cluster, ...args: string[]): Command {
  return buildKindCommand(getEngineName(cluster), ...args);
}

function getAddonContext(cluster: Cluster): AddonContext {
  const exposure = { by: 'host-ports', hostname: getKindContainerName(cluster, cluster.nodes[0]) } as const;
  const engine = getEngineName(cluster);
  const nodes: AddonNodes = {
    getName: (node) => getKindContainerName(cluster, node),
    // kind removes the taint only in a cluster of one node.
    listTaints: ({ role }) => (role === 'control-plane' && cluster.nodes.length > 1 ? [CONTROL_PLANE_TAINT] : []),
    runShell: (node, line) => ({
      node: null,
      command: { argv: [engine, 'exec', nodes.getName(node), 'sh', '-c', line] },
    }),
  };
  return { access: buildClusterAccess(null, 'kubectl'), exposure, nodes, containers: { engine, network: NETWORK } };
}

/** Succeeds only if kind responds and does not list the cluster. `wrap` embeds that test in a longer shell line. */
function buildIsDeletedCommand(cluster: Cluster, wrap = (test: string): string => test): Command {
  const { argv, env } = buildCommand(cluster, 'get', 'clusters');
  const test = `all=$(${formatShellLine(argv)}) && ! printf '%s\\n' "$all" | grep -qxF -- "$0"`;
  return { argv: ['sh', '-c', wrap(test), cluster.name], env };
}

/** Runs the shell line only if the cluster does not exist. */
function runIfDeleted(cluster: Cluster, line: string): Action {
  return { kind: 'run', command: buildIsDeletedCommand(cluster, (test) => `if ${test}; then ${line}; fi`) };
}

function draftCluster(cluster: Cluster, options: ConfigOptions): Change[] {
  const nameFlag = ['--name', cluster.name];
  const kubeconfig = buildCommand(cluster, 'get', 'kubeconfig', ...nameFlag);
  const create = buildCommand(
    cluster,
    'create',
    'cluster',
    ...nameFlag,
    '--config',
    KIND_FILE,
    '--kubeconfig',
    FOLDER_KUBECONFIG,
  );
  const remove = formatCommand(buildCommand(cluster, 'delete', 'cluster', ...nameFlag));
  const mounted =
    options.admission === null ? [] : listControlPlanes(cluster).map((node) => getNodeFilePath(node, ADMISSION_FILE));
  return [
    ...buildKindConfigChanges(cluster, options),
    ...buildMountChanges(cluster, getAddonContext(cluster).access),
    addStep({
      id: 'create',
      title: `Create the kind cluster ${cluster.name}`,
      phase: 'start',
      node: null,
      // The first condition is also met by a stopped cluster.
      conditions: [
        { kind: 'succeeds', command: buildCommand(cluster, 'get', 'clusters'), prints: cluster.name },
        { kind: 'succeeds', command: kubeconfig },
      ],
      inputs: [KIND_FILE, ...mounted],
      ifInputsChanged: {
        severity: 'error',
        fix: `Undo the change, or delete the cluster and everything in it: ${remove}`,
      },
      // kind writes this file last, so an empty file marks a partly created cluster.
      prepare: [runIfDeleted(cluster, `umask 077; : >${FOLDER_KUBECONFIG}`)],
      actions: [{ kind: 'run', command: create }],
      rollBack: [runIfDeleted(cluster, `rm -f ${FOLDER_KUBECONFIG}`)],
      alsoCreates: describeNetwork(getEngineName(cluster)),
      advice: `If a partly created cluster remains, remove it: ${remove}`,
    }),
    ...buildKubeconfigChanges(getAddonContext(cluster).access, { from: kubeconfig }, `kind-${cluster.name}`),
  ];
}

/** kind cannot start stopped nodes. Podman's stay down after a reboot, and Docker's after `docker stop`. */
function planResume(cluster: Cluster): Step {
  const engine = getEngineName(cluster);
  const listContainers = (...states: string[]): Command => {
    const filters = [`label=io.x-k8s.kind.cluster=${cluster.name}`, ...states.map((state) => `status=${state}`)];
    return { argv: [engine, 'ps', '--all', '--quiet', ...filters.flatMap((filter) => ['--filter', filter])] };
  };
  const runOnEach = (verb: string, from: Command): Action => ({
    kind: 'pipe',
    from,
    to: { argv: ['xargs', engine, verb] },
    unless: { kind: 'silent', command: from },
  });
  return {
    id: 'resume',
    title: `Start the stopped nodes of ${cluster.name}`,
    phase: 'host',
    node: null,
    conditions: [{ kind: 'silent', command: listContainers('created', 'exited', 'paused') }],
    actions: [runOnEach('unpause', listContainers('paused')), runOnEach('start', listContainers('created', 'exited'))],
  };
}

function planRemoval(cluster: Cluster): UninstallPlan {
  const step: Step = {
    id: 'uninstall',
    title: `Delete the kind cluster ${cluster.name}`,
    phase: 'start',
    node: null,
    conditions: [{ kind: 'succeeds', command: buildIsDeletedCommand(cluster) }],
    actions: [
      {
        kind: 'run',
        command: buildCommand(cluster, 'delete', 'cluster', '--name', cluster.name, '--kubeconfig', FOLDER_KUBECONFIG),
      },
    ],
  };
  return { dataLost: ['The data of its volumes, and the images loaded into it'], steps: [step] };
}

function runScript(cluster: Cluster, node: Node, { name, title, text, test }: NodeScript): Change[] {
  const file = getNodeFilePath(node, name);
  const [engine, container] = [getEngineName(cluster), getKindContainerName(cluster, node)];
  return [
    textFile(file, text),
    addStep({
      id: file,
      title: `${title} in ${container}`,
      phase: 'policy',
      node: null,
      conditions: [succeeds([engine, 'exec', container, ...test])],
      actions: [{ kind: 'run', command: { argv: [engine, 'exec', '-i', container, 'sh', '-s'] }, stdinFile: file }],
    }),
  ];
}

/** If the container engine runs in a virtual machine, only the engine knows the kernel that the nodes use. */
function getKernelFacts(host: Facts): Facts {
  const engine = findEngine(host);
  if (host.os.family !== 'macos' && engine?.separateKernel !== true) return host;
  return {
    ...host,
    kernel: engine?.kernel ?? null,
    cgroups: { version: engine?.cgroupVersion ?? null, controllers: null },
    cpus: engine?.cpus ?? null,
    memoryMiB: engine?.memoryMiB ?? null,
    selinux: { mode: null, configured: null, policyPackages: null },
    apparmor: { enabled: engine?.apparmor ?? null, parser: null },
    swapMiB: null,
    diskFreeMiB: null,
    firewall: null,
    modules: {},
    sysctls: {},
  };
}

export const kind: Distro = {
  id: 'kind',
  label: 'kind',
  summary: 'To learn or test: containers, gone in one command',
  provider: 'containers',
  releases: KIND_IMAGES.map(({ tag, ...image }) => ({ minor: parseMinor(tag), tag, image })),
  config: {
    defaultNetwork: { podCidr: '10.244.0.0/16', serviceCidr: '10.96.0.0/16' },
    draft: draftCluster,
    findTargets: ({ nodes }, key, node) => [
      { file: KIND_FILE, path: node === undefined ? [key] : ['nodes', nodes.indexOf(node), key] },
    ],
    getImmutableSettings: (cluster) => ({ engine: getEngineName(cluster) }),
    setKubeletOption: (_, __, { field, value }) => [
      set({ file: KIND_FILE, document: 'KubeletConfiguration', path: [field] }, value),
    ],
  },
  addons: {
    chooseCni: (setting) => resolveAddonName(setting, ['kindnet']),
    chooseIngress: (setting) => resolveAddonName(setting, []),
    findDisabled: ({ networking }) => ({ cni: isMap(networking) && networking.disableDefaultCNI === true }),
    listBundled: () => ['local-path'],
    getContext: getAddonContext,
    listNamespaces: () => ['local-path-storage'],
    cniPlugins: ['host-local', 'loopback', 'portmap', 'ptp'],
  },
  requirements: {
    getNodeRequirements: (cluster) => ({
      // This is an estimate, because kind states no minimum.
      memoryMiB: cluster.nodes.reduce((sum, { role }) => sum + (role === 'worker' ? 512 : 1024), 0),
      cpus: 1,
      listeningPorts: [],
      openPorts: [],
    }),
    tools: ['kind', 'kubectl'],
    // kind needs cgroup namespaces.
    minKernel: '4.6',
    listArchitectures: () => ['amd64', 'arm64'],
    engine: 'any',
  },
  security: {},
  nodes: {
    getKernelFacts,
    provideFile: (cluster, node, file, to) => [buildKindMount(cluster, node, file, to)],
    runScript,
  },
  lifecycle: {
    resume: planResume,
    planRemoval,
  },
  paths: {},
};

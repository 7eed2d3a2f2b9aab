import type { AddonContext } from '../../addons/addon.ts';
import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { KIND_IMAGES } from '../../catalog/kind.ts';
import { minorOf } from '../../catalog/versions.ts';
import { addStep, type Change, set, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, controlPlanes, type Node, nodeFile } from '../../model/cluster.ts';
import { type Command, formatCommand, shellLine } from '../../model/command.ts';
import { engineOf, type Facts } from '../../model/facts.ts';
import { isMap } from '../../model/spec.ts';
import { type Action, OWN_KUBECONFIG, type Step, succeeds } from '../../model/step.ts';
import { kubeconfigStep, ownAccess } from '../common/node-steps.ts';
import { offerAddon } from '../common/offers.ts';
import type { Brief, Distro, NodeScript, Removal } from '../distro.ts';
import { configChanges, KIND_FILE, mount } from './config.ts';
import { containerOf, engineName, kindOn } from './names.ts';
import { describeNetwork } from './network.ts';

function kindCommand(cluster: Cluster, ...args: string[]): Command {
  return kindOn(engineName(cluster), ...args);
}

function setting(cluster: Cluster): AddonContext {
  const exposure = { by: 'host-ports', hostname: containerOf(cluster, cluster.nodes[0]) } as const;
  return { access: ownAccess(null, 'kubectl'), exposure };
}

/** Succeeds only if kind answers and does not list the cluster. `wrap` puts that test into a longer shell line. */
function testGone(cluster: Cluster, wrap = (test: string): string => test): Command {
  const { argv, env } = kindCommand(cluster, 'get', 'clusters');
  const test = `all=$(${shellLine(argv)}) && ! printf '%s\\n' "$all" | grep -qxF -- "$0"`;
  return { argv: ['sh', '-c', wrap(test), cluster.name], env };
}

/** Runs the shell line if the cluster is gone, and otherwise does nothing. */
function runIfGone(cluster: Cluster, line: string): Action {
  return { kind: 'run', command: testGone(cluster, (test) => `if ${test}; then ${line}; fi`) };
}

function changes(cluster: Cluster, brief: Brief): Change[] {
  const named = ['--name', cluster.name];
  const kubeconfig = kindCommand(cluster, 'get', 'kubeconfig', ...named);
  const create = kindCommand(
    cluster,
    'create',
    'cluster',
    ...named,
    '--config',
    KIND_FILE,
    '--kubeconfig',
    OWN_KUBECONFIG,
  );
  const remove = formatCommand(kindCommand(cluster, 'delete', 'cluster', ...named));
  const mounted = brief.admission === null ? [] : controlPlanes(cluster).map((node) => nodeFile(node, ADMISSION_FILE));
  return [
    ...configChanges(cluster, brief),
    addStep({
      id: 'create',
      title: `Create the kind cluster ${cluster.name}`,
      phase: 'start',
      node: null,
      // The first also holds for a stopped cluster.
      holds: [
        { kind: 'succeeds', command: kindCommand(cluster, 'get', 'clusters'), prints: cluster.name },
        { kind: 'succeeds', command: kubeconfig },
      ],
      inputs: [KIND_FILE, ...mounted],
      ifInputsChanged: {
        severity: 'error',
        fix: `Undo the change, or delete the cluster with all that is in it: ${remove}`,
      },
      // kind writes this file last of all, so while it is empty the cluster is half made.
      prepare: [runIfGone(cluster, `umask 077; : >${OWN_KUBECONFIG}`)],
      actions: [{ kind: 'run', command: create }],
      rollBack: [runIfGone(cluster, `rm -f ${OWN_KUBECONFIG}`)],
      alsoCreates: describeNetwork(engineName(cluster)),
      advice: `If a half-made cluster is left, remove it: ${remove}`,
    }),
    ...kubeconfigStep(setting(cluster).access, { from: kubeconfig }, `kind-${cluster.name}`),
  ];
}

/** kind has no command for this. Podman's nodes stay down after a reboot, and Docker's after `docker stop`. */
function resume(cluster: Cluster): Step {
  const engine = engineName(cluster);
  const list = (...states: string[]): Command => {
    const filters = [`label=io.x-k8s.kind.cluster=${cluster.name}`, ...states.map((state) => `status=${state}`)];
    return { argv: [engine, 'ps', '--all', '--quiet', ...filters.flatMap((filter) => ['--filter', filter])] };
  };
  const each = (verb: string, from: Command): Action => ({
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
    holds: [{ kind: 'silent', command: list('created', 'exited', 'paused') }],
    actions: [each('unpause', list('paused')), each('start', list('created', 'exited'))],
  };
}

function removal(cluster: Cluster): Removal {
  const step: Step = {
    id: 'uninstall',
    title: `Delete the kind cluster ${cluster.name}`,
    phase: 'start',
    node: null,
    holds: [{ kind: 'succeeds', command: testGone(cluster) }],
    actions: [
      {
        kind: 'run',
        command: kindCommand(cluster, 'delete', 'cluster', '--name', cluster.name, '--kubeconfig', OWN_KUBECONFIG),
      },
    ],
  };
  return { loses: ['The data of its volumes, and the images loaded into it'], steps: [step] };
}

function runScript(cluster: Cluster, node: Node, { name, title, text, test }: NodeScript): Change[] {
  const file = nodeFile(node, name);
  const [engine, container] = [engineName(cluster), containerOf(cluster, node)];
  return [
    textFile(file, text),
    addStep({
      id: file,
      title: `${title} in ${container}`,
      phase: 'policy',
      node: null,
      holds: [succeeds([engine, 'exec', container, ...test])],
      actions: [{ kind: 'run', command: { argv: [engine, 'exec', '-i', container, 'sh', '-s'] }, stdinFile: file }],
    }),
  ];
}

/** Where the engine runs in a virtual machine, only the engine knows the kernel that counts. */
function nodeFacts(host: Facts): Facts {
  const engine = engineOf(host);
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
  releases: KIND_IMAGES.map(({ tag, ...image }) => ({ minor: minorOf(tag), tag, image })),
  config: {
    defaultNetwork: { podCidr: '10.244.0.0/16', serviceCidr: '10.96.0.0/16' },
    draft: changes,
    findTargets: ({ nodes }, key, node) => [
      { file: KIND_FILE, path: node === undefined ? [key] : ['nodes', nodes.indexOf(node), key] },
    ],
    getImmutableSettings: (cluster) => ({ engine: engineName(cluster) }),
    setKubeletOption: (_, __, { field, value }) => [
      set({ file: KIND_FILE, document: 'KubeletConfiguration', path: [field] }, value),
    ],
  },
  addons: {
    chooseCni: (answer) => offerAddon(answer, ['kindnet']),
    chooseIngress: (answer) => offerAddon(answer, []),
    findDisabled: ({ networking }) => ({ cni: isMap(networking) && networking.disableDefaultCNI === true }),
    getContext: setting,
    listNamespaces: () => ['local-path-storage'],
    cniPlugins: ['host-local', 'loopback', 'portmap', 'ptp'],
  },
  requirements: {
    getNodeNeeds: (cluster) => ({
      // An estimate: kind states no minimum.
      memoryMiB: cluster.nodes.reduce((sum, { role }) => sum + (role === 'worker' ? 512 : 1024), 0),
      cpus: 1,
      listens: [],
      open: [],
    }),
    tools: ['kind', 'kubectl'],
    // For cgroup namespaces.
    minKernel: '4.6',
    listArchitectures: () => ['amd64', 'arm64'],
    engine: 'any',
  },
  security: {},
  nodes: {
    getKernelFacts: nodeFacts,
    provideFile: (cluster, node, file, to) => [mount(cluster, node, file, to)],
    runScript,
  },
  lifecycle: {
    resume,
    planRemoval: removal,
  },
  paths: {},
};

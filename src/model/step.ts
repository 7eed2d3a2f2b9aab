import type { Command } from './command.ts';
import type { Finding, Severity } from './finding.ts';

/** A value that only `apply` learns, and sends on over stdin. A plan holds just the way to it. */
export type Secret = (
  | { from: 'variable'; name: string }
  | { from: 'file'; path: string }
  /** What the command prints there, or the first group of `pattern` in that. */
  | { from: 'node'; node: string; command: Command; pattern?: string }
) & {
  /** For a `user:password` that goes into a header or a URL. */
  encoding?: 'base64' | 'url';
  /** It is only a fact of the node, such as the name of an interface, so logs may show it. */
  isPublic?: boolean;
};

/** A file of the folder and its place on a host. */
export interface Placement {
  file: string;
  to: string;
  mode?: number;
  /** By the text in the file that each replaces, in this order. */
  secrets?: Readonly<Record<string, Secret>>;
}

/** What `destroy` runs on the node. It must also pass where the action never got done. */
export interface Undo {
  command: Command;
  /** Run before the action. What it prints becomes the last argument of `command`. */
  remembering?: Command;
}

/** Where the workstation may find an API server whose own kubeconfig names it as seen from its node. */
export interface ApiRoute {
  /** In the order to try them. If none answers, the way is an ssh tunnel. */
  addresses: readonly string[];
  /** Those that its certificate is known to hold. */
  certified: readonly string[];
}

/** Nodes of the running cluster, and the kubectl that reaches it. */
export interface ClusterNodes {
  kubectl: readonly string[];
  /** `node` is the name in the spec, and `name` that of the Node object. */
  nodes: readonly { node: string; name: string }[];
}

/** kubeadm reads a config file only in `init`. Later it takes the settings from ConfigMaps of the cluster. */
export interface KubeadmConfigUpdate {
  kind: 'update-kubeadm-config';
  /** As root runs it on the step's node. */
  kubectl: readonly string[];
  /** The first node's config. The cluster gets those of its settings that it lacks. */
  file: string;
  /** The minor of an upgrade. Without it, only the kubelet's settings are updated, for a node that joins. */
  upgradeTo?: number;
  /** Without these settings a kubelet would not start, so the action then fails. */
  kubeletNeeds: Readonly<Record<string, boolean>>;
}

/** Paths without a leading `/` are in the generated folder. Only commands on the workstation run there. */
export type Action = (
  | { kind: 'run'; command: Command; stdinFile?: string }
  /** Runs a script of the folder as root, with the node's proxy settings. */
  | { kind: 'script'; file: string; args?: readonly string[]; firstOnPath?: string }
  /** Run again while the API server says that something it needs is not there yet. */
  | { kind: 'submit'; command: Command; input?: string }
  | { kind: 'pipe'; from: Command; to: Command }
  /** What it replaces is backed up on the node, and `destroy` puts that back. */
  | ({ kind: 'install'; mode: number } & Placement)
  /** The same for a file of any size and content. */
  | { kind: 'upload'; file: string; to: string; mode: number }
  /** Writes the secret alone, for root alone. */
  | { kind: 'hand-over'; secret: Secret; to: string }
  /** Keeps a copy on the node of a file that a command is about to edit. Its `undo` takes the edit back. */
  | { kind: 'back-up'; path: string }
  /**
   * Takes away files that earlier runs placed, with their backups, and puts back what they replaced. The step with the
   * ledger key `invalidates` then runs again.
   */
  | { kind: 'remove-files'; paths: readonly string[]; invalidates?: string; afterwards: readonly Command[] }
  /** Copies each file that `apply` wrote, and that was edited since, into `folder` on the node. */
  | { kind: 'keep-edited'; folder: string; alsoWritten: readonly string[] }
  /** Runs `command`, unless `test` prints something. Then the user gets `finding` instead. */
  | { kind: 'run-unless-found'; test: Command; command: Command; finding: Finding }
  /** One of kubeusher's own scripts, as root. `name` is its `$0`. */
  | { kind: 'own-script'; name: string; text: string; args: readonly string[] }
  | KubeadmConfigUpdate
  /** Ends when the node is back. */
  | { kind: 'reboot' }
  /** Writes into each node's record whether it is cordoned. `mayBeDown` is for before a step that may repair the API. */
  | ({ kind: 'note-cordons'; mayBeDown?: boolean } & ClusterNodes)
  /** Cordons or uncordons each node, so that it is as it was noted. */
  | ({ kind: 'restore-cordons' } & ClusterNodes)
  /** Keeps what the command prints as the folder's private kubeconfig, and merges that into the user's. */
  | ({ kind: 'kubeconfig'; context: string } & KubeconfigSource)
) & {
  /** Where this holds the action is left out, and so is never undone. */
  unless?: Condition;
  undo?: Undo;
};

/** How an action tells the user something when the run is over. */
export type Warn = (finding: Finding) => void;

export interface KubeconfigSource {
  from: Command;
  /** The node with the API, where that is not the step's own. `from` runs there, unless the file is the folder's. */
  remote?: { node: string; isInFolder?: boolean } & ApiRoute;
}

export interface WorkloadsReady {
  kind: 'workloads-ready';
  kubectl: readonly string[];
  /** Arguments for `kubectl get`, a list for each call. */
  queries: readonly (readonly string[])[];
  /** Parts of names that must be among them: a distribution creates some workloads minutes after it starts. */
  expected: readonly string[];
  /** More such arguments, for the user's own manifests. What they find never counts as one of `expected`. */
  manifests?: readonly (readonly string[])[];
}

export type Condition =
  /** Exits 0 and, with `prints`, has that among the words of its output. `node` is for another than the step's. */
  | { kind: 'succeeds'; command: Command; prints?: string; node?: string; input?: string }
  /** Exits 0 and prints nothing. */
  | { kind: 'silent'; command: Command }
  | ({ kind: 'installed' } & Placement)
  | { kind: 'uploaded'; file: string; to: string }
  /** The file holds the secret, and nothing else. */
  | { kind: 'handed-over'; secret: Secret; to: string }
  | ({ kind: 'kubeconfig-current' } & KubeconfigSource)
  | { kind: 'nodes-ready'; kubectl: readonly string[]; count: number }
  /** With `version`, their kubelets' versions also begin with that. */
  | { kind: 'named-nodes-ready'; kubectl: readonly string[]; names: readonly string[]; version?: string }
  /** Ready, by a status from the machine's present boot. It also holds while the Node `unlessDown` is not Ready. */
  | ({ kind: 'ready-since-boot'; unlessDown?: string } & ClusterNodes)
  /** No node's record has a cordon that is yet to be restored. */
  | { kind: 'cordons-restored' }
  /** The others are Ready, or this node is out already. `command` prints the nodes as JSON. */
  | { kind: 'dispensable'; command: Command; name: string; others: readonly string[] }
  /** All the pods there, and at least this many. */
  | { kind: 'pods-ready'; kubectl: readonly string[]; namespace: string; count: number }
  | WorkloadsReady;

/** Objects that kubectl applies. */
export interface ManifestContents {
  kind: 'manifests';
  /** Such as `-f FILE`. */
  source: readonly string[];
  /** Prints the objects, where `source` is the standard input. */
  from?: Command;
  isServerSide?: boolean;
}

/** A Helm release. */
export interface ChartContents {
  kind: 'chart';
  name: string;
  namespace: string;
  /** helm's arguments that name the chart. */
  source: readonly string[];
  /** The values file. */
  values: string;
  /** helm's arguments that keep the chart's IngressClass from being the default. */
  notDefaultClass?: readonly string[];
}

export type Contents = ManifestContents | ChartContents;

/** Steps run in this order. */
export const PHASES = [
  'host',
  'upgrade',
  'install',
  'start',
  'access',
  'policy',
  'network',
  'addons',
  'apps',
  'wait',
  'proof',
] as const;
export type Phase = (typeof PHASES)[number];

/** A wanted state, how to tell that it holds, and what to do when it does not. */
export interface Step {
  /** Unique among the steps of a node. */
  id: string;
  title: string;
  phase: Phase;
  /** The node that it runs on; `null` is the machine that runs kubeusher. */
  node: string | null;
  holds: readonly Condition[];
  /** With this, it holds only if a finished run is on record with the same actions and these files unchanged. */
  inputs?: readonly string[];
  /** Counts as one more input. */
  restsOn?: string;
  /** The actions cannot be repeated. Changed inputs are then a failure, or only a warning, with this as the way on. */
  ifInputsChanged?: { severity: Severity; fix: string };
  /** Watched before the actions, until it holds. */
  waitsFor?: Condition;
  /** Run just before the actions. Unlike those, they are no part of what is put on record. */
  prepare?: readonly Action[];
  actions: readonly Action[];
  /** Something that the actions create in passing if it is missing. `destroy` then removes it as a step of its own. */
  alsoCreates?: { id: string; title: string; isMissing: Condition; remove: Command };
  /** The actions as release 0.1.0 put them on record, where the difference changes nothing on the node. */
  earlierActions?: readonly Action[];
  /** Files that its scripts may write whole, so that `destroy` can tell whether they were edited since. */
  writes?: readonly string[];
  /** What must be seen after the actions, where that is not `holds`: exit code 0 proves little. */
  result?: readonly Condition[];
  /** The result takes time, so it is watched until the time limit. */
  waits?: boolean;
  /** For a host step: its node reboots after the actions, always or only if the result is not yet seen. */
  reboot?: 'always' | 'if-needed';
  /** What it means for these nodes' records, by default all of them, that it is done. */
  marks?: { nodes?: readonly string[] } & (
    | { as: 'started' | 'rebooting' | 'rebooted' }
    | { as: 'moving' | 'moved'; release: string }
  );
  /** What it puts into the cluster. `apply` checks whose that is, and keeps it in the folder's inventory. */
  installs?: Contents;
  /** What to type in place of the actions, where those are safe only once `apply` has looked at the cluster. */
  byHand?: readonly string[];
  /** Run at the end, also after a failure. */
  cleanUp?: readonly Command[];
  /** Run after a failure or an interruption of the actions. */
  rollBack?: readonly Action[];
  /** Read-only commands whose output explains a failure. */
  evidence?: readonly Command[];
  /** How to go on after a failure that no pitfall explains. */
  advice?: string;
}

/** Lanes that run side by side, each a list of steps in order. */
export type Stage = readonly (readonly Step[])[];

/** What never goes into version control: the journal, logs and keys. */
export const LOCAL_DIR = '.kubeusher/local';

/** The folder's private kubeconfig. Steps name it, so the user's current context never redirects them. */
export const OWN_KUBECONFIG = `${LOCAL_DIR}/kubeconfig`;

/** On a node: its record, its lock, backups and downloads. `destroy` removes it. */
export const NODE_DIR = '/var/lib/kubeusher';

/** On a node, during `destroy`: stand-ins for `ip` and others, which keep an uninstaller from what is not its own. */
export const GUARDS_DIR = `${NODE_DIR}/guards`;

/** On a node: `NAME=value` lines that both sh and systemd read. */
export const PROXY_FILE = '/etc/kubeusher/proxy.env';

export function run(...argv: string[]): Action {
  return { kind: 'run', command: { argv } };
}

export function asRoot(...argv: string[]): Command {
  return { argv, root: true };
}

export function runAsRoot(...argv: string[]): Action {
  return { kind: 'run', command: asRoot(...argv) };
}

export function succeeds(argv: readonly string[], options: { prints?: string; root?: boolean } = {}): Condition {
  const { prints, root } = options;
  return { kind: 'succeeds', command: { argv, ...(root && { root }) }, ...(prints !== undefined && { prints }) };
}

/** The parts of a step that copy files of the folder to their places on a host. */
export function placing(...placements: Placement[]): { holds: Condition[]; actions: Action[] } {
  return {
    holds: placements.map((placement) => ({ ...placement, kind: 'installed' })),
    actions: placements.map(({ mode = 0o644, ...placement }) => ({ kind: 'install', ...placement, mode })),
  };
}

import type { UnknownHostKey } from '../host/transport/ssh-connection.ts';
import type { Facts } from '../model/facts.ts';
import { LOCAL, type NodeSpec } from '../model/spec.ts';
import { type FieldParser, MAX_NODES, parseAddress, parseNodeHost, parseNodeName } from '../spec/fields.ts';
import { HELP } from './help.ts';
import { expandHostRanges } from './host-ranges.ts';
import {
  addHosts,
  assignHost,
  assignRole,
  type NodeDraft,
  type NodeDrafts,
  removeNodeDraft,
  updateNodeDraft,
} from './node-drafts.ts';
import type { Dialog } from './nodes-view.ts';
import { listOsChoices, UNKNOWN_OS } from './os-choices.ts';
import type { Prober } from './prober.ts';
import type { Choice, Menu, TextPrompt } from './prompts.ts';

/** One node of the nodes screen, with everything that its dialogs need. */
export interface NodeDialogContext {
  drafts: NodeDrafts;
  nodes: readonly NodeSpec[];
  node: NodeSpec;
  index: number;
  facts: Facts | undefined;
  prober: Prober;
}

type DialogResult = string | Dialog;
type MenuAction = Choice & { run(): DialogResult };

export const NO_ADDRESS = 'none';
const HOST_FORMS = 'host, user@host or ssh://user@host:port';

const editNode = ({ drafts, index }: NodeDialogContext, change: NodeDraft): string =>
  JSON.stringify(updateNodeDraft(drafts, index, change));

/** Accepts an address or nothing. The plain prompts need the word "none", because an empty line takes the default. */
const optionalAddress: FieldParser = (text) =>
  text === '' || text.toLowerCase() === NO_ADDRESS ? { value: '' } : parseAddress(text);

function createHostField(others: readonly NodeDraft[]): FieldParser {
  return (text) => {
    const result = parseNodeHost(text);
    // ssh would treat all of `host:2222` as a hostname.
    const [, host, port] = /^([^:]+):(\d+)$/.exec(text) ?? [];
    if (port !== undefined) return { fix: `To give a port, write ssh://${host}:${port}.` };
    if ('fix' in result || text === 'ssh')
      return { fix: `${text || 'That'} is not a host. Use ${HOST_FORMS}, and put ssh options in ~/.ssh/config.` };
    return others.some((other) => other.host === result.value) ? { fix: `${text} is already a node.` } : result;
  };
}

export function buildAddHostsDialog(drafts: NodeDrafts): Dialog<TextPrompt> {
  const check: FieldParser = (text) => {
    const withKnownHost = drafts.entries.filter(({ host }) => host !== undefined);
    for (const word of text.split(/[\s,]+/).filter(Boolean)) {
      const hosts = expandHostRanges(word);
      if ('fix' in hosts) return hosts;
      for (const host of hosts) {
        const result = createHostField(withKnownHost)(host);
        if ('fix' in result) return result;
        if (withKnownHost.push({ host: result.value }) > MAX_NODES) return { fix: `Enter at most ${MAX_NODES} hosts.` };
      }
    }
    const added = withKnownHost.filter((entry) => !drafts.entries.includes(entry));
    return { value: added.map(({ host }) => host).join(' ') };
  };
  const hint = 'Type ssh hosts, such as admin@192.0.2.10 or node[5-7], or local.';
  return {
    prompt: { kind: 'text', title: 'Which hosts?', hint, initial: '', check },
    answer: (value) => JSON.stringify(addHosts(drafts, value.split(' ').filter(Boolean))),
  };
}

function buildTextDialog(prompt: Omit<TextPrompt, 'kind'>, answer: (value: string) => DialogResult): Dialog {
  return { prompt: { kind: 'text', ...prompt }, answer };
}

/** The cursor starts on `initial`, or else on the first action. */
function buildActionDialog(
  text: Pick<Menu, 'title' | 'about' | 'help'>,
  actions: MenuAction[],
  initial?: string,
): Dialog {
  const choices = actions.map(({ run: _, ...choice }) => choice);
  const prompt: Menu = { kind: 'menu', ...text, choices, initial: initial ?? choices[0]?.value ?? '' };
  const dialog: Dialog = {
    prompt,
    answer: (value) => actions.find((action) => action.value === value)?.run() ?? dialog,
  };
  return dialog;
}

function buildOsDialog(context: NodeDialogContext, change: NodeDraft = {}): Dialog {
  const { name, os = UNKNOWN_OS } = context.node;
  const systems = listOsChoices('Unknown');
  const choices = systems.some(({ value }) => value === os)
    ? systems
    : [{ value: os, label: os, hint: '' }, ...systems];
  return {
    prompt: { kind: 'menu', title: `Which OS does ${name} run?`, help: HELP.os, choices, initial: os },
    answer: (value) => editNode(context, { ...change, os: value === UNKNOWN_OS ? undefined : value }),
  };
}

function buildKeepAction(context: NodeDialogContext): MenuAction {
  const hasStored = context.facts !== undefined && context.facts.assumedFrom === undefined;
  return {
    value: 'keep',
    label: 'Keep it, files only',
    hint: `Uses ${hasStored ? 'its stored facts' : 'an assumed OS'}; apply when it is reachable`,
    run: () => (hasStored ? editNode(context, { isFilesOnly: true }) : buildOsDialog(context, { isFilesOnly: true })),
  };
}

function buildHostAction({ drafts, nodes, node, index }: NodeDialogContext, ifUnchanged?: () => Dialog): MenuAction {
  const prompt = {
    title: `Which host should ${node.name} use?`,
    hint: `Type ${HOST_FORMS}, or ${LOCAL} for this machine.`,
    initial: node.host ?? '',
    check: createHostField(nodes.filter((other) => other !== node)),
  };
  const answer = (host: string): DialogResult =>
    host === node.host ? (ifUnchanged?.() ?? JSON.stringify(drafts)) : JSON.stringify(assignHost(drafts, index, host));
  return {
    value: 'host',
    label: 'Edit the host',
    hint: node.host ?? 'None yet',
    run: () => buildTextDialog(prompt, answer),
  };
}

function buildRenameAction(context: NodeDialogContext): MenuAction {
  const { nodes, node } = context;
  const check: FieldParser = (text) => {
    const result = parseNodeName(text);
    const isTaken = 'value' in result && nodes.some((other) => other !== node && other.name === result.value);
    return isTaken ? { fix: 'Another node has that name.' } : result;
  };
  const hint = 'The name is used for the Kubernetes node and for its generated files.';
  const prompt = { title: `What is the new name for ${node.name}?`, hint, initial: node.name, check };
  const run = (): Dialog => buildTextDialog(prompt, (name) => editNode(context, { name, hasPlaceholderName: false }));
  return { value: 'name', label: 'Rename', hint: 'Change its name in Kubernetes and in the files', run };
}

function buildAddressAction(context: NodeDialogContext): MenuAction {
  const { node, facts } = context;
  const detected = facts?.assumedFrom === undefined ? facts?.network.address : undefined;
  const prompt = {
    title: `At which address do the other nodes reach ${node.name}?`,
    hint: `For a host with several networks. Type ${NO_ADDRESS} to use its default address.`,
    initial: node.address ?? '',
    check: optionalAddress,
  };
  return {
    value: 'address',
    label: 'Set its address',
    hint: `Used by the other nodes${(node.address ?? detected) ? ` (now ${node.address ?? detected})` : ''}`,
    run: () => buildTextDialog(prompt, (value) => editNode(context, { address: value || undefined })),
  };
}

function buildRoleAction({ drafts, node, index }: NodeDialogContext): MenuAction {
  const isWorker = node.role === 'worker';
  return {
    value: 'role',
    label: `Make it a ${isWorker ? 'control plane' : 'worker'}`,
    hint: isWorker ? 'Runs the API server and etcd' : 'Runs only your pods',
    run: () => JSON.stringify(assignRole(drafts, index, isWorker ? 'control-plane' : 'worker')),
  };
}

function buildRemoveAction({ drafts, index }: NodeDialogContext): MenuAction {
  const hint = 'Only from this list; the machine is not changed';
  return { value: 'remove', label: 'Remove', hint, run: () => JSON.stringify(removeNodeDraft(drafts, index)) };
}

/** Retries every failed host, because one cause, such as a key missing from ssh-agent, often affects several. */
function buildRetryAction(context: NodeDialogContext, host: string): MenuAction {
  const { prober, nodes } = context;
  const failed = nodes.flatMap((node) => (prober.getStatus(node.host)?.state === 'failed' && node.host) || []);
  const hosts = failed.includes(host) ? failed : [host];
  const run = (): string => {
    for (const target of hosts) prober.retry(target);
    return editNode(context, { isFilesOnly: false });
  };
  const hint =
    hosts.length > 1 ? `Retries all ${hosts.length} hosts that failed` : 'After you have fixed something on the host';
  return { value: 'retry', label: 'Probe again', hint, run };
}

/** The cursor starts on "keep", so that pressing Enter alone never trusts a key. */
function buildHostKeyDialog(context: NodeDialogContext, key: UnknownHostKey): Dialog {
  const run = (): string => {
    context.prober.trust(key);
    return editNode(context, { isFilesOnly: false });
  };
  const about = [
    `ssh does not know ${key.host} yet. Its ${key.keyType} key is`,
    `  ${key.fingerprint}`,
    "Compare it with what your provider shows, or run this on the host's console:",
    `  ssh-keygen -lf /etc/ssh/ssh_host_${key.keyType.toLowerCase()}_key.pub`,
  ];
  const trust = { value: 'trust', label: 'Trust this key', hint: 'ssh adds it to your known_hosts file', run };
  const actions = [trust, buildKeepAction(context), buildHostAction(context), buildRemoveAction(context)];
  return buildActionDialog(
    { title: `Trust this host key to connect to ${context.node.host}?`, about, help: HELP.hostKey },
    actions,
    'keep',
  );
}

/** If the node blocks the wizard, only the actions that let it continue are offered. */
export function buildNodeDialog(context: NodeDialogContext, isObstacle: boolean): Dialog {
  const { node, prober, drafts, index } = context;
  const status = prober.getStatus(node.host);
  if (status?.state === 'unknown-key' && !drafts.entries[index]?.isFilesOnly)
    return buildHostKeyDialog(context, status.key);
  const edits = [
    buildRoleAction(context),
    buildRenameAction(context),
    buildHostAction(context),
    buildAddressAction(context),
  ];
  const retryActions = node.host === undefined || status === undefined ? [] : [buildRetryAction(context, node.host)];
  const title = `What do you want to do with ${node.name}?`;
  if (status?.state === 'failed') {
    const text = { title, about: [status.message, status.fix], help: HELP.failedNode };
    const actions: MenuAction[] = [
      // A host that is left as it was has no typo, so the cursor moves on to the action that lets the wizard continue.
      buildHostAction(context, () => buildActionDialog(text, actions, 'keep')),
      ...retryActions,
      buildRemoveAction(context),
      buildKeepAction(context),
      ...(isObstacle ? [] : edits.filter(({ value }) => value !== 'host')),
    ];
    return buildActionDialog(text, actions);
  }
  const hint = node.os ?? 'Currently unknown';
  const assume = { value: 'os', label: 'Assume an OS', hint, run: () => buildOsDialog(context) };
  const actions = [...edits, ...(node.host === undefined ? [assume] : retryActions), buildRemoveAction(context)];
  return buildActionDialog({ title, help: HELP.node }, actions);
}

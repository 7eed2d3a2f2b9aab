import type { UnknownKey } from '../host/transport/ssh-connection.ts';
import type { Facts } from '../model/facts.ts';
import { LOCAL, type NodeSpec } from '../model/spec.ts';
import { address, destination, type Field, MAX_NODES, nodeName } from '../spec/fields.ts';
import { changed, type Entry, type NodeDrafts, withHost, withHosts, without, withRole } from './node-drafts.ts';
import type { Dialog } from './nodes-view.ts';
import type { Prober } from './prober.ts';
import type { Choice, Menu, TextPrompt } from './prompts.ts';
import { systemChoices, UNKNOWN } from './systems.ts';

/** One node of the roster, with what its dialogs need. */
export interface Subject {
  roster: NodeDrafts;
  nodes: readonly NodeSpec[];
  node: NodeSpec;
  index: number;
  facts: Facts | undefined;
  prober: Prober;
}

type Outcome = string | Dialog;
type Action = Choice & { does(): Outcome };

export const NONE = 'none';
const HOST_FORMS = 'host, user@host or ssh://user@host:port';

const edited = ({ roster, index }: Subject, change: Entry): string => JSON.stringify(changed(roster, index, change));

/** An address, or nothing. The plain prompts need a word for that, since an empty line takes their default. */
const optionalAddress: Field = (text) => (text === '' || text.toLowerCase() === NONE ? { value: '' } : address(text));

function hostAmong(others: readonly Entry[]): Field {
  return (text) => {
    const result = destination(text);
    // ssh would take host:2222 for the name of a host.
    const [, host, port] = /^([^:]+):(\d+)$/.exec(text) ?? [];
    if (port !== undefined) return { fix: `With a port, write ssh://${host}:${port}.` };
    if ('fix' in result || text === 'ssh')
      return { fix: `${text || 'That'} is not a host. Give ${HOST_FORMS}; options belong in ~/.ssh/config.` };
    return others.some((other) => other.host === result.value) ? { fix: `${text} is a node already.` } : result;
  };
}

export function addingDialog(roster: NodeDrafts): Dialog<TextPrompt> {
  const check: Field = (text) => {
    const placed = roster.entries.filter(({ host }) => host !== undefined);
    for (const word of text.split(/[\s,]+/).filter(Boolean)) {
      const result = hostAmong(placed)(word);
      if ('fix' in result) return result;
      if (placed.push({ host: result.value }) > MAX_NODES) return { fix: `Give at most ${MAX_NODES} hosts.` };
    }
    const added = placed.filter((entry) => !roster.entries.includes(entry));
    return { value: added.map(({ host }) => host).join(' ') };
  };
  const hint = 'Type hosts as ssh takes them: admin@192.0.2.10 web2. local is this machine.';
  return {
    prompt: { kind: 'text', title: 'Which hosts?', hint, initial: '', check },
    answer: (value) => JSON.stringify(withHosts(roster, value.split(' ').filter(Boolean))),
  };
}

function textDialog(prompt: Omit<TextPrompt, 'kind'>, answer: (value: string) => string): Dialog {
  return { prompt: { kind: 'text', ...prompt }, answer };
}

/** It starts on `initial`, or else on the first action. */
function actionDialog(title: string, about: string[], actions: Action[], initial?: string): Dialog {
  const choices = actions.map(({ does: _, ...choice }) => choice);
  const prompt: Menu = { kind: 'menu', title, about, choices, initial: initial ?? choices[0]?.value ?? '' };
  const dialog: Dialog = { prompt, answer: (value) => actions.find((one) => one.value === value)?.does() ?? dialog };
  return dialog;
}

function systemDialog(subject: Subject, change: Entry = {}): Dialog {
  const { name, os = UNKNOWN } = subject.node;
  const listed = systemChoices('Not known');
  const choices = listed.some(({ value }) => value === os) ? listed : [{ value: os, label: os, hint: '' }, ...listed];
  return {
    prompt: { kind: 'menu', title: `Which system does ${name} run?`, choices, initial: os },
    answer: (value) => edited(subject, { ...change, os: value === UNKNOWN ? undefined : value }),
  };
}

function keep(subject: Subject): Action {
  const hasStored = subject.facts !== undefined && subject.facts.assumedFrom === undefined;
  return {
    value: 'keep',
    label: 'Keep it, files only',
    hint: `With ${hasStored ? 'its stored facts' : 'an assumed system'}; apply once it answers`,
    does: () => (hasStored ? edited(subject, { isKept: true }) : systemDialog(subject, { isKept: true })),
  };
}

function editHost({ roster, nodes, node, index }: Subject): Action {
  const prompt = {
    title: `Where is ${node.name}?`,
    hint: `Give ${HOST_FORMS}; ${LOCAL} is this machine.`,
    initial: node.host ?? '',
    check: hostAmong(nodes.filter((other) => other !== node)),
  };
  const answer = (host: string): string => JSON.stringify(host === node.host ? roster : withHost(roster, index, host));
  return {
    value: 'host',
    label: 'Edit the host',
    hint: node.host ?? 'None yet',
    does: () => textDialog(prompt, answer),
  };
}

function rename(subject: Subject): Action {
  const { nodes, node } = subject;
  const check: Field = (text) => {
    const result = nodeName(text);
    const isTaken = 'value' in result && nodes.some((other) => other !== node && other.name === result.value);
    return isTaken ? { fix: 'Another node has that name.' } : result;
  };
  const hint = 'Its name in Kubernetes, and that of its files.';
  const prompt = { title: `What is ${node.name} to be called?`, hint, initial: node.name, check };
  const does = (): Dialog => textDialog(prompt, (name) => edited(subject, { name, isStandIn: false }));
  return { value: 'name', label: 'Rename', hint: 'In Kubernetes and in the files', does };
}

function editAddress(subject: Subject): Action {
  const { node, facts } = subject;
  const own = facts?.assumedFrom === undefined ? facts?.network.address : undefined;
  const prompt = {
    title: `Where do the other nodes reach ${node.name}?`,
    hint: `For a host with several networks. Empty, or ${NONE}, leaves it to the host.`,
    initial: node.address ?? '',
    check: optionalAddress,
  };
  return {
    value: 'address',
    label: 'Set its address',
    hint: `Where the other nodes reach it${(node.address ?? own) ? `: now ${node.address ?? own}` : ''}`,
    does: () => textDialog(prompt, (value) => edited(subject, { address: value || undefined })),
  };
}

function switchRole({ roster, node, index }: Subject): Action {
  const isWorker = node.role === 'worker';
  return {
    value: 'role',
    label: `Make it a ${isWorker ? 'control plane' : 'worker'}`,
    hint: isWorker ? 'It then runs the API and etcd' : 'It then runs only your pods',
    does: () => JSON.stringify(withRole(roster, index, isWorker ? 'control-plane' : 'worker')),
  };
}

function remove({ roster, index }: Subject): Action {
  const hint = 'From this list; the machine is not touched';
  return { value: 'remove', label: 'Remove', hint, does: () => JSON.stringify(without(roster, index)) };
}

/** One cause, such as a key that the agent lacks, often stops several hosts. */
function retry(subject: Subject, host: string): Action {
  const { prober, nodes } = subject;
  const failed = nodes.flatMap((node) => (prober.reachOf(node.host)?.is === 'failed' && node.host) || []);
  const hosts = failed.includes(host) ? failed : [host];
  const does = (): string => {
    for (const one of hosts) prober.retry(one);
    return edited(subject, { isKept: false });
  };
  const hint = hosts.length > 1 ? `All ${hosts.length} that gave no login` : 'After mending something';
  return { value: 'retry', label: 'Probe again', hint, does };
}

/** Enter alone never trusts a key. */
function keyDialog(subject: Subject, key: UnknownKey): Dialog {
  const does = (): string => {
    subject.prober.trust(key);
    return edited(subject, { isKept: false });
  };
  const about = [
    `ssh does not know ${key.host} yet. Its ${key.keyType} key is`,
    `  ${key.fingerprint}`,
    'Compare it with what its provider shows, or its own console for:',
    `  ssh-keygen -lf /etc/ssh/ssh_host_${key.keyType.toLowerCase()}_key.pub`,
  ];
  const trust = { value: 'trust', label: 'Trust this key', hint: 'ssh adds it to your known hosts', does };
  const actions = [trust, keep(subject), editHost(subject), remove(subject)];
  return actionDialog(`Do you trust this key, to reach ${subject.node.host}?`, about, actions, 'keep');
}

/** Where the node is holding things up, it starts on the action that lets the wizard go on. */
export function nodeDialog(subject: Subject, isObstacle: boolean): Dialog {
  const { node, prober, roster, index } = subject;
  const reach = prober.reachOf(node.host);
  if (reach?.is === 'unknown-key' && !roster.entries[index]?.isKept) return keyDialog(subject, reach.key);
  const edits = [switchRole(subject), rename(subject), editHost(subject), editAddress(subject)];
  const again = node.host === undefined || reach === undefined ? [] : [retry(subject, node.host)];
  const title = `What about ${node.name}?`;
  if (reach?.is === 'failed') {
    const mending = [...again, editHost(subject), remove(subject), keep(subject)];
    const actions = isObstacle ? mending : [...mending, ...edits.filter(({ value }) => value !== 'host')];
    return actionDialog(title, [reach.message, reach.fix], actions, isObstacle ? 'keep' : undefined);
  }
  const hint = node.os ?? 'Not known now';
  const assume = { value: 'os', label: 'Assume a system', hint, does: () => systemDialog(subject) };
  return actionDialog(title, [], [...edits, ...(node.host === undefined ? [assume] : again), remove(subject)]);
}

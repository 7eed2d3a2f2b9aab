import type { Step } from '../../model/step.ts';
import type { ConnectedNode } from '../connected-node.ts';
import { type Journal, saveJournal } from './journal.ts';
import { formatNodeRecord, type NodeRecord, RECORD_FILE } from './node-record.ts';
import type { StepState } from './step-state.ts';

interface StateLocations {
  nodes: ReadonlyMap<string, ConnectedNode>;
  folder: string;
  journal: Journal;
}

/**
 * Stores finished steps and host changes. Each node keeps its own in its record, and the first node also keeps those of
 * the workstation, so that any clone of the folder can continue. Clusters whose nodes have no records use the folder's
 * journal.
 */
export class StateStore {
  private readonly stored = new Map<ConnectedNode, string>();
  private readonly writing = new Map<ConnectedNode, Promise<void>>();

  constructor(private readonly context: StateLocations) {
    for (const connected of context.nodes.values())
      if (connected.record) this.stored.set(connected, formatNodeRecord(connected.record));
  }

  get(node: Step['node']): StepState {
    return this.findNode(node)?.record ?? this.context.journal;
  }

  /** Changes and saves the records of these nodes. A node without a record is skipped. */
  async update(names: Iterable<string>, change: (record: NodeRecord) => void): Promise<void> {
    const nodes = [...names].flatMap((node) => this.context.nodes.get(node) ?? []);
    for (const { record } of nodes) if (record) change(record);
    await Promise.all(nodes.map((connected) => this.write(connected)));
  }

  async save(node: Step['node']): Promise<void> {
    const connected = this.findNode(node);
    if (connected?.record === undefined) saveJournal(this.context.folder, this.context.journal);
    else await this.write(connected);
  }

  private findNode(node: Step['node']): ConnectedNode | undefined {
    const { nodes } = this.context;
    return node === null ? nodes.values().next().value : nodes.get(node);
  }

  /** Queues the writes for each node, and skips a write that would change nothing. */
  private write(connected: ConnectedNode): Promise<void> {
    const writeIfChanged = async (): Promise<void> => {
      const text = connected.record && formatNodeRecord(connected.record);
      if (text === undefined || text === this.stored.get(connected)) return;
      await connected.host.write(RECORD_FILE, text, { mode: 0o644, root: true });
      this.stored.set(connected, text);
    };
    const written = (this.writing.get(connected) ?? Promise.resolve()).then(writeIfChanged, writeIfChanged);
    this.writing.set(connected, written);
    return written;
  }
}

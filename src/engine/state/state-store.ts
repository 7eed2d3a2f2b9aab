import type { Step } from '../../model/step.ts';
import type { ConnectedNode } from '../connected-node.ts';
import { type Journal, saveJournal } from './journal.ts';
import type { Ledger } from './ledger.ts';
import { type NodeRecord, RECORD_FILE, recordText } from './node-record.ts';

/**
 * Where what is done is kept. A machine keeps its own record, and the first one also that of the steps on the
 * workstation, so that any clone of the folder can go on. Other clusters have only the folder's journal.
 */
export class StateStore {
  private readonly stored = new Map<ConnectedNode, string>();
  private readonly writing = new Map<ConnectedNode, Promise<void>>();

  constructor(
    private readonly looking: { folder: string; journal: Journal; sites: ReadonlyMap<string, ConnectedNode> },
  ) {
    for (const site of looking.sites.values()) if (site.record) this.stored.set(site, recordText(site.record));
  }

  of(node: Step['node']): Ledger {
    return this.siteOf(node)?.record ?? this.looking.journal;
  }

  /** Changes the records of these nodes, those that have one. */
  async update(nodes: Iterable<string>, change: (record: NodeRecord) => void): Promise<void> {
    const sites = [...nodes].flatMap((node) => this.looking.sites.get(node) ?? []);
    for (const { record } of sites) if (record) change(record);
    await Promise.all(sites.map((site) => this.write(site)));
  }

  async save(node: Step['node']): Promise<void> {
    const site = this.siteOf(node);
    if (site?.record === undefined) saveJournal(this.looking.folder, this.looking.journal);
    else await this.write(site);
  }

  private siteOf(node: Step['node']): ConnectedNode | undefined {
    const { sites } = this.looking;
    return node === null ? sites.values().next().value : sites.get(node);
  }

  /** One write at a time for each node, and none that would change nothing. */
  private write(site: ConnectedNode): Promise<void> {
    const next = async (): Promise<void> => {
      const text = site.record && recordText(site.record);
      if (text === undefined || text === this.stored.get(site)) return;
      await site.host.write(RECORD_FILE, text, { mode: 0o644, root: true });
      this.stored.set(site, text);
    };
    const written = (this.writing.get(site) ?? Promise.resolve()).then(next, next);
    this.writing.set(site, written);
    return written;
  }
}

import type { Facts } from '../model/facts.ts';
import type { NodeSpec } from '../model/spec.ts';
import type { ProbeStatus } from './prober.ts';
import type { Menu, TextPrompt } from './prompts.ts';

/** A question about one node. `answer` returns the new value of the nodes screen, or a follow-up dialog. */
export interface Dialog<Asked extends Menu | TextPrompt = Menu | TextPrompt> {
  prompt: Asked;
  answer(value: string): string | Dialog;
}

export interface NodeProblem {
  message: string;
  fix: string;
}

export interface NodeRow {
  node: NodeSpec;
  /** The state of the probe. It is absent for the workstation and for a node without a host. */
  status?: ProbeStatus;
  /** The node's facts, which may be probed, stored or assumed. */
  facts?: Facts;
  isFilesOnly: boolean;
  problems: NodeProblem[];
  /** Returns the menu of actions for this node. */
  openDialog(): Dialog;
  /** Returns the value of the nodes screen without this node. */
  remove(): string;
}

/** A snapshot of the nodes screen. */
export interface NodesView {
  rows: NodeRow[];
  /** Problems that do not belong to a single node. */
  problems: NodeProblem[];
  addHostsDialog: Dialog<TextPrompt>;
  /** What blocks the next screen: a dialog to answer, or a message about something to wait for or fix. */
  obstacle?: Dialog | string;
}

/** The prompt of the nodes screen. Dialogs change its value, and its view also changes as probes finish. */
export interface NodesPrompt {
  kind: 'nodes';
  title: string;
  help: string;
  initial: string;
  /**
   * Builds the view for a value, and starts probing any new hosts in it. With an `earlier` view it keeps that one's
   * problems, which is much quicker than predicting them.
   */
  buildView(value: string, earlier?: NodesView): NodesView;
  onChange(listener: () => void): () => void;
  waitForProbes(): Promise<void>;
}

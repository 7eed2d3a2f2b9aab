import type { Facts } from '../model/facts.ts';
import type { NodeSpec } from '../model/spec.ts';
import type { Reach } from './prober.ts';
import type { Menu, TextPrompt } from './prompts.ts';

/** A question about one node. Its answer gives the nodes screen's new value, or leads to another question. */
export interface Dialog<Asked extends Menu | TextPrompt = Menu | TextPrompt> {
  prompt: Asked;
  answer(value: string): string | Dialog;
}

export interface Trouble {
  message: string;
  fix: string;
}

export interface NodeRow {
  node: NodeSpec;
  /** Absent for this machine, and for a node without a host. */
  reach?: Reach;
  /** Probed, stored or assumed. */
  facts?: Facts;
  isKept: boolean;
  troubles: Trouble[];
  /** What can be done with it. */
  dialog(): Dialog;
}

/** The nodes as they stand at one moment. */
export interface NodesView {
  rows: NodeRow[];
  /** What is wrong with the nodes as a whole. */
  troubles: Trouble[];
  adding: Dialog<TextPrompt>;
  /** What must be settled before going on: a question, or a thing to wait for or to mend. */
  obstacle?: Dialog | string;
}

/** Its value changes through the board's dialogs, and the board also changes as hosts answer. */
export interface NodesPrompt {
  kind: 'nodes';
  title: string;
  initial: string;
  /** Starts probing the hosts that are new. */
  boardOf(value: string): NodesView;
  onChange(listener: () => void): () => void;
  settled(): Promise<void>;
}

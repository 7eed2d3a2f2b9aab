import type { RemovalPlan } from '../engine/inventory/removal-plan.ts';
import type { SchedulerEvent } from '../engine/scheduler.ts';
import type { Progress } from '../model/progress.ts';
import type { Step } from '../model/step.ts';
import type { Workstation } from './workstation.ts';

/** Asks the user. Each method throws `InterruptedError` on Ctrl-C. */
export interface Prompter {
  confirm(question: string, initial: boolean): Promise<boolean>;
  askText(question: string): Promise<string>;
  askPassword(question: string): Promise<string>;
  /** Returns the value of the chosen entry. The first one is preselected. */
  choose(question: string, choices: { value: string; label: string; hint: string }[]): Promise<string>;
}

/** The tools that would be downloaded, and the cache folder that they would go into. */
export interface ToolDownloads {
  cacheFolder: string;
  tools: { name: string; version: string; source: string }[];
}

/** The events that any operation may emit. */
export type CommonEvent =
  /** A `progress` message is only shown while the user waits, and is left out of logs. */
  | { type: 'message'; level: 'progress' | 'hint' | 'info' | 'warning'; text: string }
  | { type: 'folder-busy'; text: string }
  | { type: 'host-key-unknown'; text: string }
  | { type: 'downloads-proposed'; downloads: ToolDownloads };

/** The event of an operation that works through many files. Each one replaces the one before. */
export type ProgressEvent = Progress & { type: 'progress' };

/** The events of an operation that runs steps. */
export type RunEvent =
  | SchedulerEvent
  | { type: 'run-started'; steps: readonly Step[] }
  /** Also sent after a failure or an interruption. */
  | { type: 'run-ended' }
  | { type: 'objects-unclaimed'; names: readonly string[] }
  | { type: 'prune-planned'; plan: RemovalPlan };

/** Everything that an operation gets from its caller. `Event` is what it emits besides the common events. */
export interface OperationContext<Event = never> {
  /** Absent when there is no terminal to ask on. */
  prompter?: Prompter;
  emit: (event: CommonEvent | Event) => void | Promise<void>;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  /** Given by a caller that already has connections to the nodes. */
  workstation?: Workstation;
}

/** The context of an operation that runs commands, on the workstation or on other machines. */
export interface Session<Event = never> extends OperationContext<Event> {
  workstation: Workstation;
}

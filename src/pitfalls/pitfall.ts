import type { Distro, ProviderId } from '../distros/distro.ts';
import type { KindCluster } from '../distros/kind/names.ts';
import type { Change } from '../manifests/draft/change.ts';
import type { Draft } from '../manifests/draft/draft.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import type { OsFamily } from '../model/facts.ts';
import type { DistroId, Spec } from '../model/spec.ts';

export type Outlook =
  /** The plan takes care of it. */
  | 'prevented'
  | 'note'
  /** It may go wrong, or is unwise. */
  | 'risk'
  /** It will go wrong unless a person mends the host: a warning when generating, an error when applying. */
  | 'mendable'
  /** These answers cannot work. */
  | 'impossible';

export interface Remedy {
  /** Left as a comment above each line that it writes. */
  reason: string;
  changes(draft: Draft): Change[];
}

export interface Forecast {
  outlook: Outlook;
  /** What would go wrong. */
  message: string;
  /** What is done about it, or what to do. */
  fix: string;
  node?: Node;
  remedy?: Remedy;
  /** A default Kubernetes version steers clear of it, for this reason. */
  avoid?: string;
  /** Answers to try first in the search for the nearest that work. */
  instead?: Partial<Spec>;
  /** No other distribution, version, CNI or ingress would help, so none is tried. */
  isBeyondAnswers?: boolean;
}

/** A pattern, and when a line that matches it counts. */
export interface Sign {
  pattern: RegExp;
  /**
   * `certain`: the line names this cause and no other. `likely`, the default: it nearly always means this.
   * `weak`: other causes give the same line, so it is only a warning and comes last.
   */
  telling?: 'certain' | 'likely' | 'weak';
  /** Counts only if this matches somewhere in the same log too. */
  with?: RegExp;
  /** Does not count if this matches somewhere in the same log. */
  unless?: RegExp;
  /** `with` and `unless` look only this many lines up and down. 0 is the line itself. */
  within?: number;
  /** Does not count if this matches further down: the trouble has passed. */
  until?: RegExp;
  /** Counts only when it has happened this often, for what a healthy start also prints a few times. */
  repeats?: number;
}

/** What is known about where a log comes from. With `null`, a fix must be right for any. */
export interface FixContext {
  distro: DistroId | null;
  family: OsFamily | null;
  /** Known for a folder's own kind cluster, and not from a log. */
  kindCluster?: KindCluster;
  /** The pattern's named groups. Only plain words are here, which are safe in a command as they stand. */
  captured: Readonly<Record<string, string | undefined>>;
}

/** How it shows in a log. */
export interface Signs {
  /** Each is tried on one line at a time, with no colours or escapes and with single spaces. */
  patterns: readonly (RegExp | Sign)[];
  /** What is wrong, in one sentence. */
  cause: string;
  /** Why it happens. */
  why?: string;
  /** A line that starts with `$ ` is a command to copy. */
  fix: string | ((scene: FixContext) => string);
  /** The ids of pitfalls that can bring this one about. Where a log shows both, this is ranked under that. */
  follows?: readonly string[];
}

/** One known way for a set-up to fail. */
export interface Pitfall {
  id: string;
  /** What goes wrong, for the docs. */
  title: string;
  /** The URLs of the reports, docs or source that it rests on. */
  sources?: readonly string[];
  /** How the plan rules it out by construction, with no finding. For the docs and `explain`. */
  prevention?: string;
  /** Limits `predict` to clusters whose nodes come from these providers. It does not limit `signs`. */
  providers?: readonly ProviderId[];
  /** Limits `predict` to these distributions in the same way. */
  distros?: readonly DistroId[];
  predict?(cluster: Cluster, distro: Distro): Forecast[];
  signs?: Signs;
  /** The spec's `skip` cannot soften it. */
  firm?: boolean;
}

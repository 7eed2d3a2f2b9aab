import type { Lock, UserManifest } from '../model/cluster.ts';
import type { Facts } from '../model/facts.ts';
import type { Level, Spec } from '../model/spec.ts';
import type { SpecSource } from '../spec/parse-spec.ts';

/** All that a plan depends on. */
export interface PlanInput {
  spec: Spec;
  /** The file that the spec came from, whose comments and layout are kept. */
  source?: SpecSource;
  lock?: Lock;
  /** The Pod Security level of a folder that kubeusher has written before, for where the lock does not tell. */
  earlierLevel?: Level;
  /** By node name. */
  facts?: ReadonlyMap<string, Facts>;
  /** What to store in place of `facts`, where the two differ only in what changes by the minute. */
  recordedFacts?: ReadonlyMap<string, Facts>;
  /** The nodes whose `facts` this run has read. */
  probedNow?: ReadonlySet<string>;
  workstation?: Facts;
  /** What each of the spec's `manifests` is on disk; by default, files. */
  manifestForms?: ReadonlyMap<string, UserManifest['form']>;
  /** What the spec's folder of `artifacts` holds. */
  artifactFiles?: readonly string[];
  /** The files inside the folder that hold secrets, for its `.gitignore`. */
  privateFiles?: readonly string[];
  installed?: boolean;
  /** The releases of the programs on each node, by node name. They are read only where a paid release is at stake. */
  nodeReleases?: ReadonlyMap<string, readonly string[]>;
  /** By default it has, as every new cluster does. */
  hasAgentToken?: boolean;
  /** What a person can still mend is then an error. */
  applying?: boolean;
}

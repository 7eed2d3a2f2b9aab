import type { Lock, UserManifest } from '../model/cluster.ts';
import type { Facts } from '../model/facts.ts';
import type { PodSecurityLevel, Spec } from '../model/spec.ts';
import type { SpecSource } from '../spec/parse-spec.ts';

/** Each map is keyed by the path as the spec has it. */
export interface UserFiles {
  /** A hash of each local chart's files, or `null` if it does not exist. */
  chartDigests: ReadonlyMap<string, string | null>;
  /** The content of each values file, or `null` if it does not exist. */
  values: ReadonlyMap<string, object | null>;
  mountIsFile: ReadonlyMap<string, boolean>;
  /** The text of each of the spec's `files`, or `null` if it does not exist. */
  nodeFiles: ReadonlyMap<string, string | null>;
}

/** Everything that a plan depends on. */
export interface PlanInput {
  spec: Spec;
  /** The file that the spec came from, whose comments and layout are kept. */
  source?: SpecSource;
  lock?: Lock;
  /** The Pod Security level of a folder that kubeusher wrote earlier. It is used if the lock has no level. */
  earlierLevel?: PodSecurityLevel;
  /** The release that the folder was last generated for, which an edited or deleted lock does not tell. */
  earlierRelease?: { distroLabel: string; name: string };
  /** By node name. */
  facts?: ReadonlyMap<string, Facts>;
  /** The facts to store instead of `facts`, if the two differ only in values that change by the minute. */
  recordedFacts?: ReadonlyMap<string, Facts>;
  /** The nodes whose `facts` this run has read. */
  probedNow?: ReadonlySet<string>;
  workstation?: Facts;
  /** What each of the spec's `manifests` is on disk. The default is `files`. */
  manifestForms?: ReadonlyMap<string, UserManifest['form']>;
  /** What the spec's charts, values files and mounts are on disk. */
  userFiles?: UserFiles;
  /** The newest version of each remote chart that has none in the spec or the lock, by release name. */
  chartVersions?: ReadonlyMap<string, string>;
  /** The files in the spec's artifacts directory. */
  artifactFiles?: readonly string[];
  /** The files inside the folder that hold secrets, for its `.gitignore`. */
  privateFiles?: readonly string[];
  installed?: boolean;
  /** The releases of the binaries on each node, by node name. They are read only if a paid release is involved. */
  nodeReleases?: ReadonlyMap<string, readonly string[]>;
  /** Defaults to true, because every new cluster has an agent token. */
  hasAgentToken?: boolean;
  /** Whether the plan is about to be applied. A problem that the user has to fix is then an error, not a warning. */
  applying?: boolean;
}

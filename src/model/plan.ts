import type { Cluster } from './cluster.ts';
import type { Finding } from './finding.ts';
import type { Spec } from './spec.ts';
import type { Step } from './step.ts';

export interface PlannedFile {
  /** Relative to the generated folder. */
  path: string;
  text: string;
  /**
   * The text before it was shortened: a script for any OS, or a README with a block for each node. It is written if
   * the user's edits depend on it.
   */
  fullText?: string;
}

/** The result for a spec that no cluster can be built from. The findings say why. */
export interface RefusedPlan {
  cluster: null;
  findings: Finding[];
}

/** A plan contains no secret, and no value that is known only at run time. */
export interface Plan {
  cluster: Cluster;
  /** The spec with its defaults filled in. */
  spec: Spec;
  findings: Finding[];
  files: PlannedFile[];
  steps: Step[];
  stepTimeoutMs: number;
}

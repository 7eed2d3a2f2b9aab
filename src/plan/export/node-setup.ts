import type { Step } from '../../model/step.ts';
import { NODE_DIR } from '../../model/step.ts';

/** The folder on a node for the set-up's script, the files that its steps read, and its records. */
export const SETUP_DIR = `${NODE_DIR}/setup`;
/** Where a machine's image must have the spec's `artifacts`, which are too large for an export. */
export const ARTIFACTS_DIR = `${NODE_DIR}/artifacts`;
/** Where the set-up looks for the token, unless a command prints it. */
export const TOKEN_FILE = '/etc/kubeusher/token';
export const SETUP_UNIT = 'kubeusher-setup.service';
/** The set-up ends with this code, `EX_TEMPFAIL`, when it goes on after a reboot. */
export const REBOOT_EXIT_CODE = 75;

/** A pool's node is planned with this name and this address, which the machine replaces with its own. */
export const OWN_NAME = 'own-host-name-of-this-machine';
/** RFC 7600 reserves this address as a dummy. */
export const OWN_ADDRESS = '192.0.0.8';

export interface NodeFile {
  path: string;
  content: string | Buffer;
  mode: number;
}

/** Everything that a machine needs at its first boot. Each format is another way to deliver it. */
export interface NodeSetup {
  /** Names the node and its cluster, for comments. */
  description: string;
  /** Tells this node from any other that a machine may already be. */
  identity: string;
  /** The files that are in place before the script runs. */
  configs: NodeFile[];
  /** The file that runs the script again after a reboot: a systemd unit, or a script for OpenRC. */
  resume: NodeFile;
  script: NodeFile & { content: string };
}

/** A step that only an export has, as lines that call the functions of `templates/export-functions.sh`. */
export interface ShellStep {
  id: string;
  title: string;
  lines: readonly string[];
}

export interface GuardedStep extends Step {
  /** A shell command. If it fails, the machine does not need the step. */
  onlyIf?: string;
}

export type SetupStep = GuardedStep | ShellStep;

export const isPlannedStep = (step: SetupStep): step is GuardedStep => !('lines' in step);

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** Other machines may have to boot, download and reboot first, so a wait for them takes six steps' time. */
export const LONG_LIMIT = '$((6 * step_limit))';

export function formatWait(test: string, limit = '"$step_limit"'): string[] {
  return [`wait_up_to ${limit}`, `until ${test}; do pause; done`];
}

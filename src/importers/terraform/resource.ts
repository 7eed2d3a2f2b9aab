import type { ConfigEntry, SourcePlace } from '../common/entry.ts';

/** The end of a finding's next step. The state has every value that Terraform has computed. */
export const IMPORT_STATE = 'import the state:\n$ terraform show -json | kubeusher import -';

/** An `rke_cluster` of a configuration or a state. */
export interface ClusterResource {
  address: string;
  place: SourcePlace;
  /** Whether `generate` wrote it. Its arguments then keep the provider's defaults from replacing `cluster_yaml`. */
  isGenerated: boolean;
  /** Returns the arguments that are set, with a list of maps for each type of block. */
  readArguments(): ConfigEntry;
}

import type { ConfigEntry, SourcePlace } from '../common/entry.ts';

/** The end of a finding's next step. The state has every value that Terraform has computed. */
export const IMPORT_STATE = 'import the state:\n$ terraform show -json | kubeusher import -';

/** An `rke_cluster` of a configuration or a state. */
export interface ClusterResource {
  address: string;
  place: SourcePlace;
  /** Whether its arguments are known to repeat `cluster_yaml`, so that the provider's defaults replace none of that. */
  repeatsYaml: boolean;
  /** Returns the arguments that are set, with a list of maps for each type of block. */
  readArguments(): ConfigEntry;
}

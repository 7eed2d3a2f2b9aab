import { configEnablesPsp } from '../../addons/pod-security.ts';
import type { PodSecurityLevel, Spec } from '../../model/spec.ts';

type SpecWithConfig = Pick<Spec, 'config' | 'nodes'>;

const ADMISSION_SETTING =
  /admission-control-config-file|pod-security-admission-config-file|"pod_security_configuration"|"name":"PodSecurity"/;

/** Whether the user's `config` gives the API server a Pod Security configuration, in any distribution's syntax. */
export function configSetsAdmission({ config, nodes = [] }: SpecWithConfig): boolean {
  return ADMISSION_SETTING.test(JSON.stringify([config, ...nodes.map((node) => node.config)]));
}

export function hasCisProfile({ config, nodes = [] }: SpecWithConfig): boolean {
  return [config, ...nodes.map((node) => node.config)].some((settings) => String(settings?.profile).startsWith('cis'));
}

/**
 * Returns the value of `podSecurity` that keeps the Pod Security settings of the user's `config` in force, if it has
 * any. `privileged` writes no configuration, so it does not replace the user's.
 */
export function inferPodSecurityLevel({ config = {}, nodes = [] }: SpecWithConfig): PodSecurityLevel | undefined {
  if (configSetsAdmission({ config, nodes }) || configEnablesPsp({ config, nodes })) return 'privileged';
  return hasCisProfile({ config, nodes }) ? 'restricted' : undefined;
}

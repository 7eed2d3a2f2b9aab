import { configEnablesPsp } from '../../addons/pod-security.ts';
import type { Level, Spec } from '../../model/spec.ts';

type Configured = Pick<Spec, 'config' | 'nodes'>;

const OWN_ADMISSION =
  /admission-control-config-file|pod-security-admission-config-file|"pod_security_configuration"|"name":"PodSecurity"/;

/** Whether the user's `config` gives the API server a Pod Security configuration, in any distribution's words. */
export function configSetsAdmission({ config, nodes = [] }: Configured): boolean {
  return OWN_ADMISSION.test(JSON.stringify([config, ...nodes.map((node) => node.config)]));
}

export function hasCisProfile({ config, nodes = [] }: Configured): boolean {
  return [config, ...nodes.map((node) => node.config)].some((keys) => String(keys?.profile).startsWith('cis'));
}

/**
 * The value of `podSecurity` that leaves in force what the user's `config` sets up, if it sets up anything.
 * `privileged` writes no configuration, so it does not replace the user's own.
 */
export function levelOfConfig({ config = {}, nodes = [] }: Configured): Level | undefined {
  if (configSetsAdmission({ config, nodes }) || configEnablesPsp({ config, nodes })) return 'privileged';
  return hasCisProfile({ config, nodes }) ? 'restricted' : undefined;
}

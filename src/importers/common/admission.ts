import { ADDONS } from '../../addons/addons.ts';
import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { isMap, POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../model/spec.ts';

// The namespaces of the distributions and their add-ons, which `generate` exempts wherever they are in use.
const SYSTEM_NAMESPACES = [
  'kube-system',
  'local-path-storage',
  ...ADDONS.flatMap(({ installer, operatorNamespaces = [] }) => [
    ...(installer?.namespace?.podSecurity === 'privileged' ? [installer.namespace.name] : []),
    ...operatorNamespaces,
  ]),
];

function listEntries(value: unknown): [string, unknown][] {
  return Object.entries(isMap(value) ? value : {});
}

/** Returns the Pod Security level of an AdmissionConfiguration, unless it has settings that `podSecurity` lacks. */
export function readAdmissionLevel(admission: unknown): PodSecurityLevel | undefined {
  const [plugin, ...others]: unknown[] = isMap(admission) && Array.isArray(admission.plugins) ? admission.plugins : [];
  if (others.length > 0 || !isMap(plugin) || plugin.name !== 'PodSecurity' || !isMap(plugin.configuration))
    return undefined;
  const { defaults, exemptions } = plugin.configuration;
  const level = POD_SECURITY_LEVELS.find((known) => isMap(defaults) && defaults.enforce === known);
  const isUniform = listEntries(defaults).every(
    ([key, value]) => value === (key.endsWith('-version') ? 'latest' : level),
  );
  const exemptsOnlySystem = listEntries(exemptions).every(([key, names]) =>
    [names ?? []].flat().every((name) => key === 'namespaces' && SYSTEM_NAMESPACES.includes(String(name))),
  );
  return isUniform && exemptsOnlySystem ? level : undefined;
}

export function parseAdmissionLevel(text: string | null): PodSecurityLevel | undefined {
  return text === null ? undefined : readAdmissionLevel(new ManifestFile({ path: '', text }).roots[0]?.value);
}

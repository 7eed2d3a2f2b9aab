import { ADDONS } from '../../addons/addons.ts';
import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { isMap, LEVELS, type Level } from '../../model/spec.ts';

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
export function levelOf(admission: unknown): Level | undefined {
  const [plugin, ...others]: unknown[] = isMap(admission) && Array.isArray(admission.plugins) ? admission.plugins : [];
  if (others.length > 0 || !isMap(plugin) || plugin.name !== 'PodSecurity' || !isMap(plugin.configuration))
    return undefined;
  const { defaults, exemptions } = plugin.configuration;
  const level = LEVELS.find((known) => isMap(defaults) && defaults.enforce === known);
  const isUniform = listEntries(defaults).every(
    ([key, value]) => value === (key.endsWith('-version') ? 'latest' : level),
  );
  const exemptsOnlySystem = listEntries(exemptions).every(([key, names]) =>
    [names ?? []].flat().every((name) => key === 'namespaces' && SYSTEM_NAMESPACES.includes(String(name))),
  );
  return isUniform && exemptsOnlySystem ? level : undefined;
}

export function levelIn(text: string | null): Level | undefined {
  return text === null ? undefined : levelOf(new ManifestFile({ path: '', text }).roots[0]?.value);
}

import type { Document } from 'yaml';
import baseline from '../../templates/psp-baseline.yaml?raw';
import restricted from '../../templates/psp-restricted.yaml?raw';
import system from '../../templates/psp-system.yaml?raw';
import { type Change, textFile, yamlFile } from '../manifests/draft/change.ts';
import { formatYamlDocuments, toYamlDocuments } from '../manifests/draft/documents.ts';
import type { Cluster } from '../model/cluster.ts';
import { formatShellLine } from '../model/command.ts';
import type { PodSecurityLevel, Spec } from '../model/spec.ts';
import type { ClusterAccess } from './addon.ts';
import { addManifestStep } from './install/kubectl.ts';

export const FIRST_WITH_PSA = 23;
export const LAST_WITH_PSP = 24;
export const ADMISSION_FILE = 'admission.yaml';
export const ADMISSION_HEADER = 'The Pod Security level of every namespace that has no label of its own.';
export const PSP_FILE = 'manifests/10-pod-security-policies.yaml';
export const NAMESPACES_FILE = 'manifests/00-namespaces.yaml';

const FIRST_WITH_EPHEMERAL_VOLUMES = 19;
const RBAC = 'rbac.authorization.k8s.io';
const MODES = ['enforce', 'audit', 'warn'];

/** Returns what enforces the spec's Pod Security level: PodSecurityPolicy or Pod Security admission. */
export function getPodSecurityMechanism({ podSecurity, release }: Cluster): 'psp' | 'psa' | null {
  if (podSecurity === 'privileged') return null;
  return release.minor >= FIRST_WITH_PSA ? 'psa' : 'psp';
}

/** Whether the user's `config` enables PSP admission, in any distribution's syntax. */
export function configEnablesPsp({ config, nodes = [] }: Pick<Spec, 'config' | 'nodes'>): boolean {
  const text = JSON.stringify([config, ...nodes.map((node) => node.config)]);
  return /enable-admission-plugins(?:","value)?[\s"'\\:=]+[\w,]*PodSecurityPolicy|"pod_security_policy":true/.test(
    text,
  );
}

export function buildAdmissionConfig({ podSecurity, release }: Cluster, exempt: readonly string[]): object {
  const defaults = MODES.flatMap((mode) => [
    [mode, podSecurity],
    [`${mode}-version`, 'latest'],
  ]);
  const configuration = {
    apiVersion: `pod-security.admission.config.k8s.io/${release.minor >= 25 ? 'v1' : 'v1beta1'}`,
    kind: 'PodSecurityConfiguration',
    defaults: Object.fromEntries(defaults),
    exemptions: { usernames: [], runtimeClasses: [], namespaces: exempt },
  };
  const plugins = [{ name: 'PodSecurity', configuration }];
  return { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration', plugins };
}

/** `kubectl apply` on an existing namespace would remove other labels, and might lower its Pod Security level. */
function formatLabelCommand({ kubectl }: ClusterAccess, name: string, level: PodSecurityLevel | undefined): string {
  const create = formatShellLine([...kubectl, 'create', 'namespace', name]);
  if (level === undefined) return create;
  const labels = MODES.map((mode) => `pod-security.kubernetes.io/${mode}=${level}`);
  const label = formatShellLine([...kubectl, 'label', 'namespace', name, ...labels]);
  return name === 'default' ? label : `${create} && ${label}`;
}

export function buildNamespaceChanges(
  access: ClusterAccess,
  levels: ReadonlyMap<string, PodSecurityLevel | undefined>,
  isExisting: boolean,
): Change[] {
  if (levels.size === 0) return [];
  const namespaces = [...levels].map(([name, level]) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: {
      name,
      labels: level && Object.fromEntries(MODES.map((mode) => [`pod-security.kubernetes.io/${mode}`, level])),
    },
  }));
  const note = `# These commands have the effect of ${NAMESPACES_FILE}, but replace no existing label.`;
  const manualCommands = isExisting
    ? [note, ...[...levels].map(([name, level]) => formatLabelCommand(access, name, level))]
    : undefined;
  return [
    yamlFile(NAMESPACES_FILE, 'Namespaces, each with the Pod Security level that its pods need.', namespaces),
    addManifestStep(access, NAMESPACES_FILE, 'policy', manualCommands),
  ];
}

function buildBinding(name: string, role: string, groups: readonly string[]): object {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: `kubeusher:psp:${name}` },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: `kubeusher:psp:${role}` },
    subjects: groups.map((group) => ({ apiGroup: RBAC, kind: 'Group', name: group })),
  };
}

/** The role has the same name for both levels, so that applying a stricter level revokes the looser one. */
function buildDefaultPolicy(level: 'baseline' | 'restricted', minor: number): Document[] {
  // An API server refuses a policy that names a kind of volume which it does not know.
  const policy = { baseline, restricted }[level];
  const supported = minor >= FIRST_WITH_EPHEMERAL_VOLUMES ? policy : policy.replace(' ephemeral,', '');
  const rule = { apiGroups: ['policy'], resources: ['podsecuritypolicies'], verbs: ['use'] };
  const role = {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRole',
    metadata: { name: 'kubeusher:psp:everybody' },
    rules: [{ ...rule, resourceNames: [`kubeusher-${level}`] }],
  };
  return [
    ...toYamlDocuments(supported),
    ...toYamlDocuments([role, buildBinding('everybody', 'everybody', ['system:authenticated'])]),
  ];
}

/** With `privileged`, ordinary pods are left to the distribution's or the user's own policies. */
export function buildPspChanges(
  access: ClusterAccess,
  level: PodSecurityLevel,
  exempt: readonly string[],
  minor: number,
): Change[] {
  // The binding names groups, because a RoleBinding needs its namespace, and an operator creates some of these later.
  const accounts = exempt.filter((name) => name !== 'kube-system').map((name) => `system:serviceaccounts:${name}`);
  const documents = [
    ...toYamlDocuments(system),
    ...toYamlDocuments(accounts.length > 0 ? [buildBinding('add-ons', 'privileged', accounts)] : []),
    ...(level === 'privileged' ? [] : buildDefaultPolicy(level, minor)),
  ];
  return [textFile(PSP_FILE, formatYamlDocuments(documents)), addManifestStep(access, PSP_FILE, 'policy')];
}

import { object, POD_TEMPLATE_YAML } from './upgrades.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';

export const NAMESPACE = object('v1', 'Namespace', '', 'shop');

export const policy = (rules = '') =>
  object(
    'policy/v1beta1',
    'PodSecurityPolicy',
    `spec:\n  runAsUser: { rule: MustRunAs, ranges: [{ min: 1500, max: 1600 }] }\n  requiredDropCapabilities: [ALL]\n${rules}`,
    'tight',
  );

export const ROLE = object(
  RBAC,
  'ClusterRole',
  'rules: [{ apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use] }]\n',
  'use',
);

export const BINDING = object(
  RBAC,
  'ClusterRoleBinding',
  'roleRef: { kind: ClusterRole, name: use }\nsubjects: [{ kind: Group, name: "system:authenticated" }]\n',
  'use',
);

/** Builds a Deployment in the namespace `shop`. `pod` is an extra line for its pod spec. */
export const workload = (name = 'web', pod = '') =>
  object(
    'apps/v1',
    'Deployment',
    `  namespace: shop\nspec:\n  selector: { matchLabels: { app: web } }\n${POD_TEMPLATE_YAML}${pod && `      ${pod}\n`}`,
    name,
  );

export const documents = (...texts: string[]) => texts.join('---\n');

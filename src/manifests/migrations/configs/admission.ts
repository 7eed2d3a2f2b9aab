import type { Cursor } from '../../edit/cursor.ts';
import { climb, type Ladder } from './api-versions.ts';
import type { Scope } from './scope.ts';

const ADMISSION: Ladder = [
  { apiVersion: 'apiserver.k8s.io/v1alpha1', since: 0 },
  { apiVersion: 'apiserver.config.k8s.io/v1', since: 17 },
];

const POD_SECURITY: Ladder = [
  { apiVersion: 'pod-security.admission.config.k8s.io/v1alpha1', since: 22 },
  { apiVersion: 'pod-security.admission.config.k8s.io/v1beta1', since: 23 },
  { apiVersion: 'pod-security.admission.config.k8s.io/v1', since: 25 },
];

const AUDIT_V1 = 'audit.k8s.io/v1';
const OLD_AUDIT_GONE_IN = 24;

export function upgradePodSecurityConfig(scope: Scope, root: Cursor): void {
  climb(scope, root, POD_SECURITY);
}

export function upgradeAdmissionConfig(scope: Scope, root: Cursor): void {
  climb(scope, root, ADMISSION);
  for (const plugin of root.at('plugins').items()) upgradePodSecurityConfig(scope, plugin.at('configuration'));
}

/** v1 has the same fields, and is older than any minor that can be upgraded from. */
export function upgradeAuditPolicy(scope: Scope, root: Cursor): void {
  const at = root.at('apiVersion');
  if (scope.to < OLD_AUDIT_GONE_IN || !/^audit\.k8s\.io\/v1(?:alpha|beta)1$/.test(at.text ?? '')) return;
  scope.changed('config-api-version', at, `Moved the audit policy from ${at.text} to ${AUDIT_V1}.`);
  at.set(AUDIT_V1);
}

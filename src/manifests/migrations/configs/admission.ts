import type { Cursor } from '../../edit/cursor.ts';
import { type ApiVersionHistory, advanceApiVersion } from './api-versions.ts';
import type { ConfigContext } from './config-context.ts';

const ADMISSION: ApiVersionHistory = [
  { apiVersion: 'apiserver.k8s.io/v1alpha1', since: 0 },
  { apiVersion: 'apiserver.config.k8s.io/v1', since: 17 },
];

const POD_SECURITY: ApiVersionHistory = [
  { apiVersion: 'pod-security.admission.config.k8s.io/v1alpha1', since: 22 },
  { apiVersion: 'pod-security.admission.config.k8s.io/v1beta1', since: 23 },
  { apiVersion: 'pod-security.admission.config.k8s.io/v1', since: 25 },
];

const AUDIT_V1 = 'audit.k8s.io/v1';
const OLD_AUDIT_GONE_IN = 24;

export function upgradePodSecurityConfig(context: ConfigContext, root: Cursor): void {
  advanceApiVersion(context, root, POD_SECURITY);
}

export function upgradeAdmissionConfig(context: ConfigContext, root: Cursor): void {
  advanceApiVersion(context, root, ADMISSION);
  for (const plugin of root.at('plugins').items()) upgradePodSecurityConfig(context, plugin.at('configuration'));
}

/** v1 has the same fields, and every minor that can be upgraded from supports it. */
export function upgradeAuditPolicy(context: ConfigContext, root: Cursor): void {
  const at = root.at('apiVersion');
  if (context.to < OLD_AUDIT_GONE_IN || !/^audit\.k8s\.io\/v1(?:alpha|beta)1$/.test(at.text ?? '')) return;
  context.reportChange('config-api-version', at, `Moved the audit policy from ${at.text} to ${AUDIT_V1}.`);
  at.set(AUDIT_V1);
}

import { expect, it } from 'vitest';
import { importFiles } from './support.ts';

const importEtcd = (etcd: string) =>
  importFiles({ c: `nodes: [{address: a, role: [controlplane, etcd]}]\nservices: {etcd: ${etcd}}` }, 'c', 'rke2');

it.each([
  ['{snapshot: true, creation: 6h, retention: 24h}', '0 */6 * * *', 4, 0],
  ['{snapshot: true}', '0 */12 * * *', 6, 0],
  ['{creation: 5m0s, retention: 1h}', '*/5 * * * *', 12, 0],
  ['{creation: 168h, retention: 400h}', '0 0 * * 0', 3, 0],
  ['{backup_config: {interval_hours: 24, safe_timestamp: true, timeout: 9}, creation: 1h}', '0 0 * * *', 6, 0],
  ['{backup_config: {interval_hours: 5, retention: 8}}', '0 */4 * * *', 10, 1],
  ['{creation: daily}', '0 */12 * * *', 6, 1],
])("converts RKE's %s", (etcd, cron, retention, warnings) => {
  const { spec, findings } = importEtcd(etcd);
  expect(spec.config).toEqual({ 'etcd-snapshot-schedule-cron': cron, 'etcd-snapshot-retention': retention });
  expect(findings.filter(({ severity, line }) => severity === 'warning' && line === 2)).toHaveLength(warnings);
});

it.each(['{snapshot: false}', '{backup_config: {enabled: false}}'])('turns snapshots off for %s', (etcd) => {
  expect(importEtcd(etcd).spec.config?.['etcd-disable-snapshots']).toBe(true);
});

it('converts the timeout for S3', () => {
  const { spec } = importEtcd('{backup_config: {timeout: 600, s3backupconfig: {bucket_name: b}}}');
  expect(spec.config).toMatchObject({ 'etcd-s3': true, 'etcd-s3-timeout': '600s' });
});

import { join } from 'node:path';
import { LAST_WITH_PSP } from '../../addons/pod-security.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { getConfigPath } from '../../distros/rancher/config.ts';
import { formatYamlDocuments, toYamlDocuments } from '../../manifests/draft/documents.ts';
import type { NativeConfig } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';

/** Maps each RKE service to its component name in RKE2. */
export const RKE2_COMPONENT_NAMES: ReadonlyMap<string, string> = new Map([
  ['etcd', 'etcd'],
  ['kube-api', 'kube-apiserver'],
  ['kube-controller', 'kube-controller-manager'],
  ['scheduler', 'kube-scheduler'],
  ['kubelet', 'kubelet'],
  ['kubeproxy', 'kube-proxy'],
]);

export const S3_KEYS: ReadonlyMap<string, string> = new Map([
  ['bucket_name', 'etcd-s3-bucket'],
  ['endpoint', 'etcd-s3-endpoint'],
  ['region', 'etcd-s3-region'],
  ['folder', 'etcd-s3-folder'],
  ['access_key', 'etcd-s3-access-key'],
  ['secret_key', 'etcd-s3-secret-key'],
]);

const AUDIT_FLAGS = { max_age: 'maxage', max_backup: 'maxbackup', max_size: 'maxsize', path: 'path', format: 'format' };

export function appendToConfigList(config: NativeConfig, key: string, items: readonly unknown[]): void {
  if (items.length > 0) config[key] = [config[key] ?? [], items].flat();
}

/** Saves a file that the servers need, and returns its path on the servers. */
function saveServerFile(job: ImportJob, entry: ConfigEntry, name: string, text: string): string {
  const [saved, target] = [join(job.folder, job.save(`files/${name}`, text)), getConfigPath('rke2', name)];
  const message = `${entry.name} must be a separate file in RKE2, and apply does not copy it to the nodes.`;
  job.report('warning', 'import-node-file', entry, message, `Copy ${saved} to ${target} on every server.`);
  return target;
}

function saveYamlServerFile(job: ImportJob, entry: ConfigEntry, name: string): string | undefined {
  const value = entry.take();
  return value instanceof Object
    ? saveServerFile(job, entry, name, formatYamlDocuments(toYamlDocuments([value])))
    : undefined;
}

function takeComponent(service: ConfigEntry, component: string, config: NativeConfig): void {
  const flags = [...service.at('extra_args').remaining, ...service.at('extra_args_array').remaining];
  const args = flags.flatMap((flag) => [flag.take() ?? []].flat().map((value) => `${flag.key}=${value}`));
  appendToConfigList(config, `${component}-arg`, args);
  // RKE2's kubelet does not run in a container, so it has no keys for variables or mounts.
  if (component === 'kubelet') return;
  appendToConfigList(config, `${component}-extra-env`, [service.at('extra_env').take() ?? []].flat());
  const binds = service.at('extra_binds').remaining.filter(({ text = '' }) => /^[^:]+:[^:]+(:r[ow])?$/.test(text));
  const mounts = binds.map((bind) => bind.takeText());
  appendToConfigList(config, `${component}-extra-mount`, mounts);
}

function toCronSchedule(hours: number): string | undefined {
  if (!Number.isInteger(hours) || hours <= 0) return undefined;
  if (hours === 24) return '0 0 * * *';
  return 24 % hours === 0 ? `0 */${hours} * * *` : undefined;
}

function takeBackups(job: ImportJob, backup: ConfigEntry, config: NativeConfig): void {
  if (backup.at('enabled').take() === false) config['etcd-disable-snapshots'] = true;
  const interval = backup.at('interval_hours');
  config['etcd-snapshot-schedule-cron'] = toCronSchedule(Number(interval.scalar));
  if (interval.take() !== undefined && config['etcd-snapshot-schedule-cron'] === undefined)
    job.drop(interval, 'no cron schedule has that interval', 'Set etcd-snapshot-schedule-cron in config.');
  config['etcd-snapshot-retention'] = backup.at('retention').take();
  const s3 = backup.at('s3backupconfig');
  if (s3.at('bucket_name').exists) config['etcd-s3'] = true;
  for (const [key, name] of S3_KEYS) config[name] = s3.at(key).take();
  const authority = s3.at('custom_ca');
  if (authority.exists)
    config['etcd-s3-endpoint-ca'] = saveServerFile(job, authority, 's3-ca.pem', `${authority.take()}`);
}

function takeAudit(job: ImportJob, audit: ConfigEntry, config: NativeConfig): void {
  const enabled = audit.at('enabled');
  if (enabled.take() !== true) return;
  const settings = audit.at('configuration');
  config['audit-policy-file'] = saveYamlServerFile(job, settings.at('policy'), 'audit-policy.yaml');
  if (config['audit-policy-file'] === undefined)
    job.drop(
      enabled,
      'RKE2 needs a policy to write an audit log, and this file has none',
      'Set audit-policy-file in config.',
    );
  for (const [key, flag] of Object.entries(AUDIT_FLAGS)) {
    const value = settings.at(key).take();
    if (value !== undefined) appendToConfigList(config, 'kube-apiserver-arg', [`audit-log-${flag}=${value}`]);
  }
}

function takeApi(job: ImportJob, api: ConfigEntry, config: NativeConfig): void {
  config['service-node-port-range'] = api.at('service_node_port_range').take();
  takeAudit(job, api.at('audit_log'), config);
  const admission = saveYamlServerFile(job, api.at('admission_configuration'), 'admission-config.yaml');
  if (job.spec.kubernetes === undefined || parseMinor(job.spec.kubernetes) > LAST_WITH_PSP)
    config['pod-security-admission-config-file'] = admission;
  else if (admission !== undefined)
    appendToConfigList(config, 'kube-apiserver-arg', [`admission-control-config-file=${admission}`]);
  const encryption = api.at('secrets_encryption_config', 'enabled');
  if (encryption.take() !== undefined)
    job.reportNote(encryption, `Left out ${encryption.name}, because RKE2 always encrypts Secrets.`);
}

export function takeServices(job: ImportJob, config: NativeConfig): void {
  const services = job.root.at('services');
  for (const [name, component] of RKE2_COMPONENT_NAMES) takeComponent(services.at(name), component, config);
  takeApi(job, services.at('kube-api'), config);
  takeBackups(job, services.at('etcd', 'backup_config'), config);
  const kubelet = services.at('kubelet');
  config['cluster-domain'] = kubelet.at('cluster_domain').take();
  appendToConfigList(config, 'cluster-dns', kubelet.at('cluster_dns_server').takeWords());
  const failsOnSwap = kubelet.at('fail_swap_on').take();
  if (failsOnSwap === true) appendToConfigList(config, 'kubelet-arg', ['fail-swap-on=true']);
}

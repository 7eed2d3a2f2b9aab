import { LAST_WITH_PSP } from '../../addons/pod-security.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { formatYamlDocuments, toYamlDocuments } from '../../manifests/draft/documents.ts';
import type { NativeConfig } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { saveServerFile } from './server-file.ts';
import { takeSnapshots } from './snapshots.ts';

/** Maps each RKE service to its component name in RKE2. */
export const RKE2_COMPONENT_NAMES: ReadonlyMap<string, string> = new Map([
  ['etcd', 'etcd'],
  ['kube-api', 'kube-apiserver'],
  ['kube-controller', 'kube-controller-manager'],
  ['scheduler', 'kube-scheduler'],
  ['kubelet', 'kubelet'],
  ['kubeproxy', 'kube-proxy'],
]);

const AUDIT_FLAGS = { max_age: 'maxage', max_backup: 'maxbackup', max_size: 'maxsize', path: 'path', format: 'format' };

export function appendToConfigList(config: NativeConfig, key: string, items: readonly unknown[]): void {
  if (items.length > 0) config[key] = [config[key] ?? [], items].flat();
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
  takeSnapshots(job, services.at('etcd'), config);
  const kubelet = services.at('kubelet');
  config['cluster-domain'] = kubelet.at('cluster_domain').take();
  appendToConfigList(config, 'cluster-dns', kubelet.at('cluster_dns_server').takeWords());
  const failsOnSwap = kubelet.at('fail_swap_on').take();
  if (failsOnSwap === true) appendToConfigList(config, 'kubelet-arg', ['fail-swap-on=true']);
}

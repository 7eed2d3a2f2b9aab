// How the arguments of rke_cluster become cluster.yml, from `rke/structure_rke_cluster*.go` of
// rancher/terraform-provider-rke v1.7.5.
import keys from '../../catalog/keys/rke.json';
import { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { type KeyTypes, listChildKeys } from '../common/known-keys.ts';
import { parseLocatedYaml } from '../common/located-yaml.ts';
import { hasUnknown, listUnknownNames } from '../common/unknown-values.ts';
import type { TerraformFiles } from './files.ts';

const KEY_TYPES: KeyTypes = keys;

/** Most names differ from those in cluster.yml only in case, hyphens and underscores. These differ in more. */
const RENAMED = new Map(
  Object.entries({
    drain_input: 'node_drain_input',
    roles: 'role',
    ...Object.fromEntries(
      ['aws', 'azure', 'custom', 'openstack', 'vsphere'].map((name) => [
        `${name}_cloud_config`,
        `${name}CloudProvider`,
      ]),
    ),
  }),
);
/** Lists of blocks that are maps in cluster.yml, and the attribute that has each block's key. */
const KEY_ATTRIBUTES = new Map(Object.entries({ virtual_center: 'name', service_override: 'service' }));
/** Maps of cluster.yml that the provider takes as YAML or JSON in a string. */
const ENCODED_MAPS = /(audit_log\.configuration\.policy|event_rate_limit\.configuration|custom_config)$/;
const RUN_OPTIONS = [
  'cert_dir',
  'custom_certs',
  'delay_on_creation',
  'disable_port_check',
  'update_only',
  'dind',
  'dind_dns_server',
  'dind_storage_driver',
  'provisioner',
];

const normalize = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/** Parses YAML in an argument. It stays text if an unknown part of it keeps it from being a map. */
export function parseEmbeddedYaml(job: ImportJob, files: TerraformFiles, entry: ConfigEntry): void {
  const { text = '' } = entry;
  const path = files.paths.get(text);
  const locate = (line: number): ConfigEntry | { file: string; line: number } =>
    path === undefined ? entry : { file: files.locate(path), line };
  try {
    const document = job.takeFirstDocument(parseLocatedYaml({ text, locate }, job.source.file), 'rke');
    if (document?.shape === 'map') entry.replaceWith(document);
  } catch (error) {
    if (!hasUnknown(text)) throw error;
  }
}

/** `ssh_key = file(PATH)` becomes the path, so that the key stays where it is. */
function convertKeyFiles(files: TerraformFiles, owner: ConfigEntry): void {
  for (const entry of [owner.at('ssh_key'), owner.at('ssh_cert')]) {
    const { text = '' } = entry;
    const path = files.paths.get(text) ?? /^file\((.*)\)$/.exec(listUnknownNames(text).join())?.[1];
    if (path === undefined || !entry.exists) continue;
    entry.take();
    owner.at(`${entry.key}_path`).take();
    owner.add(`${entry.key}_path`, path, entry);
  }
}

function convertBlocks(job: ImportJob, entry: ConfigEntry): void {
  const keyAttribute = KEY_ATTRIBUTES.get(entry.key);
  const [first, ...others] = entry.remaining;
  if (keyAttribute !== undefined) {
    const map = ConfigEntry.fromValue({}, entry);
    for (const block of entry.remaining) map.attach(block, block.at(keyAttribute).text ?? '');
    for (const block of map.remaining) block.at('name').take();
    entry.replaceWith(map);
  } else if (first?.shape === 'map') {
    for (const other of others) job.drop(other, 'the provider accepts only one such block', 'Merge it into the first.');
    entry.replaceWith(first);
  }
}

function convertValue(job: ImportJob, files: TerraformFiles, entry: ConfigEntry, pattern: string): void {
  const type = KEY_TYPES[pattern] ?? 'map';
  if (type === 'map' && entry.shape === 'list') convertBlocks(job, entry);
  // A .tf.json file may have one block without a list around it, and Terraform 0.11 allowed the same for an attribute.
  if (type === 'list' && entry.shape === 'map') {
    const list = ConfigEntry.fromValue([], entry);
    list.attach(ConfigEntry.fromValue({}, entry)).replaceWith(entry);
    entry.replaceWith(list);
  }
  const { text } = entry;
  if (text && ENCODED_MAPS.test(pattern)) parseEmbeddedYaml(job, files, entry);
  else if (text && pattern.endsWith('.custom_ca') && !hasUnknown(text))
    entry.set(Buffer.from(text, 'base64').toString());
  else if (entry.shape === 'list') for (const item of entry.remaining) convertMap(job, files, item, `${pattern}[]`);
  else convertMap(job, files, entry, pattern);
}

function convertMap(job: ImportJob, files: TerraformFiles, map: ConfigEntry, pattern: string): void {
  const known = listChildKeys(KEY_TYPES, pattern);
  if (map.shape !== 'map' || known.length === 0) return;
  convertKeyFiles(files, map);
  if (pattern.endsWith('.taints[]') && !map.at('effect').exists) map.add('effect', 'NoSchedule');
  for (const entry of map.remaining) {
    const wanted = normalize(RENAMED.get(entry.key) ?? entry.key);
    const key = known.includes('*') ? '*' : known.find((name) => normalize(name) === wanted);
    if (key === undefined) continue;
    if (key !== '*') entry.moveTo([...map.path, key]);
    convertValue(job, files, entry, pattern === '' ? key : `${pattern}.${key}`);
  }
}

/** Providers before 1.0 had `services_etcd` and `nodes_conf`. Later ones accept them, and ignore them. */
function moveDeprecated(job: ImportJob, files: TerraformFiles, root: ConfigEntry): void {
  const report = (entry: ConfigEntry): void =>
    job.reportDifference(
      entry,
      `${entry.name} is imported, although the provider ignores it from version 1.0.`,
      'If you use a later provider, remove its settings from the spec.',
    );
  for (const entry of root.remaining.filter(({ key }) => key.startsWith('services_'))) {
    report(entry);
    const blocks = root.at('services').exists ? root.at('services') : root.add('services', [{}], entry);
    root.children = root.children.filter((child) => child !== entry);
    (blocks.shape === 'list' ? blocks.children[0] : blocks)?.attach(entry, entry.key.slice('services_'.length));
  }
  const nodes = root.at('nodes_conf');
  if (!nodes.exists || root.at('nodes').exists) return;
  report(nodes);
  for (const item of nodes.moveTo(['nodes']).remaining) parseEmbeddedYaml(job, files, item);
}

/** Gives the arguments of rke_cluster the names and shapes that they have in cluster.yml. */
export function convertArguments(job: ImportJob, files: TerraformFiles, root: ConfigEntry): void {
  for (const option of RUN_OPTIONS.map((key) => root.at(key)).filter(({ exists }) => exists))
    if (option.scalar === false) option.take();
    else
      job.drop(
        option,
        'it says how Terraform runs rke, and cluster.yml has no such key',
        'Check that you do not need it.',
      );
  moveDeprecated(job, files, root);
  convertMap(job, files, root, '');
  // The provider has this argument only to turn off what rke does by default.
  const netfilter = root.at('network', 'enable_br_netfilter');
  if (netfilter.scalar === true) netfilter.take();
}

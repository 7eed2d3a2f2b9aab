import type { Cursor } from '../../manifests/edit/cursor.ts';
import { ConfigEntry } from '../common/entry.ts';
import { createNotImportableError, type ImportJob } from '../common/job.ts';
import { SECRET_REFERENCE_FIX } from '../common/known-keys.ts';
import { openJson } from './hcl/parse-json.ts';
import type { ClusterResource } from './resource.ts';

/** The provider's results. They hold the cluster's keys, certificates and kubeconfig, and are never read. */
const RESULTS =
  /^(id|timeouts|ca_crt|client_(cert|key)|certificates|rke_(state|cluster_yaml)|(internal_)?kube_config_yaml|kube_admin_user|api_server_url|cluster_(domain|cidr|dns_server)|\w+_hosts|running_system_images)$/;

/** For these, `false` or `0` is a setting. For any other argument it is how the state says that it is not set. */
const MEANINGFUL_ZERO = /^(enabled|snapshot|default_backend|enable_br_netfilter|ignore_daemon_sets|grace_period)$/;
/** In a map of the user's own keys, an empty value is a setting too. */
const FREE_FORM = /^(labels|extra_args|options|node_selector)$/;

function removeUnset(parent: ConfigEntry): void {
  parent.children = parent.children.filter((entry) => {
    if (!FREE_FORM.test(entry.key)) removeUnset(entry);
    return (
      entry.children.length > 0 ||
      Boolean(entry.scalar) ||
      (entry.shape === 'scalar' && MEANINGFUL_ZERO.test(entry.key))
    );
  });
}

/** These are arguments, but a state is no place from which a certificate should be copied into a shared file. */
const CERTIFICATES = /^(ca_cert|cert|ssh_cert|custom_ca|apic_user_crt)$/;

export function dropCertificates(job: ImportJob, parent: ConfigEntry): void {
  for (const entry of parent.remaining.filter(({ key }) => !FREE_FORM.test(key))) {
    if (!CERTIFICATES.test(entry.key) || !entry.text) dropCertificates(job, entry);
    else job.drop(entry, 'import copies no certificate from a state', SECRET_REFERENCE_FIX);
  }
}

function toResource(job: ImportJob, address: string, attributes: Cursor): ClusterResource {
  const place = { line: attributes.line };
  const readArguments = (): ConfigEntry => {
    const root = ConfigEntry.fromValue({}, place);
    for (const key of attributes.keys()) if (!RESULTS.test(key)) root.attach(ConfigEntry.from(attributes.at(key)), key);
    removeUnset(root);
    job.reportNote(place, `Read the arguments of ${address}, and none of its keys, certificates or other results.`);
    return root;
  };
  return { address, place, isGenerated: false, readArguments };
}

const isCluster = (resource: Cursor): boolean => resource.at('type').text === 'rke_cluster';

/** Reads a module as `terraform show -json` prints it. */
function listShown(job: ImportJob, module: Cursor): ClusterResource[] {
  const own = module.at('resources').items().filter(isCluster);
  return [
    ...own.map((resource) => toResource(job, resource.at('address').text ?? 'rke_cluster', resource.at('values'))),
    ...module
      .at('child_modules')
      .items()
      .flatMap((child) => listShown(job, child)),
  ];
}

/** Lists the rke_cluster resources of a state file, or of the output of `terraform show -json`. */
export function listStateClusters(job: ImportJob): ClusterResource[] {
  const { file, text } = job.source;
  const root = openJson(file, text);
  if (root.at('planned_values').exists) {
    const fix = 'Import the folder with the .tf files, or run `terraform show -json` without a plan file.';
    throw createNotImportableError(file, 'This is a Terraform plan, not a state.', fix);
  }
  if (root.at('modules').exists)
    throw createNotImportableError(
      file,
      'This state is from Terraform 0.11 or older.',
      'Import the folder with the .tf files.',
    );
  const stored = root
    .at('resources')
    .items()
    .filter(isCluster)
    .flatMap((resource) => {
      const address = [resource.at('module').text ?? [], 'rke_cluster', resource.at('name').text ?? []]
        .flat()
        .join('.');
      // A deposed instance is one that has been replaced, and is waiting to be destroyed.
      const instances = resource
        .at('instances')
        .items()
        .filter((instance) => !instance.at('deposed').exists);
      return instances.map((instance) => toResource(job, address, instance.at('attributes')));
    });
  return [...stored, ...listShown(job, root.at('values', 'root_module'))];
}

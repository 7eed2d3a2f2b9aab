import { dirname } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { MAX_NODES } from '../../spec/fields.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { createNotImportableError, type ImportJob } from '../common/job.ts';
import { dropUnknownValues, hasUnknown, reportUnknown } from '../common/unknown-values.ts';
import { TERRAFORM_FILE } from '../detect-format.ts';
import { DOCUMENT_START } from '../rke/addons.ts';
import { convertArguments, parseEmbeddedYaml } from './arguments.ts';
import { listConfiguredClusters } from './configuration.ts';
import { TerraformFiles } from './files.ts';
import { IMPORT_STATE } from './resource.ts';
import { dropCertificates, listStateClusters } from './state.ts';

/** For these, the provider keeps what `cluster_yaml` says. Any other argument replaces its whole top-level key. */
const YAML_WINS = ['enable_cri_dockerd', 'ignore_docker_version'];
/** The provider replaces these keys of `cluster_yaml` with its defaults, even if they are not arguments. */
const ALWAYS_REPLACED = ['kubernetes_version', 'upgrade_strategy'];

function mergeClusterYaml(job: ImportJob, root: ConfigEntry, yaml: ConfigEntry): void {
  for (const entry of yaml.remaining) {
    const argument = root.at(entry.key);
    entry.moveTo([entry.key]);
    if (!argument.exists && ALWAYS_REPLACED.includes(entry.key) && !job.isGenerated) {
      const message = `The spec has the ${entry.key} of cluster_yaml, but the provider replaces that with its own default.`;
      job.reportDifference(entry, message, 'For a running cluster, check the setting against the cluster.');
    }
    const yamlWins =
      !argument.exists || YAML_WINS.includes(entry.key) || (entry.key === 'ssh_agent_auth' && !argument.scalar);
    const [kept, lost] = yamlWins ? [entry, argument] : [argument, entry];
    if (lost.exists && JSON.stringify(lost.value) !== JSON.stringify(kept.value))
      job.reportDropped(
        lost,
        `This ${lost.name}`,
        `the provider uses the one ${yamlWins ? 'in cluster_yaml' : 'that is an argument'}`,
        'If you want it, add it to the spec.',
      );
    if (yamlWins) root.children = [...root.children.filter((child) => child !== argument), entry];
  }
}

function checkNodeCount({ source }: ImportJob, { children, file = source.file, line }: ConfigEntry): void {
  if (children.length <= MAX_NODES) return;
  const message = `This cluster has more than the limit of ${MAX_NODES} nodes.`;
  throw new InputError('past-limit', message, 'Import it with fewer nodes.', { file, line });
}

/** Keeps the documents of `addons` that are known. */
function dropUnknownAddons(job: ImportJob, addons: ConfigEntry): void {
  const documents = addons.text?.split(DOCUMENT_START) ?? [];
  if (!documents.some(hasUnknown)) return;
  for (const [index, text] of documents.filter((document) => document.trim() !== '').entries())
    if (hasUnknown(text))
      reportUnknown(
        job,
        addons,
        [`Document ${index + 1} of addons`],
        text,
        `List it under manifests, or ${IMPORT_STATE}`,
      );
  addons.set(documents.filter((text) => !hasUnknown(text)).join('---\n'));
  if (addons.text?.trim() === '') addons.take();
}

/** A spec needs a control plane, so a node whose roles are unknown gets all of them if no other node is one. */
function dropUnknownSettings(job: ImportJob, root: ConfigEntry): void {
  const nodes = root.at('nodes').remaining;
  const getRoles = (node: ConfigEntry): string => JSON.stringify(node.at('role').value);
  const unknown = nodes.filter((node) => node.shape === 'map' && hasUnknown(getRoles(node)));
  const hasControlPlane = nodes.some((node) => getRoles(node).includes('controlplane'));
  const roles = unknown.map((node) => node.at('role'));
  dropUnknownValues(
    job,
    root,
    `Add the setting to the spec, give a variable its value in terraform.tfvars, or ${IMPORT_STATE}`,
  );
  for (const [index, node] of unknown.entries()) {
    const known = roles[index]?.takeWords() ?? [];
    const assumed =
      index === 0 && !hasControlPlane ? ['controlplane', 'etcd', 'worker'] : known.length > 0 ? known : ['worker'];
    const entry = node.add('role', assumed, roles[index]);
    job.reportDifference(
      entry,
      `${entry.name} is assumed to be ${assumed.join(', ')}.`,
      "Check the node's role in the spec.",
    );
  }
}

/** Reads Terraform's rke_cluster, and returns the cluster.yml that the provider would give to rke. */
export function readTerraform(job: ImportJob, isState: boolean): ConfigEntry {
  const { file } = job.source;
  const files = new TerraformFiles(job.source);
  const [cluster, ...others] = isState ? listStateClusters(job) : listConfiguredClusters(job, files);
  if (cluster === undefined) {
    const fix = isState
      ? 'Check the workspace, and that the cluster has been applied.'
      : `If it is in a remote module, ${IMPORT_STATE}`;
    throw createNotImportableError(
      TERRAFORM_FILE.test(file) ? dirname(file) : file,
      `This Terraform ${isState ? 'state' : 'configuration'} has no rke_cluster.`,
      fix,
    );
  }
  for (const { address, place } of others)
    job.reportDropped(
      place,
      address,
      `a spec describes one cluster, and this one is ${cluster.address}`,
      'Import it from a file of its own.',
    );

  job.isGenerated = cluster.isGenerated;
  const root = cluster.readArguments();
  const yaml = root.at('cluster_yaml');
  if (yaml.text) parseEmbeddedYaml(job, files, yaml);
  if (yaml.shape === 'map' || yaml.text === '') root.children = root.children.filter((child) => child !== yaml);
  else if (yaml.exists && !hasUnknown(yaml.text ?? ''))
    job.drop(yaml, 'it is not a map of keys and values', 'Correct it and import again.');
  convertArguments(job, files, root);
  if (yaml.shape === 'map') mergeClusterYaml(job, root, yaml);
  checkNodeCount(job, root.at('nodes'));
  if (isState) dropCertificates(job, root);
  dropUnknownAddons(job, root.at('addons'));
  dropUnknownSettings(job, root);
  return root;
}

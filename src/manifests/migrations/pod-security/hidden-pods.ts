import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { toWorkload } from '../../pod-security/workload.ts';
import type { Upgrade } from '../migration.ts';
import { isSopsFile } from '../sops.ts';
import { listAllPolicyDefaults } from './defaults.ts';
import { listPolicyGrants } from './rbac.ts';

const CONTAINERS = /\bcontainers\\?["']?\s*\+?[:=]/;
const WORKLOAD_KIND =
  /\bkind\\?["']?\s*[:=]\s*\\?["']?(Pod|Deployment|(Daemon|Stateful|Replica)Set|ReplicationController|(Cron)?Job)\b/;
const TERRAFORM_WORKLOAD =
  /^[ \t]*resource\s+"kubernetes_(pod|deployment|daemon_?set|stateful_set|replication_controller|(cron_)?job)(_v1)?"/m;

/** Whether a template of manifests has a workload, or a part of one. */
export const mayHavePods = (text: string): boolean =>
  [CONTAINERS, WORKLOAD_KIND, TERRAFORM_WORKLOAD].some((pattern) => pattern.test(text));

/** Whether a file of any purpose defines a whole workload. Other tools have `containers` too, and scripts name kinds. */
export const hasWorkloadText = (text: string): boolean =>
  (WORKLOAD_KIND.test(text) && CONTAINERS.test(text)) || TERRAFORM_WORKLOAD.test(text);

const hidesPods = (file: ManifestFile): boolean =>
  file.isTemplate || isSopsFile(file) ? mayHavePods(file.text) : file.fault !== undefined && hasWorkloadText(file.text);

/** Lists the service accounts of the workloads that can be read. */
function listAccounts({ objects }: Upgrade): Set<string | undefined> {
  const specs = objects.flatMap((object) => toWorkload(object)?.pod.at('spec') ?? []);
  return new Set(specs.map((spec) => spec.at('serviceAccountName').text ?? spec.at('serviceAccount').text));
}

/**
 * Finds the unparsed and encrypted files whose pods may get defaults from one of the policies. Their service accounts
 * cannot be read, so a grant counts unless it is for one account that another workload uses and that the file does not
 * mention.
 */
export function findHiddenPods(upgrade: Upgrade, policies: readonly KubeObject[]): ManifestFile[] {
  const files = upgrade.files.filter(hidesPods);
  if (files.length === 0) return [];
  const mutating = policies
    .filter(({ root }) => listAllPolicyDefaults(new ObjectField(root.value)).length > 0)
    .map(({ name }) => name);
  const subjects = listPolicyGrants(upgrade, mutating)
    .filter((grant) => grant.policies.some((name) => mutating.includes(name)))
    .flatMap((grant) => grant.subjects);
  const known = listAccounts(upgrade);
  const mayApplyTo = (subject: ObjectField, { text }: ManifestFile): boolean => {
    const [kind, name] = [subject.at('kind').text, subject.at('name').text];
    if (kind === 'Group') return /^system:(authenticated$|serviceaccounts\b)/.test(name);
    const account = kind === 'User' ? /^system:serviceaccount:.*:(.*)/.exec(name)?.[1] : name;
    if (account === undefined) return false;
    const named = (text.match(/\bservice_?account(_?name)?\b.*/gi) ?? []).flatMap((line) => line.split(/[^\w.-]+/));
    return account === 'default' || !known.has(account) || named.includes(account);
  };
  return files.filter((file) => subjects.some((subject) => mayApplyTo(subject, file)));
}

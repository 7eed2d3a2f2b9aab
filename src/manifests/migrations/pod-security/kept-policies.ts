import type { Finding } from '../../../model/finding.ts';
import { joinWords } from '../../../util/text.ts';
import type { ManifestFile } from '../../edit/manifest-file.ts';
import { toWorkload } from '../../pod-security/workload.ts';

export const CHOICE_NEEDED = 'enforce-choice-needed';

/** The findings that report that a policy or a grant was removed. */
export const REMOVAL_FINDINGS = ['psp-removed', 'psp-grant-removed', 'psp-enforcement-lost', 'file-emptied'];

const MIGRATED_KINDS = /^(PodSecurityPolicy|Namespace|(Cluster)?Role(Binding)?)$/;
const MAX_NAMED_FILES = 3;

export type PolicyPlace = Pick<Finding, 'file' | 'line' | 'object'>;

/** Whether the migration from PodSecurityPolicy may need to edit this file. */
export function concernsPolicies({ objects }: ManifestFile): boolean {
  return objects.some((object) => MIGRATED_KINDS.test(object.kind) || toWorkload(object) !== undefined);
}

/** `reason` completes the sentence "a.yaml, which it may apply to, …". */
export function reportKeptPolicy(policy: PolicyPlace, paths: readonly string[], reason: string): Finding {
  const unique = [...new Set(paths)];
  const others = unique.length > MAX_NAMED_FILES ? [`${unique.length - MAX_NAMED_FILES} more`] : [];
  return {
    id: 'psp-kept',
    severity: 'error',
    message: `${policy.object} and its grants are kept, because ${joinWords([...unique.slice(0, MAX_NAMED_FILES), ...others])}, which it may apply to, ${reason}.`,
    fix: "Fix those files, and upgrade again. Or give their pods the policy's defaults yourself, and leave the files out of the upgrade.",
    ...policy,
  };
}

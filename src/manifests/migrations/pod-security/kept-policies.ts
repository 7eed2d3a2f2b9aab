import type { Finding } from '../../../model/finding.ts';
import { listed } from '../../../util/text.ts';
import type { ManifestFile } from '../../edit/manifest-file.ts';
import { workloadOf } from '../../pod-security/workload.ts';

export const CHOICE_NEEDED = 'enforce-choice-needed';

/** The findings that say that a policy or a grant is gone. */
export const REMOVAL_FINDINGS = ['psp-removed', 'psp-grant-removed', 'psp-enforcement-lost', 'file-emptied'];

const MIGRATED_KINDS = /^(PodSecurityPolicy|Namespace|(Cluster)?Role(Binding)?)$/;
const NAMED_FILES = 3;

export type PolicyPlace = Pick<Finding, 'file' | 'line' | 'object'>;

/** Whether the move away from PodSecurityPolicy may need to edit this file. */
export function concernsPolicies({ objects }: ManifestFile): boolean {
  return objects.some((object) => MIGRATED_KINDS.test(object.kind) || workloadOf(object) !== undefined);
}

/** `reason` completes the sentence "a.yaml, which it may govern, …". */
export function reportKeptPolicy(policy: PolicyPlace, paths: readonly string[], reason: string): Finding {
  const unique = [...new Set(paths)];
  const others = unique.length > NAMED_FILES ? [`${unique.length - NAMED_FILES} more`] : [];
  return {
    id: 'psp-kept',
    severity: 'error',
    message: `${policy.object} and its grants stay, because ${listed([...unique.slice(0, NAMED_FILES), ...others])}, which it may govern, ${reason}.`,
    fix: "Fix that, and upgrade again. Or give those pods the policy's defaults yourself, and leave their files out of the upgrade.",
    ...policy,
  };
}

import type { Finding } from '../../../model/finding.ts';
import type { ManifestFile } from '../../edit/manifest-file.ts';
import type { Conversion } from '../apis/conversion.ts';
import type { Upgrade } from '../migration.ts';
import type { SourceLocation, UnseenBase } from './kustomization.ts';
import type { ListedResource } from './routes.ts';

/** A finding with one of these ids leaves every file of its family unchanged. */
export const BLOCKING_FINDINGS = ['patch-not-portable', 'patch-without-target'];

/** A resource as it was before the upgrade, and the API version that it was moved to. */
export interface BaseResource extends ListedResource {
  hadSelector: boolean;
  /** Whether it is a CRD that pruned unknown fields. */
  pruned: boolean;
  movedTo: string | undefined;
}

/** The context for updating one kustomization, with the resources that it applies to. */
export interface KustomizationContext {
  upgrade: Upgrade;
  bases: readonly BaseResource[];
  /** Set if some resources are not in the files, so that a patch may be meant for one of them. */
  unseen: UnseenBase | undefined;
}

export const isMoved = ({ movedTo }: BaseResource): boolean => movedTo !== undefined;

export function reportAt(
  upgrade: Upgrade,
  { file, at }: SourceLocation,
  finding: Omit<Finding, 'file' | 'line'>,
): void {
  upgrade.findings.push({ ...finding, file: file.path, line: at.line });
}

export function createWarn(upgrade: Upgrade, file: ManifestFile): Conversion['warn'] {
  return (id, at, message, fix) => reportAt(upgrade, { file, at }, { id, severity: 'warning', message, fix });
}

export function reportUnportable(
  upgrade: Upgrade,
  place: SourceLocation,
  message: string,
  fix = 'Remove this entry, run upgrade, and then add it again, rewritten for the new fields.',
): void {
  reportAt(upgrade, place, { id: 'patch-not-portable', severity: 'error', message, fix });
}

/**
 * Returns the bases whose name matches. If none does, a transformer or a patch may have renamed the object, so all
 * bases are returned, unless the name could belong to a resource that is not in the files.
 */
export function narrowByName(
  { unseen }: KustomizationContext,
  bases: BaseResource[],
  isNamed: (base: BaseResource) => boolean,
): BaseResource[] {
  const named = bases.filter(isNamed);
  return named.length > 0 || unseen !== undefined ? named : bases;
}

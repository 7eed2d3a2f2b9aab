import type { Finding } from '../../../model/finding.ts';
import { groupBy } from '../../../util/group-by.ts';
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
  /** Lists the bases that have this name at some stage of a build, or all of them for `undefined`. */
  listNamed(name: string | undefined): readonly BaseResource[];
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

export function createContext(
  upgrade: Upgrade,
  bases: readonly BaseResource[],
  unseen: UnseenBase | undefined,
): KustomizationContext {
  const byName = groupBy(
    bases.flatMap((base) => base.names.map((name) => ({ name, base }))),
    ({ name }) => name,
  );
  const listNamed = (name: string | undefined): readonly BaseResource[] =>
    name === undefined ? bases : (byName.get(name)?.map(({ base }) => base) ?? []);
  return { upgrade, bases, listNamed, unseen };
}

/**
 * Returns those of the `named` bases that have the right type. If none has, a transformer or a patch may have renamed the
 * object, so all bases of the type are returned, unless the name could belong to a resource that is not in the files.
 */
export function narrowByName(
  { bases, unseen }: KustomizationContext,
  named: readonly BaseResource[],
  hasType: (base: BaseResource) => boolean,
): BaseResource[] {
  const matches = named.filter(hasType);
  return matches.length > 0 || unseen !== undefined ? matches : bases.filter(hasType);
}

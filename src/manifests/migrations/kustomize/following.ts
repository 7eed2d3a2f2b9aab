import type { Finding } from '../../../model/finding.ts';
import type { Upgrade } from '../migration.ts';
import type { Place } from './kustomization.ts';
import type { Resource } from './routes.ts';

/** A finding with one of these ids keeps its whole family as it is. */
export const STOPPERS = ['patch-not-portable', 'patch-without-target'];

/** A resource as it was before the upgrade, and what became of it. */
export interface Base extends Resource {
  hadSelector: boolean;
  movedTo: string | undefined;
}

/** What one kustomization works on. */
export interface Following {
  upgrade: Upgrade;
  bases: readonly Base[];
  /** Some resources are out of sight, so a patch may be for one of them. */
  hasRemotes: boolean;
}

export const isMoved = ({ movedTo }: Base): boolean => movedTo !== undefined;

export function note(upgrade: Upgrade, { file, at }: Place, finding: Omit<Finding, 'file' | 'line'>): void {
  upgrade.findings.push({ ...finding, file: file.path, line: at.line });
}

export function stop(
  upgrade: Upgrade,
  place: Place,
  message: string,
  fix = 'Take it out, upgrade, and put it back for the new fields.',
): void {
  note(upgrade, place, { id: 'patch-not-portable', severity: 'error', message, fix });
}

/** A transformer or a patch may have changed the name, so only beside remote resources must it match. */
export function narrowed({ hasRemotes }: Following, bases: Base[], isNamed: (base: Base) => boolean): Base[] {
  const named = bases.filter(isNamed);
  return named.length > 0 || hasRemotes ? named : bases;
}

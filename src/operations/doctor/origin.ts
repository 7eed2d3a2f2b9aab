import { dirname } from 'node:path';
import type { Origin } from '../../diagnose/origin-hints.ts';
import { DISTROS } from '../../distros/distros.ts';
import { OS_FAMILIES, type OsFamily } from '../../model/facts.ts';
import { parseDistro } from '../../spec/schema.ts';
import { parseFlag } from '../flag-value.ts';
import { type Inputs, requireTypicalFacts } from '../folder/inputs.ts';
import { readKnownFacts } from '../folder/node-facts.ts';

export interface OriginFlags {
  distro?: string;
  os?: string;
}

/** What one authority says about where a log comes from. */
export interface Claim extends Partial<Origin> {
  by: string;
}

/** What the fixes are written for, and who says so. */
export interface Settled extends Origin {
  distroFrom: string | null;
  familyFrom: string | null;
  /** Sentences on what was overruled. */
  doubts: string[];
}

export function readFlagClaim({ distro, os }: OriginFlags): Claim {
  const system = os?.trim().toLowerCase();
  const family = OS_FAMILIES.find((one) => one === system);
  return {
    by: 'the command line',
    distro: parseFlag('--distro', distro, parseDistro),
    family: system === undefined ? undefined : (family ?? requireTypicalFacts(system).os.family),
  };
}

export function readSpecClaim(given: Inputs): Claim {
  const { answers, source } = given;
  const { distro } = answers;
  if (source === undefined || distro === undefined) return { by: 'the spec' };
  // The spec of an existing cluster says nothing of what that runs.
  if (DISTROS[distro].provider === 'existing') return { by: source.file };
  const facts = [...readKnownFacts(given, { ...answers, distro }, dirname(source.file)).values()];
  const [family, other] = new Set<OsFamily | null>(facts.map(({ os }) => os.family));
  return { by: source.file, distro, family: other === undefined ? family : null };
}

/** The earlier a claim, the more it counts. */
export function resolveOrigin(claims: readonly Claim[]): Settled {
  const { distro = null, by: distroFrom = null } = claims.find((claim) => claim.distro) ?? {};
  // One that is about another cluster says nothing about this one's system.
  const fitting = claims.filter((claim) => (claim.distro ?? distro) === distro);
  const { family = null, by: familyFrom = null } = fitting.find((claim) => claim.family) ?? {};
  const doubts = claims.flatMap(({ by, ...said }) => {
    if (said.distro && said.distro !== distro) return `${by} points to ${said.distro}`;
    return said.family && said.family !== family ? `${by} points to the ${said.family} family` : [];
  });
  return { distro, distroFrom, family, familyFrom, doubts };
}

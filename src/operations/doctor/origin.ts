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

/** What one source, such as the command line or the spec, says about where a log comes from. */
export interface OriginClaim extends Partial<Origin> {
  by: string;
}

/** The distribution and OS family that the fixes are written for, and the source of each. */
export interface ResolvedOrigin extends Origin {
  distroFrom: string | null;
  familyFrom: string | null;
  /** A phrase for each claim that was overruled. */
  doubts: string[];
}

export function readFlagClaim({ distro, os }: OriginFlags): OriginClaim {
  const system = os?.trim().toLowerCase();
  const family = OS_FAMILIES.find((candidate) => candidate === system);
  return {
    by: 'the command line',
    distro: parseFlag('--distro', distro, parseDistro),
    family: system === undefined ? undefined : (family ?? requireTypicalFacts(system).os.family),
  };
}

export function readSpecClaim(inputs: Inputs): OriginClaim {
  const { settings, source } = inputs;
  const { distro } = settings;
  if (source === undefined || distro === undefined) return { by: 'the spec' };
  // The spec of an existing cluster does not say which distribution the cluster runs.
  if (DISTROS[distro].provider === 'existing') return { by: source.file };
  const facts = [...readKnownFacts(inputs, { ...settings, distro }, dirname(source.file)).values()];
  const [family, other] = new Set<OsFamily | null>(facts.map(({ os }) => os.family));
  return { by: source.file, distro, family: other === undefined ? family : null };
}

/** An earlier claim takes precedence over a later one. */
export function resolveOrigin(claims: readonly OriginClaim[]): ResolvedOrigin {
  const { distro = null, by: distroFrom = null } = claims.find((claim) => claim.distro) ?? {};
  // A claim about another distribution says nothing about this cluster's OS.
  const matching = claims.filter((claim) => (claim.distro ?? distro) === distro);
  const { family = null, by: familyFrom = null } = matching.find((claim) => claim.family) ?? {};
  const doubts = claims.flatMap(({ by, ...claimed }) => {
    if (claimed.distro && claimed.distro !== distro) return `${by} points to ${claimed.distro}`;
    return claimed.family && claimed.family !== family ? `${by} points to the ${claimed.family} family` : [];
  });
  return { distro, distroFrom, family, familyFrom, doubts };
}

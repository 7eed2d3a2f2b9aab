// The stored form of an assumed OS: its name, and only those facts that differ from a fresh install's.
import { isDeepStrictEqual } from 'node:util';
import type { Facts } from '../../model/facts.ts';
import { getValueAt, isMap } from '../../model/spec.ts';
import { getTypicalFacts } from './typical.ts';

/** In format 1 a missing fact is unknown, whereas here it has its typical value. */
export const ASSUMED_FORMAT = 2;

type Json = Record<string, unknown>;

/** A name without a version stands for the newest one, which a later kubeusher may know differently. */
const namesVersion = (name: string): boolean => /\d/.test(name);

function findTypicalFacts(name: unknown, versionId: unknown): Facts | undefined {
  if (typeof name !== 'string') return undefined;
  const pinned =
    !namesVersion(name) && typeof versionId === 'string' ? getTypicalFacts(`${name}-${versionId}`) : undefined;
  return pinned ?? getTypicalFacts(name);
}

function pickDifferences(facts: Json, typical: Json): Json {
  const entries = Object.entries(facts).flatMap(([key, value]) => {
    const usual = typical[key];
    if (isDeepStrictEqual(value, usual)) return [];
    return [[key, isMap(value) && isMap(usual) ? pickDifferences(value, usual) : value]];
  });
  return Object.fromEntries(entries);
}

function applyDifferences(typical: Json, differences: Json): Json {
  const entries = Object.entries(differences).map(([key, value]) => {
    const usual = typical[key];
    return [key, isMap(value) && isMap(usual) ? applyDifferences(usual, value) : value];
  });
  return { ...typical, ...Object.fromEntries(entries) };
}

/** Returns `undefined` for facts that are not assumed from the name of an OS. */
export function abbreviateAssumedFacts({
  formatVersion: _,
  assumedFrom = '',
  unknown: __,
  ...facts
}: Facts): Json | undefined {
  const typical = findTypicalFacts(assumedFrom, facts.os.versionId);
  if (typical === undefined) return undefined;
  const os = namesVersion(assumedFrom) ? typical.os : { ...typical.os, versionId: null };
  return { formatVersion: ASSUMED_FORMAT, assumedFrom, ...pickDifferences(facts, { ...typical, os }) };
}

/** Returns the content of the same facts in format 1, or `undefined` if the OS is not known. */
export function expandAssumedFacts(stored: Json): Json | undefined {
  const typical = findTypicalFacts(stored.assumedFrom, getValueAt(stored, 'os', 'versionId'));
  if (typical === undefined) return undefined;
  // A fact that the file gives is no longer unknown.
  const reasons = Object.entries(typical.unknown).filter(([path]) => getValueAt(stored, ...path.split('.')) == null);
  return { ...applyDifferences({ ...typical, unknown: Object.fromEntries(reasons) }, stored), formatVersion: 1 };
}

import { readJournal } from '../../engine/state/journal.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import type { Spec } from '../../model/spec.ts';
import { plan } from '../../plan/plan.ts';
import type { Inputs } from '../folder/inputs.ts';
import { addManifestFindings } from '../folder/own-manifests.ts';
import type { Prepared } from '../folder/prepare.ts';
import { buildPlanInput, getFolder, prepareFolder } from '../folder/prepare.ts';
import { checkImmutableSettings } from '../guards/ownership.ts';
import { findScope } from '../guards/scope.ts';
import { getProvider } from '../providers/providers.ts';
import { getSavedMinor, planFolderUpgrade } from '../upgrade/folder.ts';
import type { Work } from '../upgrade/work.ts';
import { planManifestUpgrade } from '../upgrade/work.ts';

/** What the wizard's answers would write. */
export interface Proposal {
  prepared: Prepared;
  migration?: Work;
}

/** With a newer version than the saved one, the user's own manifests are migrated too. */
export function proposeFolder(given: Inputs, spec: Spec, machine: Facts): Proposal {
  const prepared = prepareFolder(given, spec, machine, 'ask');
  const to = prepared.result.cluster?.release.minor ?? 0;
  if (to <= (getSavedMinor(given) ?? to)) return { prepared: addManifestFindings(prepared, false) };
  const { work, own } = planFolderUpgrade(given, prepared);
  const migration = planManifestUpgrade(own, { to, from: to });
  // What needs a person in those files does not stop the others from being written.
  const notes = migration.findings.map(
    (finding): Finding => (finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding),
  );
  const findings = [
    ...new Set([...prepared.findings, ...work.findings]),
    ...notes.filter(({ severity }) => severity !== 'info'),
  ];
  return { prepared: { ...prepared, findings }, migration };
}

/** Returns what would stop `apply` for these answers, as far as that shows without contacting a node. */
export function predictApply(given: Inputs, spec: Spec, machine: Facts): Finding[] {
  const { input } = buildPlanInput(given, spec, machine, 'apply');
  const result = plan(input);
  if (result.cluster === null) return result.findings;
  const immutable = input.installed
    ? checkImmutableSettings(result.cluster, readJournal(getFolder(given, spec)).claim)
    : [];
  return [...findScope(result, getProvider(spec)).findings, ...immutable, ...result.findings];
}

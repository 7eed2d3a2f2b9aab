import { getPodSecurityMechanism } from '../../addons/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { PlanDraft } from '../../manifests/draft/draft.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { CONFIG_OWNER, draftCluster } from '../draft/draft-cluster.ts';
import { type PredictedPitfall, predictAll } from '../predict.ts';
import { checkEditedKeys, predictEdits, reportSpecOverride } from './config-edits.ts';
import { type EditedFile, type FileEdit, findLostLine, readEdit } from './edited-file.ts';
import { checkPodSecurityEdit } from './pod-security-edits.ts';
import { findEffectOnChange, type Guarantee, getChangedFile, listGuarantees, listLosses } from './remedy-edits.ts';
import { checkLaterSysctls, type EditEffect } from './text-edits.ts';

type Files = ReadonlyMap<string, EditedFile>;

/** Returns the pitfall's warning, which replaces its ✔, and also an error if the edit certainly undoes the remedy. */
function reportEffect(
  subject: Pick<Finding, 'id' | 'host'>,
  { description, message, alternative }: Omit<Guarantee, 'changes'>,
  { file, parseError }: EditedFile,
  { line, setting }: EditEffect,
): Finding[] {
  const warn = (fix: string): Finding => ({ ...subject, severity: 'warning', message, fix, file, line });
  if (parseError !== undefined)
    return [warn(`This file cannot be read, so kubeusher cannot tell whether it keeps ${description}.`)];
  if (setting === undefined)
    return [
      warn(`Your edit stays, but kubeusher cannot tell whether it keeps ${description}. Check that, or undo the edit.`),
    ];
  const conflict: Finding = {
    ...warn(`Undo the edit. ${alternative}`),
    id: 'config-conflict',
    severity: 'error',
    message: `An edit removes or overrides ${JSON.stringify(setting)}, and so undoes ${description}.`,
  };
  return [conflict, warn(`An edit has undone ${description}.`)];
}

function reviewRemedies(
  cluster: Cluster,
  predictions: readonly PredictedPitfall[],
  draft: PlanDraft,
  files: Files,
): Finding[] {
  const sysctls = [...files.values()].filter(({ path }) => path.includes('/sysctl-'));
  return predictions.flatMap((item) => {
    const subject = { id: item.id, ...(item.prediction.node && { host: item.prediction.node.name }) };
    return listGuarantees(cluster, draft, item).flatMap((guarantee) =>
      guarantee.changes.flatMap((change) => {
        const changedFile = files.get(getChangedFile(change) ?? '');
        const effects = [
          ...(changedFile === undefined ? [] : [[changedFile, findEffectOnChange(change, changedFile)] as const]),
          ...(change.op === 'text' ? sysctls.map((other) => [other, checkLaterSysctls(change, other)] as const) : []),
        ];
        return effects.flatMap(([edited, effect]) => (effect ? reportEffect(subject, guarantee, edited, effect) : []));
      }),
    );
  });
}

function reviewLevel(cluster: Cluster, predictions: readonly PredictedPitfall[], files: Files): Finding[] {
  const { podSecurity: level, distro } = cluster;
  const { draft } = draftCluster({ ...cluster, podSecurity: 'privileged' }, DISTROS[distro], predictions);
  const withoutLevel = new Map(draft.renderFiles().map(({ path, text }) => [path, text]));
  const id = getPodSecurityMechanism(cluster) === 'psa' ? 'podsecurity-violation' : 'psp-no-usable-policy';
  const guarantee = {
    description: `the Pod Security level ${level}`,
    message: `The pods that are admitted may differ from those that podSecurity: ${level} admits.`,
    alternative: 'For another level, set podSecurity in the spec.',
  };
  return [...files.values()].flatMap((edited) => {
    const effects = checkPodSecurityEdit(edited, level, withoutLevel.get(edited.path));
    // Removing one block loses each of its values, but is reported only once.
    const effect = effects.find(({ setting }) => setting !== undefined) ?? effects[0];
    return effect === undefined ? [] : reportEffect({ id }, guarantee, edited, effect);
  });
}

/**
 * Reports edits of keys that the spec has set, going by the owners recorded in the draft. A default may be edited
 * freely.
 */
function reviewOwnedKeys(draft: PlanDraft, files: Files): Finding[] {
  return draft.history.flatMap(({ change, origin }) => {
    const edited = files.get(getChangedFile(change) ?? '');
    if (edited === undefined || origin.reason !== undefined || !('at' in change)) return [];
    return listLosses(change, edited)
      .slice(0, 1)
      .map((lost) => {
        const place = { file: edited.file, line: findLostLine(lost) };
        return reportSpecOverride(
          formatKeyPath(change.at.path),
          origin.owner === CONFIG_OWNER ? 'config' : 'the matching setting',
          place,
        );
      });
  });
}

function dropDuplicates(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** Whether a finding about an edit makes one of the plan's findings untrue. */
function contradicts(editFinding: Finding, planned: Finding): boolean {
  // `host-unknown` says that the files are safe under both SELinux and AppArmor.
  const isSame =
    editFinding.id === planned.id || (planned.id === 'host-unknown' && /selinux|apparmor/.test(editFinding.id));
  return (
    isSame &&
    planned.severity === 'info' &&
    (editFinding.host === undefined || (planned.host ?? editFinding.host) === editFinding.host)
  );
}

/** Returns the plan's findings that are still true with the user's edits, and the findings about those edits. */
export function reviewEdits({ cluster, findings }: Plan, edits: readonly FileEdit[]): Finding[] {
  if (edits.length === 0) return findings;
  const predictions = predictAll(cluster, DISTROS[cluster.distro]);
  const { draft } = draftCluster(cluster, DISTROS[cluster.distro], predictions);
  const drafted = new Set(draft.listPaths());
  const files: Files = new Map(
    edits.filter(({ path }) => drafted.has(path)).map((edit) => [edit.path, readEdit(edit)]),
  );

  const undone = [...reviewRemedies(cluster, predictions, draft, files), ...reviewLevel(cluster, predictions, files)];
  const isUnreported = ({ file, line }: Pick<Finding, 'file' | 'line'>): boolean =>
    !undone.some((editFinding) => editFinding.file === file && editFinding.line === line);
  const keys = [...files.values()].map((edited) => checkEditedKeys(cluster, edited));
  const configEdits = keys.flatMap(({ edits }) => edits).filter(({ place }) => isUnreported(place));
  const pitfallFindings = [...undone, ...predictEdits(cluster, predictions, configEdits)];
  const keyFindings = [...keys.flatMap((checked) => checked.findings), ...reviewOwnedKeys(draft, files)];
  return [
    ...findings.filter((planned) => !pitfallFindings.some((editFinding) => contradicts(editFinding, planned))),
    ...dropDuplicates([
      ...[...files.values()].flatMap(({ parseError }) => parseError ?? []),
      ...pitfallFindings,
      ...keyFindings.filter((finding) => finding.severity === 'error' || isUnreported(finding)),
    ]),
  ];
}

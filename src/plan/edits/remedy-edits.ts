import { DISTROS } from '../../distros/distros.ts';
import { buildSwapChanges } from '../../distros/kubeadm/swap.ts';
import { type Change, set } from '../../manifests/draft/change.ts';
import type { PlanDraft } from '../../manifests/draft/draft.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import type { PredictedPitfall } from '../predict.ts';
import { type Difference, findCounterpart, isPathWithin, readPath } from './differences.ts';
import { type EditedFile, findAddedLine, findLostLine } from './edited-file.ts';
import { checkTextEdit, type EditEffect } from './text-edits.ts';

const HARDENING_KEYS = ['profile', 'protect-kernel-defaults'];

/** The changes that a pitfall's finding depends on, with the text to show when an edit undoes them. */
export interface Guarantee {
  changes: readonly Change[];
  /** Names the changes in a message, such as "the remedy for swap-on". */
  description: string;
  /** Describes the problem that returns without the changes. */
  message: string;
  /** Tells the user the supported way to opt out. */
  alternative: string;
}

/** Lists a pitfall's remedy, and any other changes that its finding depends on. */
export function listGuarantees(cluster: Cluster, draft: PlanDraft, { id, prediction }: PredictedPitfall): Guarantee[] {
  const { node, kind, remedy, message } = prediction;
  const ofRemedy = {
    changes: remedy?.changes(draft) ?? [],
    description: `the remedy for ${id}`,
    message,
    alternative: `To go without that remedy, add ${id} to skip.`,
  };
  // The remedy for swap is one of kubeadm's own steps, and skip only switches between turning swap off and accepting it.
  if (node !== undefined && id === 'swap-on' && (kind === 'prevented' || kind === 'note'))
    return [
      { ...ofRemedy, changes: buildSwapChanges(cluster, node), alternative: 'The spec decides whether swap is kept.' },
    ];
  if (node === undefined || id !== 'cis-host-unprepared' || remedy === undefined) return [ofRemedy];
  const hardening = {
    changes: HARDENING_KEYS.flatMap((key) =>
      DISTROS[cluster.distro].config
        .findTargets(cluster, key, node)
        .map((at) => set(at, node.config?.[key] ?? cluster.config[key])),
    ),
    description: 'the hardening',
    message: "The spec's config asks for a hardened node.",
    alternative: "To go without it, change the spec's config.",
  };
  return [ofRemedy, hardening];
}

export function getChangedFile(change: Change): string | undefined {
  return 'at' in change ? change.at.file : 'file' in change ? change.file : undefined;
}

/** Lists the values of this change that the edit has removed. A different image, such as a mirror's, does not count. */
export function listLosses(change: Change, { yaml }: EditedFile): Difference[] {
  if (yaml === undefined || change.op === 'step' || change.op === 'remove') return [];
  if (!('at' in change)) return yaml.lost;
  const { document, path } = change.at;
  const object = yaml.planned.find(({ value }) => document === undefined || value.kind === document);
  const items = [readPath(object?.value, path)].flat();
  const start = change.op === 'append' ? [...path, findCounterpart([change.value], 0, items)] : path;
  return yaml.lost.filter(
    (lost) => lost.object === object && isPathWithin(lost.path, start) && lost.path.at(-1) !== 'image',
  );
}

/** Formats a setting as `selinux: true`, or as `disable: traefik` for an item of a list. */
export function formatSetting({ path, value }: Difference): string {
  return `${formatKeyPath(typeof path.at(-1) === 'number' ? path.slice(0, -1) : path)}: ${String(value)}`;
}

/** Finds how an edit affects this change. Returns `undefined` if the edited file still has the change. */
export function findEffectOnChange(change: Change, edited: EditedFile): EditEffect | undefined {
  if (edited.parseError !== undefined) return { line: edited.parseError.line ?? 1 };
  if (edited.yaml === undefined) return checkTextEdit(edited);
  const [lost] = listLosses(change, edited);
  if (lost !== undefined) return { line: findLostLine(lost), setting: formatSetting(lost) };
  // The plan leaves some switches unset because they default to on, so an edit that adds `false` undoes the change.
  const isUnset = change.op === 'set' && change.value === undefined;
  const disabled = edited.yaml.added.find(
    ({ path, value }) => isUnset && isPathWithin(path, change.at.path) && value === false,
  );
  return disabled && { line: findAddedLine(disabled), setting: formatSetting({ ...disabled, value: true }) };
}

import type { Cursor } from '../../edit/cursor.ts';
import { Field } from '../../pod-security/field.ts';
import { buildsOf } from './build.ts';
import { gotSelector } from './follow-workloads.ts';
import { type Base, type Following, isMoved, narrowed, note, stop } from './following.ts';
import type { Place, Selector } from './kustomization.ts';
import { reachesMovedField } from './operations.ts';
import { fits, fitsLabels, fitsName, fitsType, partsOf, VERSION_KEYS } from './selection.ts';

const versionOf = ({ object, movedTo = object.apiVersion }: Base): string => movedTo;

/** At any stage of any build. */
function mayFitLabels(selector: Cursor, base: Base): boolean {
  if (!selector.at('labelSelector').isSet && !selector.at('annotationSelector').isSet) return true;
  const stages = buildsOf(base).flatMap((build) => build.stages);
  return [base.object.root, ...stages].some(({ value }) => fitsLabels(selector, new Field(value).at('metadata')));
}

/** What it selected before the upgrade. */
export function selected(following: Following, selector: Cursor): Base[] {
  const fitting = following.bases.filter(({ object }) => fitsType(selector, object.kind, object.apiVersion));
  return narrowed(following, fitting, (base) => fitsName(selector, base) && mayFitLabels(selector, base));
}

/** Makes it select the same objects as before, or stops. Only a patch's target takes regular expressions. */
export function keepSelection(following: Following, place: Place, before: Base[], takesPatterns: boolean): void {
  const { upgrade, bases } = following;
  const selector = place.at;
  if (!VERSION_KEYS.some((key) => selector.at(key).isSet) || !bases.some(isMoved)) return;
  const versions = [...new Set(before.map(versionOf))];
  const edits = VERSION_KEYS.map((key) => ({
    at: selector.at(key),
    values: [...new Set(versions.map((version) => partsOf(version)[key]))],
  })).filter(({ at, values }) => !values.every((value) => fits(at, value)));
  if (!takesPatterns && edits.some(({ values }) => values.length > 1))
    return void stop(upgrade, place, 'This selects objects that move to different API versions.');
  for (const { at, values } of edits) at.set(values.join('|'));
  if (edits.length > 0) {
    const message = 'A kustomization selects an object by its old API version.';
    const fix = `It now names ${versions.join(' and ')}.`;
    note(upgrade, place, { id: 'reference-outdated', severity: 'info', message, fix });
  }
  const gained = bases.find(
    (base) =>
      !before.includes(base) &&
      fitsType(selector, base.object.kind, versionOf(base)) &&
      fitsName(selector, base) &&
      mayFitLabels(selector, base),
  );
  if (gained === undefined) return;
  const message = `After the upgrade this would also select ${gained.object.kind}/${gained.object.name}.`;
  stop(upgrade, place, message, 'Select by name, or take the group and version out if it may apply there too.');
}

export function followSelector(following: Following, selector: Selector): void {
  const { file, at, paths, isWritten = false } = selector;
  const bases = selected(following, at);
  for (const path of paths) {
    const { text = '' } = path;
    if (bases.some((base) => isMoved(base) && reachesMovedField(base.object.kind, text)))
      stop(following.upgrade, { file, at: path }, `This names the field ${text}, which the upgrade moves.`);
    if (isWritten && /^\/?spec[./]template[./]metadata[./]labels/.test(text) && bases.some(gotSelector)) {
      const message = `This writes ${text}, which the new selector would not follow.`;
      stop(following.upgrade, { file, at: path }, message, 'Give the base a selector, and write the value there too.');
    }
  }
  keepSelection(following, selector, bases, false);
}

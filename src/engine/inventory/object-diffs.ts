import { stringify } from 'yaml';
import { SERVER_SIDE } from '../../addons/install/kubectl.ts';
import { findSecretScalars, HIDDEN, hideRanges } from '../../model/secrets/detector.ts';
import { isMap, type KeyPath } from '../../model/spec.ts';
import { complaintOf } from '../commands.ts';
import type { Preview } from '../steps/previews.ts';
import { parseResources } from './cluster-api.ts';
import { isChangedByChart, listUpgraded } from './definitions.ts';
import { isHook } from './helm-releases.ts';
import type { LabelEntry } from './inventory.ts';
import { formatName, getUid, isNamespace, LAST_APPLIED, type ObjectRef, type Resource, toRef } from './objects.ts';
import { resolveRef } from './render.ts';
import type { Source } from './sources.ts';
import type { Item, Survey } from './survey.ts';

/** An object as it is and as it would be, as YAML without its secrets. `path` is its name. */
export interface ObjectPreview extends Preview {
  ref: ObjectRef;
}

/** The server sets these, and they would show a change where there is none. */
const BOOKKEEPING = ['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp', 'selfLink'];

function tidy({ status, ...object }: Resource): Resource {
  const copy: Resource = JSON.parse(JSON.stringify(object));
  const metadata: Record<string, unknown> = copy.metadata;
  for (const key of BOOKKEEPING) delete metadata[key];
  // It repeats the whole object, a Secret's values included.
  delete copy.metadata.annotations?.[LAST_APPLIED];
  if (Object.keys(copy.metadata.annotations ?? {}).length === 0) delete metadata.annotations;
  return copy;
}

function readAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (parent, key) => (isMap(parent) || Array.isArray(parent) ? Reflect.get(parent, key) : undefined),
    root,
  );
}

/** With `before`, a hidden value says so if it is another than it was. */
function formatWithoutSecrets(object: Resource | undefined, before?: Resource): string {
  if (object === undefined) return '';
  const copy = tidy(object);
  const earlier = new Map(findSecretScalars(before && tidy(before)).map((one) => [JSON.stringify(one.path), one]));
  for (const { path, text, ranges } of findSecretScalars(copy)) {
    const [hidden, old] = [hideRanges(text, ranges), earlier.get(JSON.stringify(path))];
    const isChangedUnseen = old !== undefined && old.text !== text && hideRanges(old.text, old.ranges) === hidden;
    const parent = readAt(copy, path.slice(0, -1));
    const shown = isChangedUnseen ? hidden.replace(HIDDEN, '[hidden, changed]') : hidden;
    if (typeof parent === 'object' && parent !== null) Reflect.set(parent, path.at(-1) ?? '', shown);
  }
  return stringify(copy, { lineWidth: 0, sortMapEntries: true, aliasDuplicateObjects: false });
}

function preview(ref: ObjectRef, before: Resource | undefined, after: Resource | undefined): ObjectPreview {
  return {
    ref,
    path: formatName(ref),
    before: formatWithoutSecrets(before),
    after: formatWithoutSecrets(after, before),
  };
}

/** The server's dry run of these objects, with its defaults and webhooks. One that it refuses is left out. */
async function dryRun(
  { api, minor }: Survey,
  source: Source,
  items: readonly Item[],
): Promise<{ results: Resource[]; complaint: string }> {
  const { contents, chart } = source;
  const argv = [
    ...['apply', minor < 18 ? '--server-dry-run' : '--dry-run=server', '--output=json', '-f', '-'],
    ...(contents.kind === 'manifests' && contents.isServerSide ? SERVER_SIDE : []),
  ];
  const place = ({ object, ref, text }: Item): string =>
    chart ? JSON.stringify({ ...object, metadata: { ...object.metadata, namespace: ref.namespace } }) : text;
  const result = await api.attempt(argv, items.map(place).join('\n'));
  return { results: parseResources(result.stdout), complaint: complaintOf({ argv }, result) };
}

async function previewApplied(survey: Survey, source: Source, items: readonly Item[]): Promise<ObjectPreview[]> {
  // The server cannot try an object whose kind or namespace is yet to come, so that is shown as it is written.
  const coming = survey.items.filter(({ ref, ownership }) => isNamespace(ref) && ownership === 'new');
  const canTry = ({ ref, isChartDefinition }: Item): boolean =>
    !isChartDefinition &&
    survey.api.findType(ref) !== undefined &&
    !coming.some((one) => one.ref.name === ref.namespace);
  const tried = items.filter(canTry);
  const { results } = tried.length === 0 ? { results: [] } : await dryRun(survey, source, tried);
  const previews: ObjectPreview[] = [];
  for (const item of items) {
    const { ref, live, object } = item;
    const isIt = (one: Resource): boolean =>
      formatName(toRef(one)) === formatName(ref) && toRef(one).group === ref.group;
    const alone = canTry(item) && !results.some(isIt) ? await dryRun(survey, source, [item]) : undefined;
    const after = results.find(isIt) ?? alone?.results[0];
    if (after === undefined && live !== undefined)
      previews.push({
        ...preview(ref, undefined, undefined),
        unseen: `the server's dry run failed: ${alone?.complaint}`,
      });
    // A chart's definition is thousands of lines of schema that nobody chose.
    else if (item.isChartDefinition) previews.push(preview(ref, undefined, { ...object, spec: undefined }));
    else previews.push(preview(ref, live, after ?? object));
  }
  return previews;
}

/** Helm patches from the manifest of its last revision to the new one, so that is the change which the server gets. */
function previewUpgrade({ api }: Survey, { chart }: Source, items: readonly Item[]): ObjectPreview[] {
  const old = chart?.live?.objects ?? [];
  const before = new Map(
    old.map((object) => {
      const ref = resolveRef(api, object, chart?.namespace ?? '', old);
      return [formatName(ref), { ref, object }];
    }),
  );
  const changed = items.map(({ ref, object }) => preview(ref, before.get(formatName(ref))?.object, object));
  const dropped = [...before].filter(([name]) => !changed.some(({ path }) => path === name));
  return [...changed, ...dropped.map(([, { ref, object }]) => preview(ref, object, undefined))];
}

/** The definitions that an upgrade of a chart adds or changes, without their thousands of lines of schema. */
function previewDefinitions(items: readonly Item[]): ObjectPreview[] {
  const added = items.filter(({ isChartDefinition, ownership }) => isChartDefinition && ownership === 'new');
  const unseen = "the chart's new schema replaces the old one, and is too long to show";
  return [
    ...added.map(({ ref, object }) => preview(ref, undefined, { ...object, spec: undefined })),
    ...listUpgraded(items)
      .filter(isChangedByChart)
      .map(({ ref }) => ({ ...preview(ref, undefined, undefined), unseen })),
  ];
}

function previewLabels(items: readonly Item[], writes: readonly LabelEntry[]): ObjectPreview[] {
  return items.flatMap(({ ref, live, ownership }) => {
    if (live === undefined || ownership !== 'shared') return [];
    const after = structuredClone(live);
    for (const { uid, field, key, value } of writes)
      if (uid === getUid(live)) after.metadata[field] = { ...after.metadata[field], [key]: value };
    return preview(ref, live, after);
  });
}

/** What the steps would change in the cluster. It stores nothing. */
export async function previewObjects(survey: Survey, writes: readonly LabelEntry[]): Promise<ObjectPreview[]> {
  const previews: ObjectPreview[] = [];
  for (const source of survey.sources) {
    const all = survey.items.filter((item) => item.source === source && !isHook(item.object));
    const items = all.filter(({ ownership, isChartDefinition }) =>
      isChartDefinition ? ownership === 'new' : ownership !== 'shared',
    );
    const { chart, failure } = source;
    if (failure !== undefined || chart?.isCurrent) continue;
    previews.push(
      ...previewLabels(
        all.filter(({ ref }) => isNamespace(ref)),
        writes.filter((one) => one.source === source.step.id),
      ),
      ...(chart?.live ? previewDefinitions(all) : []),
      ...(chart?.live
        ? previewUpgrade(
            survey,
            source,
            items.filter((item) => !item.isChartDefinition),
          )
        : await previewApplied(survey, source, items)),
    );
  }
  return previews.filter(({ before, after, unseen }) => before !== after || unseen !== undefined);
}

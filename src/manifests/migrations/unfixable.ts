import { findApiRemoval } from '../../catalog/api-lifetimes.ts';
import { IMAGE_LIMITS } from '../../catalog/image-limits.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import type { Finding } from '../../model/finding.ts';
import type { KubeObject, ManifestFile } from '../edit/manifest-file.ts';
import { findPod, listPodContainers } from '../workloads.ts';
import type { Upgrade } from './migration.ts';

const FIRST_WITHOUT_GIT_VOLUMES = 36;

/** Reports the problems of a pod that `upgrade` cannot fix by editing the manifest. */
export function reportUnfixablePodProblems(upgrade: Upgrade, object: KubeObject): void {
  const pod = findPod(object);
  const { to } = upgrade.target;
  const seen = new Set<string>();
  for (const at of pod === undefined ? [] : listPodContainers(pod).map((container) => container.at('image'))) {
    const [, name = '', tag = ''] = /^([^@]*):(v?\d+\.\d+[^@/]*)/.exec(at.text ?? '') ?? [];
    const limits = IMAGE_LIMITS.find((candidate) => candidate.name.test(name));
    const line = limits?.lines.find(({ version }) => isAtLeast(tag, version));
    if (limits === undefined || line === undefined || line === limits.lines[0] || to <= line.to || seen.has(tag))
      continue;
    seen.add(tag);
    const fix = `Use the manifest of a current ${limits.label} release, because a newer image may need other permissions or settings.`;
    upgrade.report(
      'warning',
      'image-too-old',
      object,
      at,
      `${limits.label} ${tag} is not known to work after Kubernetes 1.${line.to}.`,
      fix,
    );
  }
  for (const volume of to >= FIRST_WITHOUT_GIT_VOLUMES ? (pod?.at('spec', 'volumes').items() ?? []) : []) {
    if (!volume.at('gitRepo').exists) continue;
    upgrade.report(
      'error',
      'volume-removed',
      object,
      volume.at('gitRepo'),
      'From 1.36 the kubelet refuses gitRepo volumes.',
      'Clone into an emptyDir from an init container.',
    );
  }
}

const OLD_VERSION = /\b[a-z][a-z0-9.]{0,60}\/v\d(?:alpha|beta)\d\b/g;
const KIND = /^[\s-]*["']?kind["']?\s*[:=]\s*["']?(\w+)/;

function findNearestKind(lines: readonly string[], index: number): string | undefined {
  for (const offset of [0, 1, -1, 2, -2, 3, 4, 5, 6]) {
    const kind = KIND.exec(lines[index + offset] ?? '')?.[1];
    if (kind !== undefined) return kind;
  }
  return undefined;
}

/** Finds removed API versions that cannot be edited, because they are in a template or embedded in another file. */
export function findUneditableApiVersions(
  { path, text, isTemplate }: ManifestFile,
  to: number,
  handledLines: ReadonlySet<number | undefined>,
): Finding[] {
  if (!isTemplate && !/^[ \t]+(- )?"?apiVersion"?:.*(alpha|beta)/m.test(text)) return [];
  const lines = text.split('\n');
  // A template that checks the cluster's capabilities or version may choose the right API version itself.
  const severity = isTemplate && !/Capabilities|semverCompare/.test(text) ? 'error' : 'warning';
  return lines.flatMap((line, index): Finding[] => {
    const isDeclared = isTemplate
      ? !/^\s*#/.test(line)
      : /^[ \t]+(- )?"?apiVersion"?:/.test(line) && !handledLines.has(index + 1);
    const versions = isDeclared ? (line.match(OLD_VERSION) ?? []) : [];
    const kind = versions.length === 0 ? undefined : findNearestKind(lines, index);
    const old = versions.find((version) => findApiRemoval(version, kind, to) !== undefined);
    const removal = old === undefined ? undefined : findApiRemoval(old, kind, to);
    if (removal === undefined) return [];
    const next = removal.successors.find(({ since }) => since <= to)?.apiVersion;
    return [
      {
        id: isTemplate ? 'template-outdated' : 'embedded-manifest-outdated',
        severity,
        message: `${old}${kind ? ` ${kind}` : ''} was removed in 1.${removal.removedIn}, and upgrade does not edit ${isTemplate ? 'templates' : 'a manifest inside another file'}.`,
        fix: `${next ? `Move it to ${next}` : 'Replace it'} manually. To see the changes, pipe the plain manifest through: kubeusher upgrade - --to 1.${to}`,
        file: path,
        line: index + 1,
      },
    ];
  });
}

import { IMAGE_LIMITS } from '../../catalog/image-limits.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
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

import type { ClusterAccess } from '../../addons/addon.ts';
import type { PlannedAddon } from '../../addons/chosen.ts';
import { planAddons } from '../../addons/chosen.ts';
import {
  buildAdmissionConfig,
  buildNamespaceChanges,
  buildPspChanges,
  configEnablesPsp,
  getPodSecurityMechanism,
} from '../../addons/pod-security.ts';
import { buildNodeFileChanges } from '../../distros/common/node-steps.ts';
import { listNamespaceLevels, listSystemNamespaces, needsGeneratedPsps } from '../../distros/common/pod-security.ts';
import type { Distro } from '../../distros/distro.ts';
import { buildProxyChanges } from '../../distros/supply/proxy-and-mirrors.ts';
import { type Change, textFile } from '../../manifests/draft/change.ts';
import { type Conflict, PlanDraft } from '../../manifests/draft/draft.ts';
import { type Cluster, getNodeFilePath } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { formatValue } from '../../spec/parse-spec.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import type { PredictedPitfall } from '../predict.ts';
import { buildFinalChanges } from './final-steps.ts';
import { findIngressHost } from './ingress-host.ts';
import { buildNodeSettingsChanges } from './node-settings.ts';
import { buildUserConfigChanges } from './user-config.ts';
import { buildUserFileChanges, reportTakenPaths } from './user-files.ts';

// Who set a value in the draft, as conflict messages name them. A remedy's owner is the id of its pitfall.
const SPEC_OWNER = 'the spec';
export const CONFIG_OWNER = 'config';

function buildSecurityChanges(cluster: Cluster, distro: Distro, access: ClusterAccess): Change[] {
  const mechanism = getPodSecurityMechanism(cluster);
  const levels = listNamespaceLevels(cluster, distro);
  const exempt = listSystemNamespaces(cluster, distro);
  // A distribution's own policies do not cover the add-ons that kubeusher installs.
  const needsPolicies =
    mechanism === 'psp' ||
    needsGeneratedPsps(cluster, distro) ||
    (distro.security.enablesPsp?.(cluster) && levels.size > 0);
  return [
    ...buildNamespaceChanges(access, levels, distro.provider === 'existing'),
    ...(needsPolicies
      ? buildPspChanges(access, mechanism === 'psp' ? cluster.podSecurity : 'privileged', exempt, cluster.release.minor)
      : []),
  ];
}

function buildAddonNodeFiles(cluster: Cluster, distro: Distro, addons: readonly PlannedAddon[]): Change[] {
  const files = distro.provider === 'existing' ? [] : addons.flatMap((addon) => addon.nodeFile ?? []);
  return files.flatMap(({ name, text, to }) =>
    cluster.nodes.flatMap((node) => [
      textFile(getNodeFilePath(node, name), text),
      ...buildNodeFileChanges(cluster, distro, node, getNodeFilePath(node, name), to),
    ]),
  );
}

function reportConflict({ at, first, second }: Conflict): Finding {
  const remedy = [first, second].find(({ owner }) => owner !== SPEC_OWNER && owner !== CONFIG_OWNER)?.owner;
  const fixes = [
    ...([first.owner, second.owner].includes(CONFIG_OWNER) ? ['Remove it from config'] : []),
    ...(remedy ? [`Add ${remedy} to skip`] : []),
  ];
  return {
    id: 'config-conflict',
    severity: 'error',
    message: `${formatKeyPath(at.path)} is set to ${formatValue(first.value)} by ${first.owner}, and to ${formatValue(second.value)} by ${second.owner}.`,
    fix: `${fixes.join(', or: ')}.`,
    file: at.file,
  };
}

/** Drafts the add-ons, the distribution's config, the user's config keys and the remedies, in that order. */
export function draftCluster(
  cluster: Cluster,
  distro: Distro,
  predictions: readonly PredictedPitfall[],
): { draft: PlanDraft; findings: Finding[] } {
  const draft = new PlanDraft();
  const fromSpec = { owner: SPEC_OWNER };
  // The proxy comes first, because the other host steps may download files.
  const proxied = distro.provider === 'machines' ? cluster.nodes : [];
  for (const node of proxied) draft.apply(buildProxyChanges(cluster, node), fromSpec);
  const addonContext = distro.addons.getContext(cluster);
  const addons = planAddons(cluster, { ...addonContext, ingressHost: findIngressHost(cluster) });
  draft.apply(buildSecurityChanges(cluster, distro, addonContext.access), fromSpec);
  draft.apply(buildNodeSettingsChanges(cluster, addonContext), fromSpec);
  for (const addon of addons) draft.apply(addon.changes, fromSpec);

  const configInput = {
    psp: needsGeneratedPsps(cluster, distro) && !configEnablesPsp(cluster),
    admission:
      getPodSecurityMechanism(cluster) === 'psa'
        ? buildAdmissionConfig(cluster, listSystemNamespaces(cluster, distro))
        : null,
    manifests: draft
      .orderSteps([])
      .flatMap(({ id, phase }) => (id.startsWith('manifests/') && phase !== 'addons' ? id : []))
      .sort(),
    registries: Object.assign({}, ...addons.map(({ registries }) => registries)),
  };
  draft.apply(
    [
      ...distro.config.draft(cluster, configInput),
      ...buildAddonNodeFiles(cluster, distro, addons),
      ...buildUserFileChanges(cluster, distro),
    ],
    fromSpec,
  );

  const config = buildUserConfigChanges(cluster, distro);
  draft.apply(config.changes, { owner: CONFIG_OWNER });
  for (const { id, prediction } of predictions) {
    const { remedy } = prediction;
    if (remedy !== undefined) draft.apply(remedy.changes(draft), { owner: id, reason: `${remedy.reason} (${id})` });
  }
  draft.apply(buildFinalChanges(cluster, distro, addonContext, addons), fromSpec);
  const conflicts = [...draft.conflicts.map(reportConflict), ...reportTakenPaths(cluster, draft.orderSteps([]))];
  return { draft, findings: [...config.findings, ...conflicts] };
}

import type { Access } from '../../addons/addon.ts';
import type { PlannedAddon } from '../../addons/chosen.ts';
import { planAddons } from '../../addons/chosen.ts';
import {
  admissionConfig,
  configEnablesPsp,
  mechanismOf,
  namespaceChanges,
  policyChanges,
} from '../../addons/pod-security.ts';
import { provideFile } from '../../distros/common/node-steps.ts';
import { switchesPspOn, systemNamespaces } from '../../distros/common/pod-security.ts';
import type { Distro } from '../../distros/distro.ts';
import { proxyChanges } from '../../distros/supply/proxy-and-mirrors.ts';
import { type Change, textFile } from '../../manifests/draft/change.ts';
import { type Conflict, Draft } from '../../manifests/draft/draft.ts';
import { type Cluster, nodeFile } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Level } from '../../model/spec.ts';
import { formatValue } from '../../spec/parse-spec.ts';
import { keyName } from '../../spec/yaml-source.ts';
import type { Foreseen } from '../predict.ts';
import { finalChanges } from './final-steps.ts';
import { findIngressHost } from './ingress-host.ts';
import { userConfig } from './user-config.ts';

const ANSWERS = "the spec's answers";
export const CONFIG = 'config';

function securityChanges(cluster: Cluster, distro: Distro, access: Access, addons: readonly PlannedAddon[]): Change[] {
  const mechanism = mechanismOf(cluster);
  const own = addons.flatMap(({ namespace, podSecurity }): [string, Level][] =>
    namespace && podSecurity && namespace !== 'kube-system' ? [[namespace, podSecurity]] : [],
  );
  const levels = new Map(own);
  if (mechanism === 'psa' && distro.provider === 'existing') levels.set('default', cluster.podSecurity);
  const exempt = systemNamespaces(cluster, distro);
  // A distribution's own policies know nothing of our add-ons.
  const needsPolicies =
    mechanism === 'psp' || switchesPspOn(cluster, distro) || (distro.security.enablesPsp?.(cluster) && own.length > 0);
  return [
    ...namespaceChanges(access, levels, distro.provider === 'existing'),
    ...(needsPolicies
      ? policyChanges(access, mechanism === 'psp' ? cluster.podSecurity : 'privileged', exempt, cluster.release.minor)
      : []),
  ];
}

function nodeFiles(cluster: Cluster, distro: Distro, addons: readonly PlannedAddon[]): Change[] {
  const files = distro.provider === 'existing' ? [] : addons.flatMap((addon) => addon.nodeFile ?? []);
  return files.flatMap(({ name, text, to }) =>
    cluster.nodes.flatMap((node) => [
      textFile(nodeFile(node, name), text),
      ...provideFile(cluster, distro, node, nodeFile(node, name), to),
    ]),
  );
}

function conflictFinding({ at, first, second }: Conflict): Finding {
  const remedy = [first, second].find(({ owner }) => owner !== ANSWERS && owner !== CONFIG)?.owner;
  const ways = [
    ...([first.owner, second.owner].includes(CONFIG) ? ['Remove it from config'] : []),
    ...(remedy ? [`Add ${remedy} to skip`] : []),
  ];
  return {
    id: 'config-conflict',
    severity: 'error',
    message: `${keyName(at.path)} is ${formatValue(first.value)} by ${first.owner}, and ${formatValue(second.value)} by ${second.owner}.`,
    fix: `${ways.join(', or: ')}.`,
    file: at.file,
  };
}

/** The add-ons, the distribution's config, the user's keys and the remedies, in that order. */
export function draftCluster(
  cluster: Cluster,
  distro: Distro,
  foreseen: readonly Foreseen[],
): { draft: Draft; findings: Finding[] } {
  const draft = new Draft();
  const answers = { owner: ANSWERS };
  // First, since the other host steps may download.
  const proxied = distro.provider === 'machines' ? cluster.nodes : [];
  for (const node of proxied) draft.apply(proxyChanges(cluster, node), answers);
  const setting = distro.addons.getContext(cluster);
  const addons = planAddons(cluster, { ...setting, ingressHost: findIngressHost(cluster) });
  draft.apply(securityChanges(cluster, distro, setting.access, addons), answers);
  for (const addon of addons) draft.apply(addon.changes, answers);

  const brief = {
    psp: switchesPspOn(cluster, distro) && !configEnablesPsp(cluster),
    admission: mechanismOf(cluster) === 'psa' ? admissionConfig(cluster, systemNamespaces(cluster, distro)) : null,
    manifests: draft.paths().filter((path) => path.startsWith('manifests/')),
  };
  draft.apply([...distro.config.draft(cluster, brief), ...nodeFiles(cluster, distro, addons)], answers);

  const config = userConfig(cluster, distro);
  draft.apply(config.changes, { owner: CONFIG });
  for (const { id, forecast } of foreseen) {
    const { remedy } = forecast;
    if (remedy !== undefined) draft.apply(remedy.changes(draft), { owner: id, reason: `${remedy.reason} (${id})` });
  }
  draft.apply(finalChanges(cluster, distro, setting.access, addons), answers);
  return { draft, findings: [...config.findings, ...draft.conflicts.map(conflictFinding)] };
}

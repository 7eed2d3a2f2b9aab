import type { InstalledCluster } from '../../../model/facts.ts';
import { exists, folder, type Probe } from '../../probe.ts';
import { catchUnknown, toPrintableLine, UnknownFact, type WithUnknowns } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, type Topic, toSortedUnique } from '../probe-answers.ts';
import { KIND_CLUSTERS, listInstalledEngines } from './engines.ts';
import { TOOL_BINARIES } from './tools.ts';

/** The paths that an install or a first start creates. Config files do not count, because they are written earlier. */
const MARKER_PATHS: [InstalledCluster['distro'], string[]][] = [
  [
    'k3s',
    [
      '/etc/systemd/system/k3s.service',
      '/etc/systemd/system/k3s-agent.service',
      '/etc/init.d/k3s',
      '/etc/init.d/k3s-agent',
      '/etc/rancher/k3s/k3s.yaml',
      '/var/lib/rancher/k3s/agent',
    ],
  ],
  ['kubeadm', ['/etc/kubernetes/kubelet.conf', '/etc/kubernetes/admin.conf']],
  ['rke', ['/etc/kubernetes/ssl/kubecfg-kube-node.yaml', '/opt/rke/etc/kubernetes/ssl']],
  [
    'rke2',
    [
      '/etc/rancher/rke2/rke2.yaml',
      '/var/lib/rancher/rke2/agent',
      // A worker with a data-dir of its own has neither of those.
      '/etc/systemd/system/multi-user.target.wants/rke2-agent.service',
    ],
  ],
];
const MARKERS = MARKER_PATHS.map(([distro, paths]) => ({ distro, markers: paths.map(exists) }));
const VAR_LIB = exists('/var/lib');
const CNI_PLUGINS = folder('/opt/cni/bin');
const OPT = exists('/opt');
const KUBECONFIG: Probe = { kind: 'kubeconfig' };

const CURRENT_CONTEXT =
  /(?:^|[{,])[ \t]*["']?current-context["']?[ \t]*:[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^#,}\n]*))/gm;

function listKindClusters(answers: ProbeAnswers): string[] {
  if (!answers.isLive || !answers.has(TOOL_BINARIES.kind)) return [];
  const ready = listInstalledEngines(answers).filter(({ state }) => state === 'ready');
  const lines = ready.flatMap(({ name }) => splitNonBlankLines(answers.requireText(KIND_CLUSTERS[name])));
  // A cluster name has no spaces, which tells it apart from the message "No kind clusters found."
  return toSortedUnique(lines.map(toPrintableLine).filter((line) => /^\S+$/.test(line)));
}

function listInstalledClusters(answers: ProbeAnswers): WithUnknowns<InstalledCluster>[] {
  const nameless = new UnknownFact("Only kind's clusters have a name that the host knows.");
  const onHost = MARKERS.filter(({ markers }) => answers.hasAny(markers)).map(({ distro }) => ({
    distro,
    name: nameless,
  }));
  if (onHost.length === 0) answers.requireCopied(VAR_LIB);
  return [...onHost, ...listKindClusters(answers).map((name) => ({ distro: 'kind' as const, name }))];
}

function listCniPlugins(answers: ProbeAnswers): string[] {
  answers.requireCopied(OPT);
  const names = splitNonBlankLines(answers.getText(CNI_PLUGINS) ?? '').map(toPrintableLine);
  // The plugins' release archive also unpacks its licence and its README there.
  return toSortedUnique(names.filter((name) => !/^(\.|LICENSE|README|$)/.test(name)));
}

/** As in kubectl, the first file that sets a context wins. */
function parseCurrentContext(kubeconfigs: string): string {
  const values = [...kubeconfigs.matchAll(CURRENT_CONTEXT)].map(
    ([, double, single, plain = '']) => double ?? single ?? plain.trim().replace(/^(null|~)$/, ''),
  );
  return values.find((value) => value !== '') ?? '';
}

export const clustersTopic: Topic<'clusters' | 'cniPlugins' | 'kubeContext'> = {
  probes: [...MARKERS.flatMap(({ markers }) => markers), VAR_LIB, CNI_PLUGINS, OPT, KUBECONFIG],
  interpret: (answers) => ({
    clusters: catchUnknown(() => listInstalledClusters(answers)),
    cniPlugins: catchUnknown(() => listCniPlugins(answers)),
    kubeContext: catchUnknown(() => parseCurrentContext(answers.requireText(KUBECONFIG))),
  }),
};

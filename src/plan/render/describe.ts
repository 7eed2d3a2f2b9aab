import { getAddon } from '../../addons/addons.ts';
import { getPodSecurityMechanism } from '../../addons/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatReleaseName, joinRanges, listControlPlanes } from '../../model/cluster.ts';
import { formatCommand, formatShellLine, quoteShellWord } from '../../model/command.ts';
import { joinHostPort } from '../../model/destination.ts';
import {
  type Action,
  asRoot,
  type Condition,
  FOLDER_KUBECONFIG,
  type NodeSettings,
  type Secret,
  type Step,
} from '../../model/step.ts';
import { pluralize } from '../../util/text.ts';
import { findIngressHost } from '../draft/ingress-host.ts';

function describeAddon(choice: Cluster['cni' | 'ingress'], distro: string): string {
  if (choice === null) return 'none added';
  return `${getAddon(choice.name).label}${choice.bundled ? `, ${distro}'s own` : choice.version ? ` ${choice.version}` : ''}`;
}

const appendReason = (value: string, reason: string | undefined): string => (reason ? `${value} (${reason})` : value);

/** Describes the cluster's resolved choices, as labels and values. */
export function describeChoices(cluster: Cluster): [label: string, value: string][] {
  const { release, reasons, network, nodes, podSecurity, context, addons, charts, mounts } = cluster;
  const distro = DISTROS[cluster.distro];
  const isExisting = distro.provider === 'existing';
  const controlPlaneCount = listControlPlanes(cluster).length;
  const workers = nodes.length > controlPlaneCount ? `, ${pluralize(nodes.length - controlPlaneCount, 'worker')}` : '';
  const mechanism = { psp: ', by PodSecurityPolicy', psa: ', by Pod Security admission', none: ' (no limits added)' };
  const ranges = appendReason(
    `pods ${joinRanges(network, 'podCidr')}, services ${joinRanges(network, 'serviceCidr')}`,
    reasons.network,
  );
  const rows: [string, string | false | undefined][] = [
    ['Name', cluster.name],
    ['Distribution', distro.label],
    ['Context', isExisting && (context ?? 'the current one, pinned at the first apply')],
    [
      'Kubernetes',
      cluster.isVersionUnknown
        ? 'read from the cluster at the first apply'
        : appendReason(formatReleaseName(release), reasons.kubernetes),
    ],
    ['Nodes', !isExisting && `${pluralize(controlPlaneCount, 'control plane')}${workers}`],
    ['Network', describeAddon(cluster.cni, distro.label)],
    ['Ranges', (!isExisting || cluster.cni !== null) && ranges],
    ['Pod security', podSecurity + mechanism[getPodSecurityMechanism(cluster) ?? 'none']],
    ['Ingress', describeAddon(cluster.ingress, distro.label)],
    ['API address', cluster.api.vip],
    ['Add-ons', addons.length > 0 && addons.map((addon) => describeAddon(addon, distro.label)).join('; ')],
    ['Charts', charts.length > 0 && charts.map(({ name, version }) => [name, version].join(' ').trim()).join(', ')],
    ['Mounts', mounts.length > 0 && mounts.map(({ name, path }) => `${path} as the claim ${name}`).join(', ')],
  ];
  return rows.filter((row): row is [string, string] => typeof row[1] === 'string');
}

/** Finds the ingress's URL, if that is known before it runs. */
export function findIngressUrl(cluster: Cluster): string | undefined {
  const host = findIngressHost(cluster);
  return host && `http://${joinHostPort(host, cluster.ingressPorts.http).replace(/:80$/, '')}/`;
}

function describeSecret(secret: Secret): string {
  if (secret.from === 'node') return `what \`${formatCommand(secret.command)}\` prints on ${secret.node}`;
  return secret.from === 'variable' ? `$${secret.name}` : `the text of ${secret.path}`;
}

function formatInstallCommand(file: string, to: string, mode: number): string {
  return formatCommand(asRoot('install', '-D', '-m', mode.toString(8), file, to));
}

function formatNodeCommands({ kubectl, nodes }: NodeSettings): string[] {
  const format = (verb: string, name: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : [formatShellLine([...kubectl, verb, '--overwrite', 'node', name, ...items])];
  return [
    ...nodes.flatMap(({ name, labels, taints }) => [
      ...format(
        'label',
        name,
        Object.entries(labels).map(([key, value]) => `${key}=${value}`),
      ),
      ...format('taint', name, taints),
    ]),
    '# Also remove the labels and taints that the spec had earlier.',
  ];
}

export function formatAction(action: Action): string[] {
  switch (action.kind) {
    case 'run':
      return [
        formatCommand(action.command) +
          (action.stdinFile === undefined ? '' : ` < ${quoteShellWord(action.stdinFile)}`),
      ];
    case 'script':
      return [formatCommand(asRoot('sh', action.file, ...(action.args ?? [])))];
    case 'submit':
      return [
        formatCommand(action.command) + (action.input === undefined ? '' : "  # gets only this folder's own objects"),
      ];
    case 'pipe':
      return [`${formatCommand(action.from)} | ${formatCommand(action.to)}`];
    case 'upload':
      return [formatInstallCommand(action.file, action.to, action.mode)];
    case 'install':
      return [
        formatInstallCommand(action.file, action.to, action.mode),
        ...Object.entries(action.secrets ?? {}).map(
          ([placeholder, secret]) =>
            `# In that copy, replace ${placeholder.replace(/0{17,}/, '000…')} from ${describeSecret(secret)}.`,
        ),
      ];
    case 'hand-over':
      return [
        `# Paste ${describeSecret(action.secret)}, then press Ctrl-D.`,
        formatInstallCommand('/dev/stdin', action.to, 0o600),
      ];
    case 'back-up':
      return [formatCommand(asRoot('cp', '-p', action.path, `${action.path}.before-kubeusher`))];
    case 'remove-files':
      return [asRoot('rm', '-f', ...action.paths), ...action.afterwards].map(formatCommand);
    case 'keep-edited':
      return [`# Copy each file that apply wrote, and that was edited since, into ${action.folder}.`];
    case 'run-unless-found':
      return ['# Run this only if nothing other than the cluster uses what it removes:', formatCommand(action.command)];
    case 'own-script':
      return [`# kubeusher's own script: ${formatShellLine([action.name, ...action.args])}`];
    case 'update-kubeadm-config':
      return [
        `# Add the settings of ${action.file} that the cluster lacks${action.upgradeTo === undefined ? '' : ', and drop those that the new release refuses'}.`,
        formatCommand(
          asRoot(
            ...action.kubectl,
            '--namespace',
            'kube-system',
            'edit',
            'configmap',
            'kubelet-config',
            ...(action.upgradeTo === undefined ? [] : ['kubeadm-config']),
          ),
        ),
      ];
    case 'update-nodes':
      return formatNodeCommands(action);
    case 'reboot':
      return ['sudo reboot'];
    case 'note-cordons':
      return [
        '# Note which nodes are cordoned (SchedulingDisabled).',
        formatShellLine([...action.kubectl, 'get', 'nodes']),
      ];
    case 'restore-cordons':
      return [
        '# Skip any node that was cordoned before.',
        ...action.nodes.map(({ name }) => formatShellLine([...action.kubectl, 'uncordon', name])),
      ];
    case 'kubeconfig':
      return action.remote === undefined
        ? [`${formatCommand(action.from)} > ${FOLDER_KUBECONFIG}`]
        : [
            `# Save what \`${formatCommand(action.from)}\` prints on ${action.remote.node} as ${FOLDER_KUBECONFIG}, with that node's address as its server.`,
          ];
  }
}

/** A node that has just restarted is still Ready on its old version, and its API server may not answer yet. */
function formatVersionWait({ kubectl, names, version }: Extract<Condition, { kind: 'named-nodes-ready' }>): string[] {
  if (version === undefined) return [];
  return names.map((name) => {
    const get = formatShellLine([...kubectl, 'get', 'node', name, '--no-headers']);
    return `until ${get} | grep -wF ${quoteShellWord(version)}; do sleep 5; done`;
  });
}

function formatWaitCommands(condition: Condition): string[] {
  if (condition.kind === 'nodes-ready' || condition.kind === 'named-nodes-ready') {
    const nodeArgs = 'names' in condition ? condition.names : ['--all'];
    return [
      ...(condition.kind === 'named-nodes-ready' ? formatVersionWait(condition) : []),
      formatShellLine([...condition.kubectl, 'wait', '--for=condition=Ready', 'nodes', ...nodeArgs, '--timeout=10m']),
    ];
  }
  if (condition.kind === 'pods-ready') {
    const pods = ['pods', '--all', '--namespace', condition.namespace];
    return [formatShellLine([...condition.kubectl, 'wait', '--for=condition=Ready', ...pods, '--timeout=10m'])];
  }
  return condition.kind === 'workloads-ready'
    ? [...condition.queries, ...(condition.manifests ?? [])].map((query) =>
        formatShellLine([...condition.kubectl, 'get', ...query]),
      )
    : [];
}

const REBOOTS = { always: '# Then reboot.', 'if-needed': '# Then reboot, if it does not take effect at once.' };

/** Formats a step as the commands that the user would type in the generated folder. */
export function formatStepCommands({ manualCommands, actions, result = [], reboot, cleanUp = [] }: Step): string[] {
  return [
    ...(manualCommands ?? actions.flatMap(formatAction)),
    ...(reboot === undefined ? [] : [REBOOTS[reboot]]),
    ...result.flatMap(formatWaitCommands),
    ...cleanUp.map(formatCommand),
    // A line break in a value must not end a comment.
  ].map((line) => (line.startsWith('#') ? line.replaceAll('\n', '\n# ') : line));
}

import { checkLive, type LiveResult } from '../check/live.ts';
import { checkTable, type Row } from '../check/table.ts';
import { DISTROS } from '../distros/distros.ts';
import type { ClusterContext } from '../engine/context.ts';
import { formatOwnCommand, formatSpecFlag } from '../engine/own-command.ts';
import { Interrupted } from '../model/errors.ts';
import { type Finding, gravestFirst, hasErrors } from '../model/finding.ts';
import { isLive, print } from '../ui/print.ts';
import { checkLines } from '../ui/reports/check.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { pluralize } from '../util/text.ts';
import { examine } from './phases/inspect.ts';
import { lookAtCluster, makeInstaller } from './phases/review.ts';
import { checkRootAccess, reportNoRoot } from './phases/root-access.ts';
import { createWorkstation, type Workstation } from './workstation.ts';

interface Flags {
  file?: string;
}

/** Whether `apply` will get root. No password is asked for. */
async function rootFindings({ sites, signal }: ClusterContext): Promise<Finding[]> {
  const each = [...sites].map(async ([node, { host }]): Promise<Finding[]> => {
    const access = await checkRootAccess(host, signal);
    if (access.state === 'refused')
      return [reportNoRoot(`sudo refused: ${access.cause}`, 'Log in as root, or as a user who may use sudo.', node)];
    if (access.state === 'free') return [];
    const fix = 'apply asks for it once, so it needs a terminal. Whether this user may use sudo shows only then.';
    return [{ ...reportNoRoot('sudo asks for a password', fix, node), severity: 'info' }];
  });
  return (await Promise.all(each)).flat();
}

function report(folder: string, found: readonly Finding[], rows: Row[], paths: LiveResult['paths']): Report {
  const findings = gravestFirst(found);
  const ports = paths.map(({ from, to, port, ...verdict }) => {
    const [number, protocol] = port.split('/');
    return { from: from.name, to: to.name, port: Number(number), protocol, ...verdict };
  });
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: { findings, hosts: rows, ports },
    lines: checkLines(rows, paths, findings, formatOwnCommand('apply', ...formatSpecFlag(folder))),
  };
}

async function checkWith(flags: Flags, console: Terminal, machine: Workstation): Promise<Report> {
  const { stream, signal } = console;
  const progress = (text: string): void => print(stream, isLive(stream) ? [{ text, tone: 'dim' }] : []);
  progress('Reading the hosts…');
  const examined = await examine(flags, console, machine);
  const { result, findings, looking, folder, steps, existing } = examined;
  const { cluster } = result;
  if (cluster === null) return report(folder, findings, [], []);

  const { provider } = DISTROS[cluster.distro];
  const hosts = new Map([...looking.sites].map(([node, { host }]) => [node, host]));
  if (provider === 'machines' && hosts.size > 1) progress(`Trying the ports between ${pluralize(hosts.size, 'node')}…`);
  const installer = makeInstaller(examined, cluster, { prune: false, claims: [] });
  const [live, root, outlook] = await Promise.all([
    checkLive(cluster, hosts, { signal, pending: steps }),
    provider === 'machines' ? rootFindings(looking) : [],
    lookAtCluster(installer, examined, steps, console),
  ]);
  if (signal.aborted) throw new Interrupted();
  // What the plan would do on a host that it could not read is only a guess.
  const isGuess = ({ severity, host }: Finding): boolean =>
    severity === 'info' && host !== undefined && provider === 'machines' && !hosts.has(host);
  const all = [...findings.filter((finding) => !isGuess(finding)), ...root, ...live.findings, ...outlook.findings];
  const reached = new Set(existing === undefined ? hosts.keys() : cluster.nodes.map(({ name }) => name));
  return report(folder, all, checkTable(cluster, { findings: all, live, reached }), live.paths);
}

export function check(flags: Flags, console: Terminal, machine: Workstation = createWorkstation()): Promise<Report> {
  return checkWith(flags, console, machine).finally(() => machine.close());
}

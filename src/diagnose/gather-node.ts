import template from '../../templates/node-logs.sh?raw';
import denials from '../../templates/recent-denials.sh?raw';
import type { Host } from '../host/host.ts';
import { fillTemplate } from '../manifests/draft/template.ts';
import type { OsFamily } from '../model/facts.ts';
import type { BundleSection } from './bundle.ts';
import { RECENT_MINUTES } from './cluster-state.ts';
import { getLastErrorLine } from './gather-api.ts';

/** How to reach a node in order to read its logs. */
export interface NodeAccess {
  name: string;
  host: Host;
  family?: OsFamily;
  /** Set if the node is a container, as with kind. */
  container?: { engine: string; name: string };
  /** Set if the logs must be read without root. It holds the reason. */
  withoutRoot?: string;
  /** The kubelet and the control plane run as Docker containers. */
  runsOnDocker?: boolean;
}

const TIMEOUT_MS = 45_000;

/** Prints recent denials. The script's argument is the number of seconds to look back. */
export const DENIALS_SCRIPT = `${denials}\nrecent_denials "$1"`;

/** No logs can be read from a stopped container, but its engine can report that it is stopped. */
async function readContainerState(
  { name, host, container }: NodeAccess,
  signal: AbortSignal,
): Promise<BundleSection[]> {
  if (container === undefined) return [];
  const { exitCode, stdout } = await host.run(
    { argv: [container.engine, 'container', 'inspect', '--format', '{{.State.Status}}', container.name] },
    { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) },
  );
  const line = `The container of this kind node is in the state ${stdout.trim()}`;
  return exitCode === 0 ? [{ source: 'container', host: name, lines: [line] }] : [];
}

/** Reads a node's logs without changing anything. For a healthy node, it reads only the last few minutes. */
export async function gatherFromNode(
  node: NodeAccess,
  isHealthy: boolean,
  signal: AbortSignal,
): Promise<BundleSection[]> {
  const { name, host, family, container, withoutRoot, runsOnDocker } = node;
  const args = [isHealthy ? String(RECENT_MINUTES) : '', runsOnDocker ? 'docker' : ''];
  const result = await host.run(
    {
      argv: [
        ...(container ? [container.engine, 'exec', container.name] : []),
        'sh',
        '-c',
        fillTemplate(template, { denials }),
        'node-logs',
        ...args,
      ],
      root: !container && withoutRoot === undefined,
    },
    { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) },
  );
  const sections: (BundleSection & { lines: string[] })[] = [];
  // The script prefixes every log line with `|`, so that no log line can be mistaken for a heading.
  for (const line of result.stdout.split('\n')) {
    if (line.startsWith('|')) sections.at(-1)?.lines.push(line.slice(1));
    else if (line.startsWith('log '))
      sections.push({ source: line.slice(4), host: name, family, isWell: isHealthy, lines: [] });
  }
  const addUnread = (source: string, unread: string): BundleSection[] => [...sections, { source, host: name, unread }];
  if (result.exitCode !== 0)
    return [...(await readContainerState(node, signal)), ...addUnread('logs', getLastErrorLine(result))];
  if (withoutRoot !== undefined) return addUnread('logs that only root may read', withoutRoot);
  return sections.length > 0 || isHealthy
    ? sections
    : addUnread('logs', 'no cluster service has logged anything on this node');
}

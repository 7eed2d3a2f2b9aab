import template from '../../templates/node-logs.sh?raw';
import denials from '../../templates/recent-denials.sh?raw';
import type { Host } from '../host/host.ts';
import { fill } from '../manifests/draft/template.ts';
import type { OsFamily } from '../model/facts.ts';
import type { Section } from './bundle.ts';
import { RECENT_MINUTES } from './cluster-state.ts';
import { lastWords } from './gather-api.ts';

/** A node whose logs can be asked for. */
export interface NodeAccess {
  name: string;
  host: Host;
  family?: OsFamily;
  /** Where it is a container. */
  container?: { engine: string; name: string };
  /** Why they are read without root, if they are. */
  withoutRoot?: string;
  /** Its kubelet and control plane are Docker containers. */
  runsOnDocker?: boolean;
}

const LIMIT_MS = 45_000;

/** Its argument is how many seconds to look back. */
export const DENIALS_SCRIPT = `${denials}\nrecent_denials "$1"`;

/** Nothing can be read from inside a container that does not run, but its engine can say so. */
async function askContainerState({ name, host, container }: NodeAccess, signal: AbortSignal): Promise<Section[]> {
  if (container === undefined) return [];
  const { exitCode, stdout } = await host.run(
    { argv: [container.engine, 'container', 'inspect', '--format', '{{.State.Status}}', container.name] },
    { signal: AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]) },
  );
  const line = `The container of this kind node is in the state ${stdout.trim()}`;
  return exitCode === 0 ? [{ source: 'container', host: name, lines: [line] }] : [];
}

/** Only reads. Of a node that `isWell`, only the last minutes. */
export async function gatherFromNode(node: NodeAccess, isWell: boolean, signal: AbortSignal): Promise<Section[]> {
  const { name, host, family, container, withoutRoot, runsOnDocker } = node;
  const args = [isWell ? String(RECENT_MINUTES) : '', runsOnDocker ? 'docker' : ''];
  const result = await host.run(
    {
      argv: [
        ...(container ? [container.engine, 'exec', container.name] : []),
        'sh',
        '-c',
        fill(template, { denials }),
        'node-logs',
        ...args,
      ],
      root: !container && withoutRoot === undefined,
    },
    { signal: AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]) },
  );
  const sections: (Section & { lines: string[] })[] = [];
  // The script puts a bar before each line of a log, so none can pass for a heading.
  for (const line of result.stdout.split('\n')) {
    if (line.startsWith('|')) sections.at(-1)?.lines.push(line.slice(1));
    else if (line.startsWith('log ')) sections.push({ source: line.slice(4), host: name, family, isWell, lines: [] });
  }
  const gap = (source: string, unread: string): Section[] => [...sections, { source, host: name, unread }];
  if (result.exitCode !== 0) return [...(await askContainerState(node, signal)), ...gap('logs', lastWords(result))];
  if (withoutRoot !== undefined) return gap('logs that only root may read', withoutRoot);
  return sections.length > 0 || isWell ? sections : gap('logs', 'no service of a cluster has logged anything there');
}

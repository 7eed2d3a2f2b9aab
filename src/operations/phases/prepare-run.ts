import { DISTROS } from '../../distros/distros.ts';
import { asUnreachable } from '../../engine/errors.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { Terminal } from '../../ui/terminal.ts';
import { checkIdentity } from '../guards/ownership.ts';
import { listNodesNeedingRoot } from '../guards/scope.ts';
import type { Workstation } from '../workstation.ts';
import type { Examined } from './inspect.ts';
import { grantRoot } from './root-access.ts';
import { provideTools } from './tools.ts';

/** Between consent and the first of `steps`: root, the tools, and whether it is still the same cluster. */
export async function getReady(
  { looking, folder, steps: planned }: Examined,
  cluster: Cluster,
  steps: readonly Step[],
  console: Terminal,
  machine: Workstation,
): Promise<{ obstacles: Finding[]; toolFolders: string[] }> {
  const recorded = DISTROS[cluster.distro].provider === 'machines' ? looking.sites.keys() : [];
  const refusals = await grantRoot(looking, new Set([...recorded, ...listNodesNeedingRoot(steps)]), console, machine);
  if (refusals.length > 0) return { obstacles: refusals, toolFolders: [] };
  const runsHere = steps.some(({ node }) => node === null || looking.sites.get(node)?.remote === undefined);
  const tools = await provideTools(cluster, { folder, env: machine.env }, console, runsHere ? 'given' : 'none');
  machine.equip(tools);
  const obstacles =
    tools.findings.length > 0 ? tools.findings : await checkIdentity(looking, cluster, planned).catch(asUnreachable);
  return { obstacles, toolFolders: tools.folders };
}

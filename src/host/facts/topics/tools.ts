import { TOOLS, type Tool } from '../../../model/facts.ts';
import { binary, describeProbe, output, type Probe } from '../../probe.ts';
import { buildRecord, catchUnknown, throwUnknown } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';

export const TOOL_BINARIES = buildRecord(TOOLS, binary);

const VERSIONS: Record<Tool, Probe> = {
  kubectl: output(['kubectl', 'version', '--client']),
  helm: output(['helm', 'version', '--short']),
  kind: output(['kind', 'version']),
  k3s: output(['k3s', '--version']),
  rke2: output(['rke2', '--version']),
  rke: output(['rke', '--version']),
  kubeadm: output(['kubeadm', 'version', '-o', 'short']),
  // Without this variable, Terraform contacts HashiCorp to check for a newer release.
  terraform: output(['terraform', 'version'], { env: { CHECKPOINT_DISABLE: '1' } }),
  curl: output(['curl', '--version']),
};

/**
 * The versions of these tools determine which Kubernetes versions are available. The other tools can be slow to start.
 */
const ALWAYS_QUERIED: readonly Tool[] = ['kind', 'rke'];

function readVersion(answers: ProbeAnswers, tool: Tool, queried: readonly Tool[]): string {
  if (!answers.has(TOOL_BINARIES[tool])) return throwUnknown(`${tool} is not installed.`);
  if (!queried.includes(tool)) return throwUnknown(`Only \`kubeusher detect\` asks ${tool} for its version.`);
  const printed = /\bv?\d+\.\d+\.\d+(?:[+-][\w.+-]+)?/.exec(answers.requireText(VERSIONS[tool]))?.[0];
  return printed ?? throwUnknown(`${describeProbe(VERSIONS[tool])} printed no version.`);
}

export function buildToolsTopic(allVersions: boolean): Topic<'tools'> {
  const queried = allVersions ? TOOLS : ALWAYS_QUERIED;
  return {
    probes: [...Object.values(TOOL_BINARIES), ...queried.map((tool) => VERSIONS[tool])],
    interpret: (answers) => ({
      tools: buildRecord(TOOLS, (tool) => ({
        installed: catchUnknown(() => answers.has(TOOL_BINARIES[tool])),
        version: catchUnknown(() => readVersion(answers, tool, queried)),
      })),
    }),
  };
}

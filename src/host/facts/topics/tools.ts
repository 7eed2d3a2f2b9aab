import { TOOLS, type Tool } from '../../../model/facts.ts';
import { output, type Probe, program, subject } from '../../probe.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, keyed, unknown } from '../draft.ts';

export const TOOL_PROGRAMS = keyed(TOOLS, program);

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

function readVersion(answers: Answers, tool: Tool, queried: readonly Tool[]): string {
  if (!answers.has(TOOL_PROGRAMS[tool])) return unknown(`${tool} is not installed.`);
  if (!queried.includes(tool)) return unknown(`Only \`kubeusher detect\` asks ${tool} for its version.`);
  const printed = /\bv?\d+\.\d+\.\d+(?:[+-][\w.+-]+)?/.exec(answers.need(VERSIONS[tool]))?.[0];
  return printed ?? unknown(`${subject(VERSIONS[tool])} printed no version.`);
}

export function tools(allVersions: boolean): Topic<'tools'> {
  const queried = allVersions ? TOOLS : ALWAYS_QUERIED;
  return {
    probes: [...Object.values(TOOL_PROGRAMS), ...queried.map((tool) => VERSIONS[tool])],
    interpret: (answers) => ({
      tools: keyed(TOOLS, (tool) => ({
        installed: attempt(() => answers.has(TOOL_PROGRAMS[tool])),
        version: attempt(() => readVersion(answers, tool, queried)),
      })),
    }),
  };
}

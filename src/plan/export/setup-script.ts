import { posix } from 'node:path';
import unitTemplate from '../../../templates/export.service?raw';
import functionsTemplate from '../../../templates/export-functions.sh?raw';
import setupTemplate from '../../../templates/export-setup.sh?raw';
import { fillTemplate } from '../../manifests/draft/template.ts';
import type { Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import type { Plan } from '../../model/plan.ts';
import { PROXY_FILE } from '../../model/step.ts';
import { NOT_THERE_YET, NOT_THERE_YET_TRIES, NOT_UP_YET } from '../../model/submit-errors.ts';
import { formatStep } from './format-step.ts';
import {
  type NodeFile,
  type NodeSetup,
  OWN_NAME,
  REBOOT_EXIT_CODE,
  SETUP_UNIT,
  type SetupStep,
  type ShellStep,
} from './node-setup.ts';
import { WORKER_TOKEN } from './rancher-tokens.ts';
import { getRootKubectl } from './select-steps.ts';
import { dropComments, formatHereDocument, type ScriptContext, VARIABLES } from './shell-words.ts';

export interface SetupParts extends Pick<ScriptContext, 'home' | 'paths' | 'checksums' | 'privatePaths'> {
  plan: Plan;
  node: Node;
  steps: readonly SetupStep[];
  configs: NodeFile[];
  /** The files that the steps read. The script writes them itself, so that they are compressed with it. */
  inputs: readonly NodeFile[];
  /** The lines that fetch secrets on the node, and fill them into the files. */
  secretLines: readonly string[];
}

const SYSTEM_FOLDERS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin', '/opt/bin'];
const rebootCode = String(REBOOT_EXIT_CODE);

/** Picks the functions that these lines call, directly or through each other. */
export function pickFunctions(lines: string): string {
  const library = fillTemplate(functionsTemplate, {
    rebootCode,
    notUpYet: quoteShellWord(NOT_UP_YET.source),
    notThereYet: quoteShellWord(NOT_THERE_YET.source),
    notThereYetTries: String(NOT_THERE_YET_TRIES),
    workerToken: quoteShellWord(WORKER_TOKEN.source),
  });
  const functions = library.split('\n\n').flatMap((text) => {
    const name = /^(\w+)\(\) \{/m.exec(text)?.[1];
    return name === undefined ? [] : { name, text: dropComments(`\n${text}`).trim() };
  });
  const callers = new Set([lines]);
  for (const caller of callers) {
    // Titles and messages may have a function's name as a plain word.
    const words = new Set(
      caller.replace(/^\s*(#|begin_step \S+ \S+).*|(?<=(fail|echo) )("[^"]*"|'[^']*')/gm, '$1').match(/\w+/g),
    );
    for (const { name, text } of functions) if (words.has(name)) callers.add(text);
  }
  return functions.flatMap(({ text }) => (callers.has(text) ? text : [])).join('\n\n');
}

function planResume({ facts }: Node, home: string): { file: NodeFile; enable: string } {
  if (facts?.init !== 'openrc') {
    const content = fillTemplate(unitTemplate, { home, rebootCode });
    return {
      file: { path: `/etc/systemd/system/${SETUP_UNIT}`, content, mode: 0o644 },
      enable: `systemctl enable ${SETUP_UNIT}`,
    };
  }
  const content = `#!/bin/sh\n[ -e ${home}/done ] || sh ${home}/setup.sh >>/var/log/kubeusher-setup.log 2>&1 &\n`;
  return {
    file: { path: '/etc/local.d/kubeusher-setup.start', content, mode: 0o755 },
    enable: 'rc-update add local default',
  };
}

function formatPoolLines({ plan, node, configs, inputs }: SetupParts): string[] {
  const fills = [...configs, ...inputs].flatMap(({ path, content }) =>
    Object.entries(VARIABLES)
      .filter(
        ([placeholder]) => (placeholder === OWN_NAME || node.address !== undefined) && content.includes(placeholder),
      )
      .map(([placeholder, variable]) => `fill ${quoteShellWord(path)} ${placeholder} ${variable}`),
  );
  const findAddress = node.address === undefined ? [] : [`find_own_address ${plan.cluster.nodeRanges[0]}`];
  return ['find_own_name', ...findAddress, ...fills];
}

function listOpeningSteps(parts: SetupParts, isPool: boolean): ShellStep[] {
  const hasProxy = parts.configs.some(({ path }) => path === PROXY_FILE);
  const useProxy = ['set -a', '# shellcheck source=/dev/null', `. ${PROXY_FILE}`, 'set +a'];
  return [
    { id: 'own-name', title: "Fill in this machine's name and address", lines: isPool ? formatPoolLines(parts) : [] },
    { id: 'secrets', title: 'Fetch the secrets', lines: parts.secretLines },
    { id: 'use-proxy', title: 'Use the proxy', lines: hasProxy ? useProxy : [] },
  ];
}

/** Formats a script that writes the inputs, and runs the steps. */
export function formatSetupScript(parts: SetupParts, description: string): string {
  const { plan, node, home, inputs, configs } = parts;
  const context: ScriptContext = {
    ...parts,
    placed: new Set(configs.map(({ path }) => path)),
    isJoining: node !== plan.cluster.nodes[0],
    isPool: node.name === OWN_NAME,
  };
  const steps = [...listOpeningSteps(parts, context.isPool), ...parts.steps]
    .map((step) => formatStep(context, step).join('\n'))
    .filter(Boolean);
  const writes = inputs.map((file) => formatHereDocument(`write_private ${quoteShellWord(file.path)}`, file));
  // RKE2 keeps its kubectl in its data folder.
  const kubectlFolder = posix.dirname(getRootKubectl(plan.cluster, node)[0] ?? '');
  const folders = [...SYSTEM_FOLDERS, kubectlFolder, `${home}/bin`].filter(posix.isAbsolute);
  return fillTemplate(setupTemplate, {
    description,
    rebootCode,
    home: quoteShellWord(home),
    stepLimit: String(Math.ceil(plan.stepTimeoutMs / 1000)),
    path: quoteShellWord([...new Set(folders)].join(':')),
    functions: pickFunctions([...steps, 'write_private'].join('\n')),
    // A manifest that has left the spec must not stay in a folder that kubectl applies.
    steps: ['rm -rf "$home/files"', ...writes, ...steps].join('\n\n'),
  });
}

export function buildNodeSetup(parts: SetupParts): NodeSetup {
  const { plan, node, home, configs } = parts;
  const isPool = node.name === OWN_NAME;
  const identity = `${plan.cluster.name}/${isPool ? `any/${node.role}` : node.name}`;
  const description = `${isPool ? `a ${node.role} node` : `the node ${node.name}`} of the cluster ${plan.cluster.name}`;
  const resume = planResume(node, home);
  const lines = [`echo ${identity} >"$home/identity"`, resume.enable];
  const first = { id: 'resume', title: 'Arrange to continue after a reboot', lines };
  const content = formatSetupScript({ ...parts, steps: [first, ...parts.steps] }, description);
  return {
    description,
    identity,
    configs,
    resume: resume.file,
    script: { path: `${home}/setup.sh`, content, mode: 0o600 },
  };
}

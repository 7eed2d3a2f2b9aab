import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hideFileSecrets } from '../../../engine/log.ts';
import { escapeLeadingDash } from '../../../engine/own-command.ts';
import { FORMAT_NAMES, type RecognisedFormat } from '../../../importers/recognise-config.ts';
import { InputError } from '../../../model/errors.ts';
import type { SpecFlags } from '../../../operations/folder/inputs.ts';
import type { planImport } from '../../../operations/import.ts';
import { QUIT, WRITE } from '../../../questions/ending.ts';
import { HELP } from '../../../questions/help.ts';
import { buildMenu, type Choice } from '../../../questions/prompts.ts';
import { formatSpec } from '../../../spec/write-spec.ts';
import { capitalize } from '../../../util/text.ts';
import { describeFolder, paragraphs } from '../../lines.ts';
import { formatFile } from '../../reports/file.ts';
import { formatFindings } from '../../reports/finding.ts';
import type { Outcome } from '../environment.ts';
import { BACK, type Back, type Place, type Screens } from '../screens.ts';
import { askThen, buildPathPrompt, type Task } from './task.ts';

type PlanImport = typeof planImport;

/** The importers bring parsers for HCL and shell, which the wizard's first screen should not wait for. */
const loadPlanImport = async (): Promise<PlanImport> => (await import('../../../operations/import.ts')).planImport;

const PLACE: Place = { heading: 'Import a config', back: 'back' };

const RKE_TARGETS: Choice[] = [
  { value: 'rke', label: 'RKE', hint: 'Keeps managing the same cluster', isEndOfLife: true },
  { value: 'rke2', label: 'RKE2', hint: 'Converts its settings for a new cluster' },
];
const RANCHER_TARGETS: Choice[] = [
  { value: 'k3s', label: 'k3s', hint: 'From /etc/rancher/k3s' },
  { value: 'rke2', label: 'RKE2', hint: 'From /etc/rancher/rke2' },
];

/** Lists the distributions that the user must choose between. It throws if the file cannot be imported. */
function listTargets(plan: PlanImport, file: string): Choice[] {
  try {
    return plan(file, {}).result.spec.distro === 'rke' ? RKE_TARGETS : [];
  } catch (error) {
    if (error instanceof InputError && error.id === 'ambiguous-distro') return RANCHER_TARGETS;
    throw error;
  }
}

function findImportProblem(plan: PlanImport, file: string): string | undefined {
  try {
    return void listTargets(plan, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { file: source = file, line } = error.place;
    const place = source === file ? line && `Line ${line}: ` : `${[source, line ?? []].flat().join(':')}: `;
    return `${place ?? ''}${error.message} ${error.fix}`;
  }
}

async function reviewImport(
  file: string,
  distro: string | undefined,
  { output }: SpecFlags,
  screens: Screens,
): Promise<Outcome | Back> {
  const { imported, result } = (await loadPlanImport())(file, { distro, output });
  const { folder, findings } = result;
  const editsGitignore = imported.files.some(({ isSecret }) => isSecret) && existsSync(join(folder, '.gitignore'));
  const choices = [
    {
      value: WRITE,
      label: 'Write the spec',
      hint: editsGitignore
        ? 'This may add a line to your .gitignore'
        : `Into ${describeFolder(folder)}; nothing else changes`,
      unavailable: existsSync(result.file)
        ? `${result.file} exists. Start kubeusher with -o and another folder.`
        : undefined,
    },
    { value: QUIT, label: 'Quit', hint: 'Write nothing' },
  ];
  const ending = await screens.review({
    rows: [],
    pages: [
      {
        title: 'Summary',
        lines: paragraphs(
          [{ text: `${file} becomes ${result.file}`, tone: 'heading' }],
          findings.length > 0 ? formatFindings(findings) : [{ text: 'Every setting carries over.' }],
        ),
      },
      { title: 'Spec', lines: formatFile(result.file, hideFileSecrets(formatSpec(result.spec))) },
    ],
    ending: buildMenu({ title: 'What now?', help: HELP.import }, choices, [WRITE, QUIT], editsGitignore ? QUIT : WRITE),
  });
  if (ending !== WRITE) return ending === BACK ? BACK : 'quit';
  return {
    args: [
      'import',
      escapeLeadingDash(file),
      ...(distro ? ['--distro', distro] : []),
      ...(output ? ['-o', escapeLeadingDash(output)] : []),
    ],
  };
}

async function importFile(file: string, flags: SpecFlags, screens: Screens): Promise<Outcome | Back> {
  const targets = listTargets(await loadPlanImport(), file);
  if (targets.length === 0) return reviewImport(file, undefined, flags, screens);
  return askThen(
    (earlier) =>
      screens.ask(
        {
          kind: 'menu',
          title: 'Which distribution is the spec for?',
          help: HELP.import,
          choices: targets,
          initial: earlier ?? '',
        },
        { ...PLACE, trail: [['Config', file]] },
      ),
    (distro) => reviewImport(file, distro, flags, screens),
  );
}

export function buildImportTask(flags: SpecFlags, found?: { file: string; format: RecognisedFormat }): Task {
  if (found !== undefined)
    return {
      choice: {
        value: `import ${found.file}`,
        label: `Import ${found.file}`,
        hint: `${capitalize(FORMAT_NAMES[found.format])}, which can become a spec`,
      },
      run: (screens) => importFile(found.file, flags, screens),
    };
  const text = {
    title: 'Which config?',
    hint: 'A config of kind, k3d, kubeadm, RKE, k3s or RKE2, an install script, or a Terraform folder.',
  };
  return {
    choice: { value: 'import', label: 'Import a config', hint: 'From kind, kubeadm, RKE, k3s, Terraform and more' },
    async run(screens): Promise<Outcome | Back> {
      const plan = await loadPlanImport();
      const findProblem = (file: string): string | undefined => findImportProblem(plan, file);
      return askThen(
        (initial = '') => screens.ask(buildPathPrompt({ ...text, initial }, findProblem), PLACE),
        (file) => importFile(file, flags, screens),
      );
    },
  };
}

import { describeCatalogAge } from '../../catalog/age.ts';
import { peekAtFile, recogniseConfig } from '../../importers/recognise-config.ts';
import { InputError } from '../../model/errors.ts';
import { describesOtherMachines, type Inputs, readInputs, type SpecFlags } from '../../operations/folder/inputs.ts';
import { buildPlanInput } from '../../operations/folder/prepare.ts';
import { readFolderState } from '../../operations/folder/state.ts';
import { type Survey, surveyFolder } from '../../operations/survey.ts';
import { QUIT } from '../../questions/ending.ts';
import { HELP } from '../../questions/help.ts';
import { buildMenu } from '../../questions/prompts.ts';
import type { WizardContext } from '../../questions/question.ts';
import type { Line } from '../lines.ts';
import { formatFactsSummary } from '../reports/facts.ts';
import { addProbedFacts, type Outcome, type WizardEnvironment } from './environment.ts';
import { runInterview } from './interview.ts';
import type { SavedAnswers } from './saved-answers.ts';
import { BACK, type Back, type Screens } from './screens.ts';
import { buildDiagnoseTask } from './tasks/diagnose.ts';
import { listFolderTasks } from './tasks/folder.ts';
import { buildImportTask } from './tasks/import.ts';
import { askThen, type Task } from './tasks/task.ts';
import { buildUpgradeTask } from './tasks/upgrade.ts';

const [MAX_OFFERED_FOLDERS, MAX_OFFERED_CONFIGS] = [8, 3];

interface Start {
  flags: SpecFlags;
  /** The wizard's first screen, which has nothing to go back to. */
  isTop?: boolean;
  resumed?: SavedAnswers;
}

function formatIntro({ workstation }: WizardContext): Line[] {
  const ageNotice = describeCatalogAge(new Date());
  return [...formatFactsSummary(workstation), ...(ageNotice ? [{ text: ageNotice, tone: 'warning' } as const] : [])];
}

/** Offers the answers of an unfinished start, unless this start's flags ask for something else. */
function listContinueTask(environment: WizardEnvironment, flags: SpecFlags): Task[] {
  const saved = environment.store.read();
  const isSame = ([name, value]: [string, unknown]): boolean =>
    name === 'force' || String(value) === String(saved?.flags[name as keyof SpecFlags]);
  if (saved === undefined || !Object.entries(flags).every(isSame)) return [];
  try {
    readInputs(saved.flags);
  } catch (error) {
    // The spec or the facts file that those answers started from is gone.
    if (error instanceof InputError) return [];
    throw error;
  }
  const savedFlags = Object.entries(saved.flags).map(
    ([name, value]) => `--${name.replace(/[A-Z]/, '-$&').toLowerCase()} ${value}`,
  );
  const answers = [...saved.answered.flatMap((id) => saved.shown[id] ?? []), ...savedFlags].join(', ');
  const choice = { value: 'continue', label: 'Continue', hint: `Your earlier answers: ${answers}` };
  return [
    {
      choice,
      run: (screens) => start({ flags: { ...saved.flags, force: flags.force }, resumed: saved }, environment, screens),
    },
  ];
}

function listSurveyTasks(
  { folders, configs, oldManifests }: Survey,
  flags: SpecFlags,
  environment: WizardEnvironment,
): Record<'found' | 'others', Task[]> {
  const states = folders
    .map((folder) => ({ folder, ...readFolderState(folder) }))
    .toSorted((a, b) => Number(!a.stopped) - Number(!b.stopped));
  const openTasks = states.slice(0, MAX_OFFERED_FOLDERS).map(
    ({ folder, summary }): Task => ({
      choice: { value: `open ${folder}`, label: `Open ${folder}/`, hint: summary },
      run: (screens) => start({ flags: { file: folder } }, environment, screens),
    }),
  );
  const upgradeTask = buildUpgradeTask(environment, oldManifests);
  const [upgradeFound, upgradeOther] = oldManifests.length > 0 ? [[upgradeTask], []] : [[], [upgradeTask]];
  const setUp = states.flatMap(({ folder, isSetUp }) => (isSetUp ? folder : []));
  return {
    found: [
      ...openTasks,
      ...configs.slice(0, MAX_OFFERED_CONFIGS).map((config) => buildImportTask(flags, config)),
      ...upgradeFound,
    ],
    others: [buildDiagnoseTask(environment, setUp), ...upgradeOther, buildImportTask(flags)],
  };
}

function listTasks(
  { flags, isTop }: Start,
  inputs: Inputs,
  environment: WizardEnvironment,
): { found: Task[]; others: Task[]; state?: string } {
  const continueTask = isTop ? listContinueTask(environment, flags) : [];
  if (inputs.settings.distro !== undefined) {
    const { state, resume, operations } = listFolderTasks(inputs, environment.menuEntries);
    return { found: [...resume, ...continueTask], others: operations, state };
  }
  const { found, others } = listSurveyTasks(surveyFolder(environment.root), flags, environment);
  // These flags say that the user has come to set up a new cluster.
  const isForNewCluster =
    Object.keys(inputs.settings).length > 0 || inputs.workers !== undefined || inputs.output !== undefined;
  return isForNewCluster
    ? { found: continueTask, others: [...found, ...others] }
    : { found: [...continueTask, ...found], others };
}

function start(from: Start, environment: WizardEnvironment, screens: Screens): Promise<Outcome | Back> {
  const { flags, isTop, resumed } = from;
  const { workstation, prober, kubeContexts } = environment;
  const inputs = readInputs(flags);
  const { found, others, state } = listTasks(from, inputs, environment);
  const wizard: WizardContext = {
    workstation: inputs.assumed ?? workstation,
    initialSpec: inputs.settings,
    savedIn: inputs.source?.file,
    workers: inputs.workers,
    assumesNodeOs: describesOtherMachines(inputs.assumed),
    offers: { found: found.map(({ choice }) => choice), others: others.map(({ choice }) => choice), state },
    prober,
    kubeContexts,
    buildPlanInput: (spec) => buildPlanInput(addProbedFacts(inputs, prober), spec, workstation, 'ask').input,
  };
  const firstPlace = { intro: formatIntro(wizard), back: isTop ? undefined : ('back' as const) };
  return runInterview(
    { wizard, flags, inputs, tasks: [...found, ...others], firstPlace, resumed },
    environment,
    screens,
  );
}

/** Runs the wizard's screens from the first to the last. It writes nothing in the working folder, and applies nothing. */
export async function runFlow(flags: SpecFlags, environment: WizardEnvironment, screens: Screens): Promise<Outcome> {
  const { file = '' } = flags;
  const format = recogniseConfig(file, peekAtFile(file) ?? '');
  const task = format && buildImportTask(flags, { file, format });
  const offerImport = ({ choice, run }: Task): Promise<Outcome | Back> =>
    askThen(
      () =>
        screens.ask(
          buildMenu(
            { title: `${file} is not a spec.`, help: HELP.import },
            [choice, { value: QUIT, label: 'Quit', hint: '' }],
            [],
          ),
          {},
        ),
      async (answer) => (answer === QUIT ? 'quit' : run(screens)),
    );
  const outcome = await (task === undefined ? start({ flags, isTop: true }, environment, screens) : offerImport(task));
  return outcome === BACK ? 'quit' : outcome;
}

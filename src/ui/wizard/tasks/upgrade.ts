import { KUBERNETES } from '../../../catalog/kubernetes.ts';
import { findEndOfLife } from '../../../catalog/versions.ts';
import { escapeLeadingDash } from '../../../engine/own-command.ts';
import { formatMinor } from '../../../model/cluster.ts';
import { findCommonPath } from '../../../operations/survey.ts';
import { upgrade } from '../../../operations/upgrade.ts';
import { QUIT, WRITE } from '../../../questions/ending.ts';
import { HELP } from '../../../questions/help.ts';
import { buildMenu, type Menu } from '../../../questions/prompts.ts';
import { pluralize } from '../../../util/text.ts';
import { describeFolder, paragraphs } from '../../lines.ts';
import { formatCoverage } from '../../reports/coverage.ts';
import { formatUnifiedDiff, highlightDiff } from '../../reports/diff.ts';
import { describeErrors, formatUpgradeFindings } from '../../reports/upgrade.ts';
import type { Outcome, WizardEnvironment } from '../environment.ts';
import { BACK, type Back, type Place, type Screens } from '../screens.ts';
import { askThen, buildPathPrompt, type Task } from './task.ts';

const PLACE: Place = { heading: 'Upgrade manifests', back: 'back' };
const SHOW = 'show';

function buildVersionMenu(earlier: string | undefined): Menu {
  const choices = KUBERNETES.map(({ minor }) => ({
    value: formatMinor(minor),
    label: formatMinor(minor),
    hint: '',
    isEndOfLife: findEndOfLife(minor) !== undefined,
  }));
  return buildMenu(
    { title: 'Which Kubernetes version must accept them?', help: HELP.upgradeTarget },
    choices,
    [],
    earlier,
  );
}

async function reviewUpgrade(
  path: string,
  to: string,
  screens: Screens,
  { signal }: WizardEnvironment,
): Promise<Outcome | Back> {
  const argument = escapeLeadingDash(path);
  const { findings, files, coverage } = await screens.wait({
    text: `Reading ${describeFolder(path)}…`,
    run: () => upgrade([argument], { to }, { signal, emit: () => {} }),
  });
  const count = pluralize(files.length, 'file');
  const errors = describeErrors(findings);
  const headline =
    files.length === 0 && errors !== ''
      ? `Not ready for Kubernetes ${to}: ${errors}.`
      : `${files.length === 0 ? 'No file' : count} would change for Kubernetes ${to}${errors && `, and ${errors}`}.`;
  const changes = files.flatMap(({ path, sections }) => highlightDiff(formatUnifiedDiff(path, sections)));
  const choices = [
    { value: SHOW, label: 'Only print the diff', hint: 'No file changes' },
    {
      value: WRITE,
      label: 'Edit the files',
      hint: `Changes ${count} in place`,
      unavailable: files.length === 0 ? 'There is nothing to edit.' : undefined,
    },
    { value: QUIT, label: 'Quit', hint: '' },
  ];
  const ending = await screens.review({
    rows: [],
    pages: [
      {
        title: 'Summary',
        lines: paragraphs(
          [{ text: headline, tone: 'heading' }],
          formatUpgradeFindings(findings),
          formatCoverage(coverage),
        ),
      },
      ...(files.length === 0 ? [] : [{ title: `Changes (${files.length})`, lines: changes }]),
    ],
    ending: buildMenu({ title: 'What now?', help: HELP.upgradeEnding }, choices, [SHOW]),
  });
  if (ending === BACK || ending === QUIT) return ending === BACK ? BACK : 'quit';
  return { args: ['upgrade', argument, '--to', to, ...(ending === WRITE ? ['--write'] : [])] };
}

/** `oldManifests` are the files that are known to use a removed API. */
export function buildUpgradeTask(environment: WizardEnvironment, oldManifests: readonly string[]): Task {
  const path = findCommonPath(oldManifests, environment.root);
  const found =
    oldManifests.length === 1
      ? `${oldManifests[0]} uses`
      : `${oldManifests.length} files in ${describeFolder(path)} use`;
  const text = {
    title: 'Which manifests?',
    hint: 'A file, or a folder with all that is below it. A dot is this folder.',
  };
  return {
    choice: {
      value: 'upgrade manifests',
      label: 'Upgrade manifests',
      hint: oldManifests.length === 0 ? 'Convert YAML for a newer Kubernetes' : `${found} a removed API`,
    },
    run: (screens) =>
      askThen(
        (initial = path) => screens.ask(buildPathPrompt({ ...text, initial }), PLACE),
        (chosen) =>
          askThen(
            (earlier) =>
              screens.ask(buildVersionMenu(earlier), { ...PLACE, trail: [['Manifests', describeFolder(chosen)]] }),
            (to) => reviewUpgrade(chosen, to, screens, environment),
          ),
      ),
  };
}

import { QUIT } from '../../questions/ending.ts';
import { getNextTurn, getQuestionLabel, type QuestionTurn } from '../../questions/interview.ts';
import {
  goBack,
  INITIAL_PROGRESS,
  reachReview,
  recordAnswer,
  recordDraft,
  startChange,
  type WizardProgress,
} from '../../questions/progress.ts';
import { type DialogPrompt, isAcceptable, splitAnswer } from '../../questions/prompts.ts';
import type { Prompt, WizardContext } from '../../questions/question.ts';
import { AS_GIVEN } from '../../questions/start.ts';
import { describeNodeCounts } from '../reports/node.ts';
import { buildReview } from './build-review.ts';
import type { AnsweredOutcome, Outcome, WizardEnvironment } from './environment.ts';
import { BACK, type Back, type Place, type Review, type Screens } from './screens.ts';
import type { Task } from './tasks/task.ts';

export interface Interview extends Pick<AnsweredOutcome, 'flags' | 'inputs'> {
  wizard: WizardContext;
  /** The other things that the first screen offers. */
  tasks: readonly Task[];
  firstPlace: Place;
  /** The answers of an earlier start, which are given again as far as they still hold. */
  resumed?: WizardProgress;
}

async function runDialog(dialog: DialogPrompt, place: Place, screens: Screens): Promise<string | Back> {
  for (let current = dialog; ; ) {
    const answer = await screens.ask(current.prompt, place);
    if (answer === BACK && current === dialog) return BACK;
    const next = answer === BACK ? dialog : current.answer(answer);
    if (typeof next === 'string') return next;
    current = 'run' in next ? await screens.wait(next) : next;
  }
}

function describeAnswer(prompt: Prompt, answer: string): string {
  if (prompt.kind === 'nodes') return describeNodeCounts(prompt.buildView(answer));
  if (prompt.kind !== 'menu') return answer || 'not chosen';
  const values = prompt.isMultiple ? splitAnswer(answer) : [answer];
  return prompt.choices.flatMap(({ value, label }) => (values.includes(value) ? label : [])).join(', ') || 'none';
}

function describePlace({ asked, total }: QuestionTurn, { shown, change }: WizardProgress): Place {
  const trail = asked.map((id) => [getQuestionLabel(id), shown[id] ?? ''] as const);
  if (change === undefined) return { heading: `Question ${asked.length + 1} of ${total}`, trail, back: 'back' };
  const changed = change.settled.map((id) => [getQuestionLabel(id), shown[id] ?? ''] as const);
  return {
    heading: changed.length === 0 ? 'Change an answer' : 'This depends on your change',
    trail: changed,
    back: 'cancel',
  };
}

/** Asks the questions, and then shows the review until the user has decided what to do. */
export async function runInterview(
  interview: Interview,
  environment: WizardEnvironment,
  screens: Screens,
): Promise<Outcome | Back> {
  const { wizard, flags, inputs, tasks, firstPlace, resumed } = interview;
  let progress: WizardProgress = resumed === undefined ? INITIAL_PROGRESS : { ...resumed, answered: [] };
  const replayed = new Set(resumed?.answered);
  const save = (next: WizardProgress): void => {
    progress = next;
    // Someone who has only looked at a saved spec has no answers to keep.
    const { start, ...others } = next.answers;
    if (start !== AS_GIVEN || Object.keys(others).length > 0)
      environment.store.save({ ...next, answered: [...next.answered, ...replayed], flags });
  };
  const ask = async (turn: QuestionTurn): Promise<string | Back> => {
    const { id, prompt, asked } = turn;
    const place = asked.length === 0 ? firstPlace : describePlace(turn, progress);
    const earlier = replayed.delete(id) ? progress.answers[id] : undefined;
    // Hosts and contexts are shown again, because what they answered earlier may no longer hold.
    if (prompt.kind === 'dialog') return runDialog(prompt, place, screens);
    if (prompt.kind === 'nodes')
      return screens.askNodes(prompt, place, (draft) => save(recordDraft(progress, id, draft)));
    return earlier !== undefined && isAcceptable(prompt, earlier) ? earlier : screens.ask(prompt, place);
  };
  let lastTask: string | undefined;
  for (;;) {
    const turn = getNextTurn(wizard, progress);
    if ('spec' in turn) {
      const { spec, asked } = turn;
      replayed.clear();
      save(reachReview(progress, asked));
      const run = async (): Promise<Review> =>
        buildReview(environment, { flags, inputs, spec, asked, isResumed: resumed !== undefined });
      const result = await screens.review(await screens.wait({ text: 'Planning…', run }));
      if (typeof result === 'string')
        return result === QUIT ? 'quit' : { flags, inputs, spec, answers: progress.answers, ending: result };
      progress = result === BACK ? goBack(progress, asked) : startChange(progress, result.ids, spec);
      continue;
    }
    const isFirst = turn.asked.length === 0;
    const answer = await ask(
      isFirst && lastTask && turn.prompt.kind === 'menu'
        ? { ...turn, prompt: { ...turn.prompt, initial: lastTask } }
        : turn,
    );
    const task = isFirst ? tasks.find(({ choice }) => choice.value === answer) : undefined;
    lastTask = task?.choice.value;
    if (answer === BACK) {
      if (isFirst) return BACK;
      replayed.clear();
      progress = goBack(progress, turn.asked);
    } else if (task === undefined) {
      if (answer !== progress.answers[turn.id] && isFirst) replayed.clear();
      save(recordAnswer(progress, turn.id, answer, describeAnswer(turn.prompt, answer)));
    } else {
      const outcome = await task.run(screens);
      if (outcome !== BACK) return outcome;
    }
  }
}

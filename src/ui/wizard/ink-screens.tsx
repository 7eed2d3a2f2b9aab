import { setTimeout as sleep } from 'node:timers/promises';
import type { Pending } from '../../questions/prompts.ts';
import type { ReviewRow } from '../../questions/review-rows.ts';
import { WaitScreen } from '../screens/frame.tsx';
import type { Stage } from '../screens/stage.tsx';
import { NodesScreen } from './components/nodes-screen.tsx';
import { PromptScreen } from './components/prompt-screen.tsx';
import { CONTINUE, ReviewScreen } from './components/review-screen.tsx';
import { BACK, type Back, type Screens } from './screens.ts';

/** Ink draws at most 60 frames a second, and none while planning keeps the thread busy. */
const PAINT_MS = 20;

export function createInkScreens(stage: Stage): Screens {
  const ask: Screens['ask'] = (prompt, place) =>
    stage.show((onDone) => <PromptScreen {...{ prompt, place, onDone }} />);
  return {
    ask,
    askNodes: (prompt, place, onDraft) =>
      stage.show((onDone) => <NodesScreen {...{ prompt, place, onDraft, onDone }} />),
    async review(review): Promise<ReviewRow | string | Back> {
      for (;;) {
        const result = await stage.show<ReviewRow | typeof CONTINUE | Back>((onDone) => (
          <ReviewScreen {...{ review, onDone }} />
        ));
        if (result !== CONTINUE) return result;
        const ending = await ask(review.ending, { heading: 'Nothing is written yet', back: 'back' });
        if (ending !== BACK) return ending;
      }
    },
    async wait<Result>({ text, run }: Pending<Result>): Promise<Result> {
      stage.display(<WaitScreen text={text} />);
      await sleep(PAINT_MS);
      return run();
    },
  };
}

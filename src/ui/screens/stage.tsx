import type { Instance } from 'ink';
import type { ReactElement } from 'react';
import { InterruptedError } from '../../model/errors.ts';
import { KeyQueue, KeyQueueContext } from './key-queue.ts';
import { isCtrlC, listenForKeys } from './keyboard.ts';

/** Shows one screen at a time. */
export interface Stage {
  /** Shows a screen until it gives its result. */
  show<Result>(build: (onDone: (result: Result) => void) => ReactElement): Promise<Result>;
  /** Shows a screen that takes no keys. What is typed meanwhile goes to the next screen. */
  display(screen: ReactElement): void;
}

export interface StageOptions {
  app: Pick<Instance, 'rerender'>;
  stdin: NodeJS.ReadStream;
  signal: AbortSignal;
}

/** Runs `work` with a stage that gets the keys. It throws `InterruptedError` on Ctrl-C, whatever `work` is doing. */
export async function runOnStage<Result>(
  { app, stdin, signal }: StageOptions,
  work: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  let fail = (_error: unknown): void => {};
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const interrupt = (): void => fail(new InterruptedError());
  const queue = new KeyQueue(fail);
  let [screenCount, isOver] = [0, false];
  const draw = (screen: ReactElement, keys?: KeyQueue): void => {
    if (isOver) return;
    app.rerender(
      <KeyQueueContext key={screenCount} value={keys}>
        {screen}
      </KeyQueueContext>,
    );
  };
  const stage: Stage = {
    display: draw,
    show: (build) =>
      new Promise((resolve) => {
        // Keys from before the first screen answer nothing that the user has seen.
        if (screenCount++ === 0) queue.clear();
        const screen = build((result) => {
          draw(screen);
          resolve(result);
        });
        draw(screen, queue);
      }),
  };
  if (signal.aborted) interrupt();
  signal.addEventListener('abort', interrupt);
  const stopListening = listenForKeys(stdin, (key) => (isCtrlC(key) ? interrupt() : queue.push(key)));
  try {
    return await Promise.race([failure, work(stage)]);
  } finally {
    isOver = true;
    queue.clear();
    stopListening();
    signal.removeEventListener('abort', interrupt);
  }
}

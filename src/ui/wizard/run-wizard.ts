import { InputError, InterruptedError } from '../../model/errors.ts';
import type { SpecFlags } from '../../operations/folder/inputs.ts';
import { importWithInk } from '../screens/environment.ts';
import { canDrawScreens, type Report, type Terminal } from '../terminal.ts';
import type { Outcome } from './environment.ts';
import type { Commands } from './menu-entry.ts';
import type { Screens } from './screens.ts';
import type { WizardSession } from './session.ts';

export interface WizardFlags extends SpecFlags {
  plain?: boolean;
}

async function showScreens(terminal: Terminal, ask: (screens: Screens) => Promise<Outcome>): Promise<Outcome> {
  const { signal } = terminal;
  if (!canDrawScreens(terminal)) return ask((await import('../plain/screens.ts')).createPlainScreens(signal));
  return (await importWithInk(() => import('./full-screen.tsx'))).runFullScreen(signal, ask);
}

export async function runWizard(
  { plain, ...flags }: WizardFlags,
  given: Terminal,
  commands: Commands,
): Promise<Report> {
  if (given.prompter === undefined) {
    const fix = 'In a script, use generate instead: kubeusher generate --preset k3s-single';
    throw new InputError('no-terminal', 'The wizard needs a terminal.', fix);
  }
  const terminal = { ...given, isPlain: plain };
  // On a screen, Ctrl-C is a key and not a signal, so what the screens have started must be stopped here.
  const screensClosed = new AbortController();
  const signal = AbortSignal.any([terminal.signal, screensClosed.signal]);
  let session: WizardSession | undefined;
  const ask = async (screens: Screens): Promise<Outcome> => {
    session = await (await import('./session.ts')).startSession(terminal, commands, signal);
    signal.throwIfAborted();
    return session.ask(flags, screens);
  };
  try {
    const outcome = await showScreens(terminal, ask).catch((error: unknown) => {
      screensClosed.abort();
      const fix = ['Nothing was written.', session?.describeKeptAnswers() ?? []].flat().join(' ');
      throw error instanceof InterruptedError ? new InterruptedError(fix) : error;
    });
    if (session === undefined) throw new InterruptedError();
    return await session.finish(outcome);
  } finally {
    await session?.close();
  }
}

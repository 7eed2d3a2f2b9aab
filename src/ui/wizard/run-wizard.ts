import { InputError, InterruptedError } from '../../model/errors.ts';
import type { SpecFlags } from '../../operations/folder/inputs.ts';
import { isInteractive } from '../print.ts';
import type { Report, Terminal } from '../terminal.ts';
import type { MenuEntry } from './menu-entry.ts';
import type { WizardResult } from './script.ts';
import type { WizardSession } from './session.ts';

function setEnv(variables: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

async function drawScreens(
  start: () => Promise<WizardSession>,
  signal: AbortSignal,
): Promise<WizardResult | undefined> {
  const { CI, CONTINUOUS_INTEGRATION, FORCE_COLOR, NO_COLOR } = process.env;
  // Ink reads these variables on import. It draws no live frames if CI is set, and it ignores NO_COLOR.
  setEnv({ CI: undefined, CONTINUOUS_INTEGRATION: undefined, FORCE_COLOR: NO_COLOR ? '0' : FORCE_COLOR });
  const { runScreens } = await import('./screens/run-screens.tsx');
  return runScreens(() => {
    setEnv({ CI, CONTINUOUS_INTEGRATION, FORCE_COLOR });
    return start();
  }, signal);
}

export interface WizardFlags extends SpecFlags {
  plain?: boolean;
}

export async function runWizard(
  flags: WizardFlags,
  terminal: Terminal,
  entries: readonly MenuEntry[],
): Promise<Report> {
  const { prompter, stream, signal } = terminal;
  if (prompter === undefined) {
    const fix = 'In a script, use generate instead: kubeusher generate --preset k3s-single';
    throw new InputError('no-terminal', 'The wizard needs a terminal.', fix);
  }
  let session: WizardSession | undefined;
  const start = async (): Promise<WizardSession> => {
    session = await (await import('./session.ts')).startSession(flags, terminal, entries);
    return session;
  };
  try {
    const result =
      flags.plain || !isInteractive(stream)
        ? await (await import('../plain/wizard.ts')).runPlainWizard(await start(), signal)
        : await drawScreens(start, signal);
    if (result === undefined || session === undefined) throw new InterruptedError();
    return await session.finish(result);
  } finally {
    await session?.close();
  }
}

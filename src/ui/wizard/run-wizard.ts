import { InputError, InterruptedError } from '../../model/errors.ts';
import type { AnswerFlags } from '../../operations/folder/inputs.ts';
import { isLive } from '../print.ts';
import type { Report, Terminal } from '../terminal.ts';
import type { MenuEntry } from './menu-entry.ts';
import type { WizardResult } from './script.ts';
import type { WizardSession } from './session.ts';

function assign(variables: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

async function drawScreens(
  begin: () => Promise<WizardSession>,
  signal: AbortSignal,
): Promise<WizardResult | undefined> {
  const { CI, CONTINUOUS_INTEGRATION, FORCE_COLOR, NO_COLOR } = process.env;
  // Ink reads these as it loads: with CI set it draws no live frames, and its colours ignore NO_COLOR.
  assign({ CI: undefined, CONTINUOUS_INTEGRATION: undefined, FORCE_COLOR: NO_COLOR ? '0' : FORCE_COLOR });
  const { runScreens } = await import('./screens/run-screens.tsx');
  return runScreens(() => {
    assign({ CI, CONTINUOUS_INTEGRATION, FORCE_COLOR });
    return begin();
  }, signal);
}

export interface WizardFlags extends AnswerFlags {
  plain?: boolean;
}

export async function runWizard(
  flags: WizardFlags,
  terminal: Terminal,
  entries: readonly MenuEntry[],
): Promise<Report> {
  const { prompter, stream, signal } = terminal;
  if (prompter === undefined) {
    const fix = 'Without one, use generate: kubeusher generate --preset k3s-single';
    throw new InputError('no-terminal', 'The wizard needs a terminal.', fix);
  }
  let session: WizardSession | undefined;
  const begin = async (): Promise<WizardSession> => {
    session = await (await import('./session.ts')).startSession(flags, terminal, entries);
    return session;
  };
  try {
    const result =
      flags.plain || !isLive(stream)
        ? await (await import('../plain/wizard.ts')).runPlainWizard(await begin(), signal)
        : await drawScreens(begin, signal);
    if (result === undefined || session === undefined) throw new InterruptedError();
    return await session.conclude(result);
  } finally {
    await session?.close();
  }
}

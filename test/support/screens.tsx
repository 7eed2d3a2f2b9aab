import { Command } from 'commander';
import { render } from 'ink-testing-library';
import { expect, onTestFinished } from 'vitest';
import { listMenuEntries } from '../../src/cli/program.ts';
import type { Facts } from '../../src/model/facts.ts';
import { readInputs, type SpecFlags } from '../../src/operations/folder/inputs.ts';
import { type ProbeHost, Prober } from '../../src/questions/prober.ts';
import { Wizard } from '../../src/ui/wizard/screens/wizard.tsx';
import type { WizardResult } from '../../src/ui/wizard/script.ts';
import { createScript } from '../../src/ui/wizard/session.ts';
import { makeTempDir } from './folders.ts';

export const [ENTER, ESC, TAB, UP, DOWN, RIGHT] = ['\r', '\x1b', '\t', '\x1b[A', '\x1b[B', '\x1b[C'];

const rejectProbe: ProbeHost = (host) => Promise.reject(new Error(`this test has no host ${host}`));

/** Renders the wizard on a workstation with these facts. `probeHost` supplies the facts of other hosts. */
export async function openWizard(facts: Facts | Promise<Facts>, flags: SpecFlags = {}, probeHost = rejectProbe) {
  const seen: { result?: WizardResult; error?: unknown } = {};
  const entries = listMenuEntries(new Command());
  const script = Promise.resolve(facts).then((localFacts) =>
    createScript(readInputs({ output: makeTempDir(), ...flags }), localFacts, new Prober(probeHost), { entries }),
  );
  const app = render(
    <Wizard
      script={script}
      onDone={(result) => Object.assign(seen, { result })}
      onError={(error) => Object.assign(seen, { error })}
    />,
  );
  onTestFinished(app.unmount);
  const frame = () => app.lastFrame() ?? '';
  const sees = (expected: string | RegExp) => expect.poll(frame, { interval: 5, timeout: 20_000 }).toMatch(expected);
  /** Presses the keys in order, and waits for the screen to change after each one. */
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      const before = frame();
      app.stdin.write(key);
      await expect.poll(frame, { interval: 5, timeout: 20_000 }).not.toBe(before);
    }
  };
  const moveTo = async (label: string) => {
    while (!frame().includes(`› ${label}`)) {
      const isAbove = frame().slice(0, frame().indexOf('›')).includes(`\n  ${label}`);
      await press(isAbove ? UP : DOWN);
    }
  };
  const choose = async (...labels: string[]) => {
    for (const label of labels) {
      await moveTo(label);
      await press(ENTER);
    }
  };
  if (!(facts instanceof Promise)) await sees('›');
  return { app, seen, frame, sees, press, moveTo, choose };
}

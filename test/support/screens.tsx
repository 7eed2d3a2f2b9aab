import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { expect, onTestFinished } from 'vitest';
import { listMenuEntries } from '../../src/cli/program.ts';
import { KubeContexts } from '../../src/questions/kube-contexts.ts';
import { type ProbeHost, Prober } from '../../src/questions/prober.ts';
import { WaitScreen } from '../../src/ui/screens/frame.tsx';
import { runOnStage } from '../../src/ui/screens/stage.tsx';
import { runFlow } from '../../src/ui/wizard/flow.ts';
import { createInkScreens } from '../../src/ui/wizard/ink-screens.tsx';
import { AnswerStore } from '../../src/ui/wizard/saved-answers.ts';
import { makeTempDir } from './folders.ts';

export const [ENTER, ESC, TAB, BACKSPACE, CTRL_C, CTRL_U] = ['\r', '\x1b', '\t', '\x7f', '\x03', '\x15'];
export const [UP, DOWN, RIGHT, LEFT, HOME, END, DELETE] = ['A', 'B', 'C', 'D', 'H', 'F', '3~'].map(
  (code) => `\x1b[${code}`,
);

const POLL = { interval: 5, timeout: 20_000 };
const WAITING = /^(Planning|Contacting .*|Reading .*|Inspecting this machine)…$/m;

/** Renders an element on a terminal whose size can be changed. */
export function renderInTerminal(element, [columns, rows] = [100, 24]) {
  const app = render(element);
  onTestFinished(app.unmount);
  const resize = (newColumns: number, newRows: number) => {
    const size = { columns: newColumns, rows: newRows };
    for (const [name, value] of Object.entries(size))
      Object.defineProperty(app.stdout, name, { value, configurable: true });
    app.stdout.emit('resize');
  };
  resize(columns, rows);
  const frame = () => stripVTControlCharacters(app.lastFrame() ?? '');
  return { app, resize, frame, sees: (expected: string | RegExp) => expect.poll(frame, POLL).toMatch(expected) };
}

/** Runs `work` with the wizard's screens, and returns the means to read them and to press keys. */
export function openScreens(work, size?) {
  const seen: { result?; error?: unknown } = {};
  const terminal = renderInTerminal(<WaitScreen text="Inspecting this machine…" />, size);
  const { app, frame } = terminal;
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  runOnStage({ app, stdin: app.stdin, signal: controller.signal }, (stage) => work(createInkScreens(stage))).then(
    (result) => Object.assign(seen, { result }),
    (error) => Object.assign(seen, { error }),
  );
  const isOver = () => 'result' in seen || 'error' in seen;
  /** Presses the keys in order, and waits for the next screen after each one. */
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      const before = app.lastFrame();
      app.stdin.write(key);
      await expect.poll(() => isOver() || (app.lastFrame() !== before && !WAITING.test(frame())), POLL).toBe(true);
      if ('error' in seen && key !== CTRL_C) throw seen.error;
    }
  };
  const moveTo = async (label: string) => {
    for (let presses = 0; !frame().includes(`› ${label}`); presses++) {
      expect(presses, `${label} is not in:\n${frame()}`).toBeLessThan(40);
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
  /** Presses Enter until the screen shows this text, or else until the wizard ends. */
  const pressEnterUntil = async (text?: string) => {
    for (let presses = 0; !isOver() && (text === undefined || !frame().includes(text)); presses++) {
      expect(presses, frame()).toBeLessThan(40);
      await press(ENTER);
    }
    return seen.result;
  };
  return { ...terminal, seen, press, moveTo, choose, pressEnterUntil };
}

const rejectProbe: ProbeHost = (host) => Promise.reject(new Error(`this test has no host ${host}`));
const noKubectl = async () => ({ exitCode: 127, stdout: '', stderr: '' });

/**
 * Opens the wizard on a workstation with these facts. `probeHost` supplies the facts of other hosts, `root` is the
 * working folder, `stateFolder` keeps unfinished answers, and `kubectl` answers for the contexts in `kubeconfigs`.
 */
export async function openWizard(facts, flags = {}, options = {}) {
  const {
    probeHost = rejectProbe,
    root = makeTempDir(),
    stateFolder = makeTempDir(),
    kubeconfigs = [],
    kubectl = noKubectl,
    size,
  } = options;
  const { signal } = new AbortController();
  const environment = {
    workstation: facts,
    root,
    prober: new Prober(probeHost),
    kubeContexts: new KubeContexts(kubeconfigs, { run: kubectl }, signal),
    menuEntries: listMenuEntries(),
    store: new AnswerStore(stateFolder, root),
    signal,
  };
  const allFlags = { output: makeTempDir(), ...flags };
  const given = Object.fromEntries(Object.entries(allFlags).filter(([, value]) => value !== undefined));
  const wizard = openScreens((screens) => runFlow(given, environment, screens), size);
  await expect.poll(() => wizard.seen.error ?? wizard.frame(), POLL).toMatch('›');
  return wizard;
}

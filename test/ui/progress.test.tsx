import { describe, expect, test } from 'vitest';
import { wrapLines } from '../../src/ui/lines.ts';
import { fitFailure } from '../../src/ui/progress/failure-screen.ts';
import { formatResumeCommand } from '../../src/ui/progress/resume.ts';
import { RunProgress } from '../../src/ui/progress/run-progress.tsx';
import { RunState } from '../../src/ui/progress/run-state.ts';
import { eraseRewrappedRows } from '../../src/ui/screens/mount.ts';
import { renderInTerminal } from '../support/screens.tsx';

const makeStep = (node: string | null, title: string) => ({
  id: title,
  title,
  phase: 'install',
  node,
  conditions: [],
  actions: [],
});

/** Starts a run in which every node installs, and the first then starts. */
function startRun(names: string[], size = [80, 24]) {
  const installs = names.map((name) => makeStep(name, 'Install k3s'));
  const run = new RunState([...installs, makeStep(names[0], 'Start k3s')]);
  run.update({ type: 'stage-started', stage: installs.map((step) => [step]) });
  for (const step of installs)
    run.update({ type: 'step-started', step, position: { number: 2, total: 7 }, limitMs: 600_000 });
  const { app, frame } = renderInTerminal(<RunProgress run={run} now={Date.now()} />, size);
  const draw = (...events: object[]) => {
    for (const event of events) run.update(event);
    app.rerender(<RunProgress run={run} now={Date.now() + 72_000} />);
    return frame();
  };
  return { installs, draw };
}

describe('the live view', () => {
  test('has the overall progress, a line for each node with its deadline, and the latest output', () => {
    const { installs, draw } = startRun(['a', 'bb', 'c']);
    const output = Array.from({ length: 20 }, (_, index) => ({
      type: 'step-output',
      step: installs[1],
      line: `\x1b[2Jline ${index}`,
    }));
    const frame = draw(
      ...output,
      { type: 'step-ended', step: installs[0], state: 'done' },
      { type: 'step-ended', step: installs[2], state: 'done' },
    );
    expect(frame).toMatch(
      /Step 2 of 7 +█+░+ +1m 1\ds\n· a +Waits for its turn\n. bb +Install k3s \(1m 1\ds, limit 10m\)\n✔ c +Its steps are done\n +│ line 15\n[\s\S]*│ line 19$/,
    );
  });

  test('lists a step once when all its nodes have ended it, and a failure apart', () => {
    const { installs, draw } = startRun(['a', 'b', 'c']);
    const frame = draw(
      ...installs.map((step) => ({ type: 'step-ended', step, state: step.node === 'b' ? 'failed' : 'done' })),
    );
    expect(frame).toMatch(/^✔ a, c: Install k3s \(\ds\)\n✖ b: Install k3s[\s\S]*✖ b +Failed: Install k3s/);
  });

  test('drops the cause of a stall once the wait moves on', () => {
    const {
      installs: [step],
      draw,
    } = startRun(['a']);
    const stalled = { type: 'step-stalled', step, findings: [{ message: 'The node a is not Ready.' }] };
    expect(draw({ type: 'step-waiting', step, status: 'web 0/2' }, stalled)).toMatch(
      /Waiting: web 0\/2\n +! The node a is not Ready\./,
    );
    expect(draw({ type: 'step-waiting', step, status: 'web 1/2' })).toMatch(/Waiting: web 1\/2$/);
  });

  test('fits a small terminal with 250 nodes, and shows the one that failed', () => {
    const names = Array.from({ length: 250 }, (_, index) => `a-rather-long-name-for-node-${index}`);
    const { installs, draw } = startRun(names, [60, 20]);
    const step = installs[0];
    const frame = draw(
      { type: 'step-ended', step: installs[249], state: 'failed' },
      { type: 'step-waiting', step, status: 'long '.repeat(99) },
      { type: 'step-stalled', step, findings: [{ message: 'cause '.repeat(99) }] },
    );
    expect(frame).toMatch(/✖ .*249 +Failed[\s\S]*limit 10m\)\n +and \d+ more: \d+ running[\s\S]*! cause/);
    expect(frame.split('\n').length).toBeLessThan(20);
    expect(Math.max(...frame.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(60);
  });
});

test('after the terminal has become narrower, the rows that it added to the last frame are erased', () => {
  const frame = `\x1b[2m${'a'.repeat(40)}\x1b[22m\n${'語'.repeat(21)}\n\n${'a'.repeat(81)}\n`;
  expect([eraseRewrappedRows(frame, 40), eraseRewrappedRows(frame, 100)]).toEqual(['\x1b[3A\x1b[J', '']);
});

test('a long failure keeps its cause, whole commands and the step, above the menu of a small terminal', () => {
  const fix = Array.from({ length: 12 }, (_, index) => `Advice ${index}:\n$ command ${index}`).join('\n');
  const errors = [
    { id: 'cause', severity: 'error', message: 'The cause.', evidence: 'evidence '.repeat(40), fix },
    {
      id: 'step-failed',
      severity: 'error',
      message: `"Start k3s" failed: ${'why '.repeat(99)}`,
      fix: 'Look.',
      host: 'b',
    },
  ];
  const { lines, isWhole } = fitFailure(errors, { isTTY: true, columns: 60, rows: 20 });
  const rows = wrapLines(lines, 60, 'print').map(({ text }) => text);
  expect([isWhole, rows.length <= 11]).toEqual([false, true]);
  expect(rows.join('\n')).toMatch(/^✖ The cause\.[\s\S]*command \d\n✖ b: "Start k3s" failed: .*\n.*…$/);
});

test('the command that resumes has the flags of the run, quoted for a shell', () => {
  const options = { file: 'my folder', prune: true, wait: false, yes: true, claim: ['Secret/a', 'b'] };
  expect(formatResumeCommand('apply', options)).toMatch(
    / apply -f 'my folder' --yes --prune --no-wait --claim Secret\/a b$/,
  );
});

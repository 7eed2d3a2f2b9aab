import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { InputError } from '../../src/model/errors.ts';
import type { ProbeHost } from '../../src/questions/prober.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { buildHostFacts } from '../support/facts.ts';
import { CTRL_C, DELETE, DOWN, END, ENTER, ESC, LEFT, openWizard, RIGHT, TAB, UP } from '../support/screens.tsx';

const probeHost: ProbeHost = async (host, { accepted }) => {
  if (host.includes('down')) throw new InputError('unreachable-host', `Cannot reach ${host} over ssh: no.`, 'Fix it.');
  if (host.includes('new') && accepted.length === 0) return { host, keyType: 'RSA', fingerprint: 'SHA256:x' };
  return buildHostFacts(host.includes('a') ? 'rocky-9' : 'debian-13', { hostname: host.slice(-2) });
};

const KEYS = [ENTER, ENTER, ENTER, ENTER, UP, DOWN, DOWN, DOWN, ESC, TAB, LEFT, RIGHT, END, DELETE, '?', ' '];
const WORDS = [
  'a',
  'u@a',
  'b b.c b.d',
  'n[1-9]',
  'down',
  'new',
  'local',
  '10.0.0.1',
  '日本語'.repeat(20),
  'x'.repeat(70),
];
const move = fc.oneof(
  { arbitrary: fc.constantFrom(...KEYS), weight: 6 },
  fc.constantFrom(...WORDS).map((word) => word + ENTER),
);
const size = fc.tuple(fc.integer({ min: 40, max: 120 }), fc.integer({ min: 12, max: 40 }));

test('after any keys, every screen fits the terminal with all its key hints, and the answers form a valid spec', async () => {
  const headings = new Set<string>();
  let specCount = 0;
  const property = fc.asyncProperty(
    fc.constantFrom('k3s-ha', 'custom', 'kind-laptop', 'k3s-homelab'),
    fc.array(move, { minLength: 30, maxLength: 50 }),
    size,
    fc.boolean(),
    async (start, moves, [columns, rows], startsAtReview) => {
      const { app, seen, frame, press, pressEnterUntil } = await openWizard(
        buildHostFacts('debian-13'),
        {},
        { probeHost, size: [columns, rows] },
      );
      const firstFrame = app.frames.length;
      await press(start, ENTER);
      if (startsAtReview) await pressEnterUntil('Review:').then(() => press(DOWN, DOWN, ENTER));
      for (const keys of moves) {
        app.stdin.write(keys);
        // Esc is recognised only after a pause, and a key may change nothing that could be waited for.
        await new Promise((resolve) => setTimeout(resolve, keys === ESC ? 50 : 5));
        await expect.poll(frame, { interval: 5 }).not.toContain('Planning…');
      }
      for (const drawn of new Set(app.frames.slice(firstFrame).map(stripVTControlCharacters))) {
        const lines = drawn.split('\n');
        expect(lines.length).toBeLessThan(rows);
        expect(Math.max(...lines.map((line) => stringWidth(line))), drawn).toBeLessThanOrEqual(columns);
        expect(lines.at(-1), drawn).toMatch(/Ctrl-C quit$/);
        headings.add(lines[0]);
      }
      expect(seen.error).toBeUndefined();
      const { spec } = seen.result ?? {};
      if (spec === undefined) return press(CTRL_C);
      expect(parseSpec(JSON.stringify(spec), 'spec', ADDONS).spec.nodes).toEqual(spec.nodes);
      specCount++;
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 25 });
  expect([...headings].join()).toMatch(/(?=.*Question)(?=.*Review)(?=.*Help)(?=.*Change an answer)/);
  expect(specCount).toBeGreaterThan(0);
});

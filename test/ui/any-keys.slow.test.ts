import { Command } from 'commander';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { listMenuEntries } from '../../src/cli/program.ts';
import { InputError } from '../../src/model/errors.ts';
import { readInputs } from '../../src/operations/folder/inputs.ts';
import { type ProbeHost, Prober } from '../../src/questions/prober.ts';
import { INITIAL_PROGRESS } from '../../src/questions/progress.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { refreshNodesState } from '../../src/ui/wizard/screens/nodes-state.ts';
import { createWizardState, handleKey } from '../../src/ui/wizard/screens/state.ts';
import { renderScreen } from '../../src/ui/wizard/screens/view.ts';
import { createScript } from '../../src/ui/wizard/session.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';

const probeHost: ProbeHost = async (host, { accepted }) => {
  if (host.includes('down')) throw new InputError('unreachable-host', `Cannot reach ${host} over ssh: no.`, 'Fix it.');
  if (host.includes('new') && accepted.length === 0) return { host, keyType: 'RSA', fingerprint: 'SHA256:x' };
  return buildHostFacts(host.includes('a') ? 'rocky-9' : 'debian-13', { hostname: host.slice(-2) });
};

const KEYS = [
  { return: true },
  { return: true },
  { upArrow: true },
  { downArrow: true },
  { escape: true },
  { tab: true },
];
const WORDS = ['a', 'u@a', 'b b.c b.d', 'down', 'new', 'local', '10.0.0.1', 'control-plane-2', '_', 'x'.repeat(70)];
const move = fc.oneof({ arbitrary: fc.constantFrom(...KEYS), weight: 4 }, fc.constantFrom(...WORDS));

test('after any sequence of keys, the nodes screen fits the terminal and its nodes form a valid spec', async () => {
  const output = makeTempDir();
  const sizes = fc.record({ width: fc.integer({ min: 40, max: 120 }), height: fc.integer({ min: 5, max: 30 }) });
  let maxNodes = 0;
  const property = fc.asyncProperty(
    fc.array(move, { minLength: 30, maxLength: 60 }),
    sizes,
    async (moves, viewport) => {
      const prober = new Prober(probeHost);
      const script = createScript(readInputs({ output, preset: 'k3s-ha' }), buildHostFacts('debian-13'), prober, {
        entries: listMenuEntries(new Command()),
      });
      const context = { script, viewport };
      let state = handleKey(createWizardState(INITIAL_PROGRESS, script), '', { return: true }, context);
      for (const action of moves) {
        if (typeof action === 'string') state = handleKey(state, action, {}, context);
        state = handleKey(state, '', typeof action === 'string' ? { return: true } : action, context);
        await prober.waitForProbes();
        if (state.is === 'question' && state.id !== 'start') state = handleKey(state, '', { escape: true }, context);
        if (state.is === 'question') state = handleKey(state, '', { return: true }, context);
        if (state.is !== 'nodes') return;
        state = { ...state, nodes: refreshNodesState(state.nodes) };
        const shown = renderScreen(state, context).lines.slice(0, viewport.height);
        expect(shown.some(({ text }) => text.startsWith('›'))).toBe(true);
        const nodes = state.nodes.view.rows.map(({ node }) => node);
        expect(parseSpec(JSON.stringify({ distro: 'k3s', nodes }), 'spec', ADDONS).spec.nodes).toEqual(nodes);
        maxNodes = Math.max(maxNodes, nodes.length);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 40 });
  expect(maxNodes).toBeGreaterThan(5);
});

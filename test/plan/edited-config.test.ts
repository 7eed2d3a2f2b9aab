import { expect, test } from 'vitest';
import { reviewEdits } from '../../src/plan/edits/review-edits.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding } from '../support/plans.ts';

test('an edited key that needs a remedy is warned of with the problem, since no step is added for it', () => {
  const [id, path, facts] = ['cis-host-unprepared', `${FIRST_NODE_DIR}/config.yaml`, buildHostFacts('debian-13')];
  const result = buildValidPlan({ distro: 'rke2' }, facts);
  const edit = { path, file: path, planned: result.text(path), shipped: `${result.text(path)}profile: cis\n` };
  const hardened = { distro: 'rke2', config: { profile: 'cis' } } as const;
  const warning = reviewEdits(result, [edit]).find((finding) => finding.id === id);
  expect(warning).toMatchObject({
    severity: 'warning',
    message: getPlanFinding(id, { ...hardened, skip: [id] }, facts)?.message,
  });
  expect(warning?.message).not.toBe(getPlanFinding(id, hardened, facts)?.message);
});

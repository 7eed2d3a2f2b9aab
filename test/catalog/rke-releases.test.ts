import { expect, test } from 'vitest';
import { RKE_RELEASES } from '../../src/catalog/rke.ts';
import { getPlanFinding } from '../support/plans.ts';

test('no listed release of RKE is said to be newer than the catalog', () => {
  const unlisted = RKE_RELEASES.filter(({ tag }) =>
    getPlanFinding('release-unlisted', { distro: 'rke', kubernetes: tag }),
  );
  expect(unlisted).toEqual([]);
});

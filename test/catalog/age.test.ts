import { expect, test } from 'vitest';
import { describeCatalogAge } from '../../src/catalog/age.ts';
import { CATALOG_DATE } from '../../src/catalog/kubernetes.ts';

const getNoticeAfter = (days: number) => describeCatalogAge(new Date(Date.parse(CATALOG_DATE) + days * 86_400_000));

test.each([-400, 0, 120])('a catalog of %i days is not old', (days) => {
  expect(getNoticeAfter(days)).toBeUndefined();
});

test.each([
  [123, 4],
  [740, 24],
])('a catalog of %i days is %i months old', (days, months) => {
  expect(getNoticeAfter(days)).toContain(`is ${months} months old`);
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { CATALOG_DATE } from '../../src/catalog/kubernetes.ts';
import { getTypicalFacts } from '../../src/host/facts/typical.ts';
import { openWizard } from '../support/screens.tsx';

test.each([
  [0, false],
  [200, true],
])("the wizard's first screen, %i days after the catalog's date, says that it is old: %s", async (days, isOld) => {
  vi.setSystemTime(Date.parse(CATALOG_DATE) + days * 86_400_000);
  onTestFinished(() => void vi.useRealTimers());
  const wizard = await openWizard(getTypicalFacts('rocky-9'));
  await wizard.sees('What would you like to do?');
  expect(wizard.frame().includes('The list of releases is 6 months old')).toBe(isOld);
});

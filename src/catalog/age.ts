import { CATALOG_DATE } from './kubernetes.ts';

const MONTH_MS = (365.25 / 12) * 24 * 60 * 60 * 1000;
// Kubernetes has three minors a year, so by then there is one that the catalog lacks.
const OLD_AFTER_MONTHS = 4;

/**
 * Returns a notice if the catalog is old. Only the wizard calls this, because no generated file may depend on the
 * clock.
 */
export function describeCatalogAge(now: Date): string | undefined {
  const months = Math.floor((now.getTime() - Date.parse(CATALOG_DATE)) / MONTH_MS);
  if (months < OLD_AFTER_MONTHS) return undefined;
  return `The list of releases is ${months} months old. Update kubeusher for newer ones.`;
}

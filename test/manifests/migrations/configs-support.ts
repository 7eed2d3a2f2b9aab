import { expect } from 'vitest';
import { ManifestFile } from '../../../src/manifests/edit/manifest-file.ts';
import { migrateConfigs } from '../../../src/manifests/migrations/configs/index.ts';
import { Upgrade } from '../../../src/manifests/migrations/migration.ts';

function upgradeOnce(text: string, to: number, from: number) {
  const file = new ManifestFile({ path: 'config.yaml', text });
  expect(file.fault).toBeUndefined();
  const upgrade = new Upgrade([file], { to, from, enforce: false });
  migrateConfigs(upgrade);
  return { text: file.render(), findings: upgrade.findings };
}

/** Upgrades a config, and also checks that a second run changes nothing and that no comment is lost. */
export function upgraded(text: string, to: number, from = to) {
  const result = upgradeOnce(text, to, from);
  const again = upgradeOnce(result.text, to, from);
  expect(again.text).toBe(result.text);
  expect(again.findings.filter(({ severity }) => severity === 'info')).toEqual([]);
  for (const comment of text.match(/# [^\r\n]*/g) ?? []) expect(result.text).toContain(comment);
  const problems = result.findings
    .filter(({ severity }) => severity !== 'info')
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ severity, id, line }) => `${line} ${severity} ${id}`);
  return { ...result, problems };
}

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { buildNodeSpecs, listOutages, prepareCluster } from '../support/running-cluster.ts';

const [POLICY, MOTD] = ['/etc/audit.yaml', '/etc/motd'];

function prepare() {
  const lab = prepareCluster({
    distro: 'k3s',
    nodes: buildNodeSpecs('a', 'w1'),
    config: { 'kube-apiserver-arg': [`audit-policy-file=${POLICY}`] },
    files: [
      { from: 'audit.yaml', to: POLICY, role: 'control-plane' },
      { from: 'motd', to: MOTD, mode: '0644' },
    ],
  });
  writeFiles(lab.folder, { 'audit.yaml': '\uFEFFrules: [unshown]\r\n', motd: 'Welcome\n' });
  for (const host of lab.hosts) {
    const modes = new Map<string, string>();
    host.when(/^chmod \d+ -- \/etc\/(audit|motd)/, ({ argv }) => void modes.set(argv[3], argv[1]) ?? {});
    host.when(/^stat -L /, ({ argv }) => ({ stdout: modes.get(argv[5]) ?? '' }));
  }
  return lab;
}

test("apply installs the user's files, restarts only for one that the config names, and removes one that left", async () => {
  const lab = prepare();
  const preview = await lab.apply({ dryRun: true });
  expect([preview.printed.includes('+Welcome'), preview.printed.includes('unshown')]).toEqual([true, false]);
  expect((await lab.apply()).errors).toEqual([]);
  const readFiles = () => ['a', 'w1'].map((name) => [POLICY, MOTD].map((path) => lab.host(name).files.get(path)));
  expect(readFiles()).toEqual([
    ['rules: [unshown]\n', 'Welcome\n'],
    [undefined, 'Welcome\n'],
  ]);

  lab.api.history.length = 0;
  writeFiles(lab.folder, { motd: 'Changed\n' });
  expect([(await lab.apply()).errors, listOutages(lab)]).toEqual([[], []]);
  writeFiles(lab.folder, { 'audit.yaml': 'rules: []\n' });
  lab.change((spec) => spec.files?.pop());
  expect([(await lab.apply()).errors, listOutages(lab)]).toEqual([[], ['restart a']]);
  expect(readFiles()).toEqual([
    ['rules: []\n', undefined],
    [undefined, undefined],
  ]);
});

test('a missing file stops apply before any change', async () => {
  const lab = prepare();
  rmSync(join(lab.folder, 'motd'));
  const before = lab.world();
  expect((await lab.apply()).errors).toMatchObject([{ id: 'file-missing', line: expect.any(Number) }]);
  expect(lab.world()).toEqual(before);
});

import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createLabUser, nodes, parseNodeRows, useHosts } from '../lab/hosts-user.ts';
import { readCallHistory } from '../lab/hosts-watch.ts';
import { read } from '../support/folders.ts';

const lab = useHosts({ hosts: ['cp', 'w'] });

test("typing the README's upgrade gives a k3s cluster on the new version, which apply then accepts", async () => {
  const spec = { distro: 'k3s', nodes: [...nodes('control-plane', 'cp'), ...nodes('worker', 'w')] };
  const user = createLabUser(lab(), { ...spec, kubernetes: 'v1.33.13+k3s2' });
  await user.succeeds('apply', '--yes');
  user.changeSpec({ kubernetes: 'v1.34.9+k3s1' });
  await user.succeeds('generate');
  const { stdout: archive } = await execa('tar', ['-c', '--exclude=local', '.'], {
    cwd: user.folder,
    encoding: 'base64',
  });
  for (const host of lab().hosts) await host.run('mkdir /root/folder && base64 -d | tar -x -C /root/folder', archive);

  const [, upgrade] = read(user.folder, 'README.md').split(/^## Upgrading from/m);
  for (const [, name, commands] of upgrade.matchAll(/^On (\w+):\n\n```sh\n([\s\S]*?)^```/gm))
    await lab().host(name).run(`set -e; cd /root/folder\n${commands}`);
  const upgraded = [expect.stringMatching(/^cp Ready \S+ v1\.34\.9\+k3s1$/), 'w Ready <none> v1.34.9+k3s1'];
  expect(parseNodeRows(await user.kubectl('get', 'nodes'))).toEqual(upgraded);
  expect(await readCallHistory(lab(), /^systemctl restart/)).toHaveLength(4);

  await user.succeeds('apply', '--yes');
  expect(parseNodeRows(await user.kubectl('get', 'nodes'))).toEqual(upgraded);
});

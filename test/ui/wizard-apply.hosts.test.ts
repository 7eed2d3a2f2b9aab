import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { API_NAME, SUDO_PASSWORD } from '../lab/hosts.ts';
import { createLabUser, parseNodeRows, useHosts } from '../lab/hosts-user.ts';
import { requireTmux } from '../support/terminal.ts';

useComponent('tmux', requireTmux);
const lab = useHosts({ hosts: ['a', { name: 'b', user: 'lab-careful' }, { name: 'c', hostKey: 'unknown' }] });

test('three fresh servers become a highly available k3s, with one login each', async () => {
  const terminal = await createLabUser(lab()).inTerminal('--preset', 'k3s-ha');
  await terminal.sees('Review the answers');
  await terminal.press('Enter').sees('Which machines?');
  await terminal.press('a b c', 'Enter').sees(/ a .*debian.*\n.* b .*debian.*\n +\? c /);
  await terminal.press('Enter').sees('Trust this key');
  await terminal.press('Up', 'Enter').sees(/ c .*debian/);
  await terminal.press('Enter').sees('stable address');
  await terminal.press(API_NAME, 'Enter').sees(new RegExp(`API address +${API_NAME}`));
  await terminal.press('Enter').sees('What now?');
  await terminal.press('Down', 'Enter').sees('(y/N)');
  await terminal.press('y', 'Enter').sees('sudo password on b');
  await terminal
    .press('-l', SUDO_PASSWORD)
    .press('Enter')
    .sees(/Step \d+ of \d+ .*\n. a .*\n. b .*\n. c /);
  await terminal.sees('exit code');
  expect(await terminal.screen('-J')).toMatch(/generate -f k3s-ha\S+\nterminal restored\nexit code 0/);
  expect(lab().hosts.map((host) => host.logins())).toEqual([1, 1, 1]);
  expect(parseNodeRows(await lab().host('a').run('k3s kubectl get nodes'))).toEqual(
    ['a', 'b', 'c'].map((name) => expect.stringContaining(`${name} Ready control-plane,etcd`)),
  );
});

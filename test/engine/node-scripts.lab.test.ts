import { describe, expect, test } from 'vitest';
import type { StepContext } from '../../src/engine/context.ts';
import { ReadAheadHost } from '../../src/engine/read-ahead.ts';
import { type Locks, takeLocks } from '../../src/engine/state/lock.ts';
import type { HostChange } from '../../src/engine/state/step-state.ts';
import { backUpOriginal, buildUndoSteps } from '../../src/engine/steps/host-changes.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import type { Step } from '../../src/model/step.ts';
import snapshot from '../../templates/k3s-snapshot.sh?raw';
import uninstall from '../../templates/rancher-uninstall.sh?raw';
import { runShellText } from '../host/host-contract.ts';
import { useSshd } from '../lab/sshd.ts';

const sshd = useSshd();
const node = () => createSshHost('node1', { env: sshd().env });
const script = (text: string, ...args: string[]) => node().run({ argv: ['sh', '-c', text, 'script', ...args] });

describe('the lock on a node', () => {
  const acquire = (folder: string) => takeLocks([{ host: node(), folder, root: true, node: 'a' }]);
  const listWinners = (results: Awaited<ReturnType<typeof acquire>>[]) =>
    results.filter((result): result is Locks => !Array.isArray(result));

  test('is acquired by one of several runs, and leaves nothing behind', async () => {
    const results = await Promise.all([1, 2, 3, 4].map(() => acquire('/var/lib/first')));
    expect(listWinners(results)).toHaveLength(1);
    expect(results.find(Array.isArray)).toMatchObject([
      { id: 'locked', host: 'a', message: expect.stringContaining(`process ${process.pid}`) },
    ]);
    await listWinners(results)[0].release();
    expect(await runShellText(node(), 'ls /var/lib | grep -cx first || :')).toBe('0');
  });

  test('is held before the reads of its round trip, and still refuses another run', async () => {
    const command = { argv: ['readlink', '/var/lib/batched/lock'], root: true };
    const makeLocation = () => ({
      host: new ReadAheadHost(node()),
      folder: '/var/lib/batched',
      root: true,
      reads: [{ command }],
    });
    const location = makeLocation();
    const locks = (await takeLocks([location])) as Locks;
    expect(await takeLocks([makeLocation()])).toMatchObject([
      { message: expect.stringContaining(`process ${process.pid}`) },
    ]);
    // Only the cached result of the batch can still name the holder.
    await runShellText(node(), 'rm /var/lib/batched/lock');
    expect((await location.host.run(command)).stdout).toContain(` ${process.pid} `);
    await locks.release();
    expect((await location.host.run(command)).exitCode).toBe(1);
  });

  test.for([
    [30, 0],
    [200, 1],
  ])(
    'of a run on another machine that has been silent for %i s is taken over by %i of several runs',
    async ([seconds, count]) => {
      const folder = `/var/lib/silent-${seconds}`;
      await runShellText(
        node(),
        `mkdir ${folder} && cd ${folder} && ln -s 'old elsewhere 7 kim@laptop' lock && echo $(($(date +%s) - ${seconds})) >lock-old`,
      );
      const won = listWinners(await Promise.all([1, 2, 3].map(() => acquire(folder))));
      await Promise.all(won.map((locks) => locks.release()));
      expect(won).toHaveLength(count);
    },
  );
});

test('files are restored with their mode, owner and type, and the folders that were created for them are removed', async () => {
  const odd = `/srv/t/it's $(odd) name`;
  await node().write(odd, 'mine\n', { mode: 0o640 });
  await runShellText(node(), 'chown lab-guest /srv/t/*; ln -s elsewhere /srv/t/link; mkdir /srv/t/empty');
  const listFiles = () =>
    runShellText(node(), "find /srv/t -printf '%p %y %m %u %l\\n' -type f -exec cat {} ';' | sort");
  const [before, changes] = [await listFiles(), [] as HostChange[]];
  const stateStore = { get: () => ({ changes }), save: async () => {} };
  const context = { host: node(), stateStore, report: () => {} } as unknown as StepContext;
  for (const path of [odd, '/srv/t/link', '/srv/t/empty/new/deep/one', '/srv/t/empty/new/two', odd]) {
    await backUpOriginal(context, { id: 'write', title: 'Write', node: 'a' } as Step, path);
    await node().write(path, 'ours\n', { mode: 0o644 });
  }
  for (const _ of ['once', 'again']) {
    for (const action of buildUndoSteps(changes, 'a')[0].actions)
      expect('command' in action && (await node().run(action.command))).toMatchObject({ exitCode: 0 });
    expect(await listFiles()).toBe(before);
  }
});

test("k3s's SQLite files are saved with the token, readable only by root", async () => {
  await runShellText(
    node(),
    'mkdir -p /srv/k3s/server/db && cd /srv/k3s/server && touch token db/state.db db/state.db-wal',
  );
  expect((await script(snapshot, '/srv/k3s', 'before')).exitCode).toBe(0);
  expect(await runShellText(node(), 'cd /srv/k3s/server/before && stat -c %a . && ls')).toBe(
    '700\nstate.db\nstate.db-wal\ntoken',
  );
});

test('an uninstaller that removed itself when it was interrupted is run again', async () => {
  const text = "#!/bin/sh\ntrap 'rm -f /usr/local/bin/x-uninstall.sh' EXIT\necho ran\n[ -e /tmp/may-finish ]\n";
  await node().write('/usr/local/bin/x-uninstall.sh', text, { mode: 0o755 });
  const remove = () => script(uninstall, 'x-uninstall.sh', '/tmp/copy.sh', '/tmp/no-guards');
  expect(await remove()).toMatchObject({ exitCode: 1, stdout: 'ran\n' });
  await runShellText(node(), 'touch /tmp/may-finish');
  expect([await remove(), await node().read('/tmp/copy.sh')]).toMatchObject([{ exitCode: 0, stdout: 'ran\n' }, null]);
});

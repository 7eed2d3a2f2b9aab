import { existsSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { buildTestKubeconfig } from '../support/scripted-api.ts';
import { ScriptedHost } from '../support/scripted-host.ts';

const USER_KUBECONFIG = buildTestKubeconfig('production', 'production');

/** The cluster is in memory. The user's kubeconfig is a real link to a real file, which a real sh locks. */
function setUp() {
  const home = makeTempDir({ "it's/real": USER_KUBECONFIG });
  const [link, file] = [join(home, "it's/config"), join(home, "it's/real")];
  symlinkSync('real', link);
  const [host, real, folder] = [
    new ScriptedHost(),
    createLocalHost(),
    makeTempDir({ 'kubeusher.yaml': 'distro: kind\n' }),
  ];
  const write = vi.spyOn(host, 'write').mockImplementation(real.write);
  const run = host.run.bind(host);
  vi.spyOn(host, 'read').mockImplementation(real.read);
  const calls = vi
    .spyOn(host, 'run')
    .mockImplementation((command, options) =>
      (command.argv.some((word) => word.startsWith(home)) ? real.run : run)(command, options),
    );
  const apply = (command: 'apply' | 'destroy' = 'apply') =>
    applyOn(host, buildHostFacts('debian-13'), folder, { command, kubeconfig: link });
  return { link, file, real, write, calls, apply, names: () => readdirSync(join(home, "it's")).sort() };
}

test.for(['link', 'file'] as const)('a kubeconfig whose %s is locked is left alone, with its lock', async (which) => {
  const { apply, names, ...paths } = setUp();
  const lock = `${paths[which]}.lock`;
  for (const command of ['apply', 'destroy'] as const) {
    const before = read(paths.file);
    writeFileSync(lock, '');
    expect((await apply(command)).errors[0]?.message).toMatch(/locked your kubeconfig.*rm -f '.*it'\\''s.*\.lock'/);
    expect([read(paths.file), existsSync(lock), names().length]).toEqual([before, true, 3]);
    rmSync(lock);
    expect([(await apply(command)).errors, names()]).toEqual([[], ['config', 'real']]);
    expect(read(paths.file).includes('kind-kind')).toBe(command === 'apply');
  }
});

test("the kubeconfig is written under the lock, after another program's change", async () => {
  const { link, file, real, write, calls, apply } = setUp();
  const run = calls.getMockImplementation() ?? expect.fail();
  writeFileSync(`${link}.lock`, '');
  calls.mockImplementation(async (command, options) => {
    const result = await run(command, options);
    if (command.argv.includes(`${link}.lock`) && result.exitCode !== 0) {
      writeFileSync(file, USER_KUBECONFIG.replaceAll('production', 'renamed'));
      rmSync(`${link}.lock`);
    }
    return result;
  });
  const modes: number[] = [];
  write.mockImplementation((...args) => {
    modes.push(statSync(`${link}.lock`).mode & 0o777);
    return real.write(...args);
  });
  expect([(await apply()).errors, modes, lstatSync(link).isSymbolicLink()]).toEqual([[], [0], true]);
  expect(read(file)).toMatch(/name: renamed[\s\S]*name: kind-kind/);
});

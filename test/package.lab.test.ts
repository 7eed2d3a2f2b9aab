import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll, describe, expect, test } from 'vitest';
import { PRESETS } from '../src/spec/presets.ts';
import { useComponent } from './lab/component.ts';
import { getLabBinary } from './lab/programs.ts';
import { kubeusher } from './support/cli.ts';
import { makeTempDir, read, readAllFiles } from './support/folders.ts';
import { requireTmux, startInTerminal } from './support/terminal.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const INSTALL_LIMIT_MS = 900_000;
// `npm test` sets variables about this checkout and this npm, which a user's shell does not have.
const NPM_RUN_VARIABLES = /^(npm_(package|lifecycle|command|execpath|node)|npm_config_.*prefix$|NODE_ENV$)/;
const userEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NPM_RUN_VARIABLES.test(name)));

/** Packs a copy of the checkout, because packing rebuilds dist/ while other tests are running it. */
async function publish() {
  const folder = mkdtempSync(join(tmpdir(), 'kubeusher-package-'));
  const repository = join(folder, 'repository');
  const filter = (path: string) => !['node_modules', 'dist', '.git'].includes(relative(ROOT, path));
  cpSync(ROOT, repository, { recursive: true, filter });
  const runInRepository = execa({ cwd: repository, env: userEnv, extendEnv: false });
  await runInRepository`git init --quiet`;
  await runInRepository`git add --all`;
  await runInRepository`git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message all`;
  symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
  const { stdout } = await runInRepository`npm pack --silent --pack-destination ${folder}`;
  return {
    tarball: join(folder, stdout),
    'git URL': `git+file://${repository}`,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

describe('the package', () => {
  useComponent('tmux', requireTmux);
  useComponent('git', () => execa`git --version`);
  // The build in a fresh clone fetches its tools.
  useComponent('the npm registry', () => execa`npm view esbuild version --fetch-retries 0`);
  let publishing: ReturnType<typeof publish> | undefined;
  const publishOnce = () => (publishing ??= publish());
  afterAll(async () => (await publishing)?.remove());

  describe.each(['node-20', 'node-26'] as const)('on %s', (name) => {
    const node = useComponent(name, () => ({ folder: dirname(getLabBinary(name, 'node')) }));

    test.each(['tarball', 'git URL'] as const)(
      'installs from the %s, runs the wizard, and generates every preset as the checkout does',
      async (source) => {
        const [prefix, cwd, expected] = [makeTempDir(), makeTempDir(), makeTempDir()];
        const env = { ...userEnv, PATH: [node().folder, process.env.PATH].join(delimiter) };
        const install = ['install', '--global', '--prefix', prefix, '--no-audit', (await publishOnce())[source]];
        await execa('npm', install, { cwd, env, extendEnv: false });
        const installed = join(prefix, 'lib/node_modules/kubeusher');
        expect(readdirSync(installed)).not.toContain('node_modules');
        expect(read(installed, 'LICENSE')).toContain('Apache License');
        expect(read(installed, 'dist/NOTICES.txt')).toMatch(/^commander \d.*\n\n.*MIT/m);

        const PATH = [join(prefix, 'bin'), node().folder].join(delimiter);
        const terminal = await startInTerminal(cwd, ['--os', 'rocky-9'], { PATH }, [], ['kubeusher']);
        for (const screen of ['What would you like', "cluster's name", '[Answers]', 'What now?']) {
          await terminal.sees(screen);
          terminal.press('Enter');
        }
        await terminal.sees(/\n {2}kubeusher generate --preset k3s-single[\s\S]*exit code 0/);

        for (const { id } of PRESETS) {
          const args = ['generate', '--preset', id, '--os', 'rocky-9', '-o', id];
          await execa('kubeusher', args, { cwd, env: { HOME: cwd, PATH }, extendEnv: false });
          await kubeusher(expected, args);
          expect(readAllFiles(join(cwd, id))).toEqual(readAllFiles(join(expected, id)));
        }
        expect(readAllFiles(join(cwd, 'k3s'))).toEqual(readAllFiles(join(expected, 'k3s-single')));
      },
      INSTALL_LIMIT_MS,
    );
  });
});

test('package-lock.json names no private registry', () => {
  expect(read(ROOT, 'package-lock.json').match(/"resolved": "(?!https:\/\/registry\.npmjs\.org\/).*/g)).toBeNull();
});

import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, reportNodeReady, withKubelet } from '../lab/kubelet.ts';
import { BIN } from '../support/cli.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { startInTerminal } from '../support/terminal.ts';
import { renderSvg } from './recording-svg.js';
import { listCodeBlocks, ROOT } from './support.ts';

const lab = useComponent('the API server', () => startControlPlane(34, [], undefined, { hasScheduler: true }));

/** The keys to press, what the screen then shows, and for how many seconds the recording stays on it. */
const SCENES = [
  [[], '› k3s-single', 4],
  [['ex'], 'Filter: ex', 1.5],
  [['Enter'], 'Which cluster?', 1.5],
  [['Enter'], 'Answers  yes', 2.5],
  [['Enter'], "cluster's name", 1],
  [['shop'], '› shop', 1],
  [['Enter'], '[Answers]', 3],
  [['Right', 'Right', 'n'], '[Files', 3],
  [['Enter', 'Down'], '› Apply  ', 2],
  [['Enter'], '(y/N)', 3],
  [['y', 'Enter'], /Step \d of 3/, 1.5],
  [[], 'Waiting: traefik 0/1', 2.5],
  [[], 'is not Ready', 4],
] as const;

async function record() {
  const bin = makeTempDir();
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(BIN, join(bin, 'kubeusher'));
  const env = { ...lab().env, PATH: `${bin}:${lab().env.PATH}` };
  const terminal = await startInTerminal(makeTempDir(), ['--os', 'rocky-9'], env, [], ['kubeusher']);
  const frames = [];
  const capture = async (shows: string | RegExp, seconds: number) => {
    await terminal.sees(shows);
    // The rest of a frame follows its first rows at once.
    await sleep(30);
    const screen = (await terminal.screen('-e')).replace(/earlier output|terminal restored|exit code 0/g, '');
    frames.push({ screen, seconds });
  };
  for (const [keys, shows, seconds] of SCENES) {
    if (keys.length > 0) terminal.press(...keys);
    await capture(shows, seconds);
  }
  await reportNodeReady(lab(), 'node-1', { status: 'True' });
  await withKubelet(lab(), () => capture('exit code 0', 8));
  return frames;
}

test('the wizard can be recorded, and the README shows its first screen. If not, run npm run record', async () => {
  await addNode(lab(), 'node-1');
  await reportNodeReady(lab(), 'node-1', { status: 'False', message: 'container runtime is down' });
  const frames = await record();
  const svg = renderSvg(frames, { columns: 80, rows: 24, title: 'The wizard adds Traefik to a cluster' });
  expect(svg).toMatch(/@keyframes[\s\S]*k3s-single[\s\S]*is not Ready[\s\S]*The steps for shop are done/);
  const firstScreen = stripVTControlCharacters(frames[0].screen)
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  if (process.env.KUBEUSHER_RECORD) {
    writeFileSync(join(ROOT, 'docs/wizard.svg'), svg);
    writeFileSync(
      join(ROOT, 'README.md'),
      read(ROOT, 'README.md').replace(/(?<=```text\n)[^`]*(?=\n```)/, () => firstScreen),
    );
  }
  const shown = listCodeBlocks('README.md').find(({ language }) => language === 'text')?.text ?? 'a screen';
  // Only the question and its first choices are compared, because a warning that the catalog is old takes rows too.
  expect(firstScreen).toContain(/^What would(.*\n){6}/m.exec(shown)?.[0]);
}, 240_000);

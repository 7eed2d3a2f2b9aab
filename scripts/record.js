// Records the built wizard in tmux: docs/wizard.svg, and its first screen as text in README.md.
// The wizard runs with --os and no other tools on its PATH. It only writes files, into a temporary folder.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { renderSvg } from './recording/svg.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const target = process.argv[2] ?? root;
const [columns, rows] = [80, 24];
const TIMEOUT_MS = 60_000;

/** The keys to press, what the screen then shows, and for how long the recording stays on it. */
const SCENES = [
  { keys: [], shows: '› k3s-single', seconds: 4 },
  { keys: ['Down'], shows: '› kind-laptop', seconds: 0.7 },
  { keys: ['Up'], shows: '› k3s-single', seconds: 1 },
  { keys: ['Enter'], shows: "cluster's name", seconds: 1.2 },
  { keys: ['C-u', 'edge'], shows: 'edge', seconds: 1.2 },
  { keys: ['Enter'], shows: '[Answers]', seconds: 3.5 },
  { keys: ['Right'], shows: '[Prevented', seconds: 5 },
  { keys: ['Right'], shows: '[Files', seconds: 4 },
  { keys: ['Right'], shows: '[Steps', seconds: 4 },
  { keys: ['Enter'], shows: 'What now?', seconds: 2.5 },
  { keys: ['Enter'], shows: 'without the wizard', seconds: 6 },
];

const work = mkdtempSync(join(tmpdir(), 'kubeusher-record-'));
const tmux = (...args) =>
  execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(work, 'tmux'), ...args], { encoding: 'utf8' });

async function waitForScreen(text) {
  let previous = '';
  for (const end = Date.now() + TIMEOUT_MS; Date.now() < end; await sleep(100)) {
    const screen = tmux('capture-pane', '-p', '-e');
    // Two captures in a row must be equal, so that a half-drawn screen is not recorded.
    if (screen === previous && stripVTControlCharacters(screen).includes(text)) return screen;
    previous = screen;
  }
  throw new Error(`The wizard did not show "${text}". The screen was:\n${previous}`);
}

async function record() {
  const bin = join(work, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(join(root, 'bin/kubeusher.js'), join(bin, 'kubeusher'));
  const variables = [`HOME=${work}`, `PATH=${bin}`, 'TERM=xterm-256color', 'LANG=C.UTF-8'];
  const wizard = ['env', '-i', ...variables, '/bin/sh', '-c', 'kubeusher --os rocky-9; read _'];
  tmux('new-session', '-d', '-x', String(columns), '-y', String(rows), '-c', work, ...wizard);
  try {
    const frames = [];
    for (const { keys, shows, seconds } of SCENES) {
      for (const key of keys) tmux('send-keys', key);
      frames.push({ screen: await waitForScreen(shows), seconds });
    }
    return frames;
  } finally {
    tmux('kill-server');
  }
}

try {
  const frames = await record();
  const title = 'The wizard writes the files for k3s on Rocky Linux 9';
  writeFileSync(join(target, 'docs/wizard.svg'), renderSvg(frames, { columns, rows, title }));
  const firstScreen = stripVTControlCharacters(frames[0].screen)
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  const readme = join(target, 'README.md');
  writeFileSync(
    readme,
    readFileSync(readme, 'utf8').replace(/(?<=```text\n)[^`]*(?=\n```)/, () => firstScreen),
  );
} finally {
  rmSync(work, { recursive: true, force: true });
}

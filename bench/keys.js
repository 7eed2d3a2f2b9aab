// Times the wizard from a key press to the end of the frame that answers it, with 250 nodes.
import { setTimeout as sleep } from 'node:timers/promises';
import { printMedianTime, startInTerminal } from './measure.js';

const TARGET_MS = 50;
const ROUNDS = 21;
/** Ink ends each frame with this code, which tells the terminal to show it. */
const END_OF_FRAME = '\x1b[?2026l';
const [UP, DOWN, RIGHT, DELETE, PAGE_DOWN] = ['A', 'B', 'C', '3~', '6~'].map((code) => `\x1b[${code}`);

export async function measureKeys(work, bin) {
  // The rounds of Delete leave 250 nodes.
  const args = ['--distro', 'rke2', '--os', 'rocky-9', '--workers', String(249 + ROUNDS)];
  const child = startInTerminal(work, bin, { args, columns: 120, rows: 40 });
  const closed = new Promise((resolve) => child.once('close', resolve));
  let [output, onOutput] = ['', () => {}];
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    output += chunk;
    onOutput();
  });
  const press = async (key, expected = END_OF_FRAME) => {
    const start = performance.now();
    const drawn = new Promise((resolve) => {
      onOutput = () => output.includes(expected) && resolve(performance.now() - start);
    });
    output = '';
    child.stdin.write(key);
    const elapsed = await Promise.race([drawn, closed.then(() => undefined), sleep(30_000, undefined, { ref: false })]);
    if (elapsed === undefined) throw new Error(`the wizard did not answer ${JSON.stringify(key)}`);
    // A frame that follows the first must not be counted for the next key.
    await sleep(100);
    return elapsed;
  };
  const measure = async (name, key, rounds = ROUNDS) => {
    const samples = [];
    while (samples.length < rounds) samples.push(await press(key));
    printMedianTime(name, samples, TARGET_MS);
  };
  try {
    await press('', 'Your flags');
    await press('\r', 'Which machines?');
    await measure('nodes: typing a host', 'a');
    await press('\x15');
    await measure('nodes: moving the cursor', UP);
    await measure('nodes: removing a row', DELETE);
    await press('\t\r', 'Review:');
    await measure('review: moving the cursor', DOWN, 9);
    await measure('review: turning the page', RIGHT, 22);
    await measure('review: scrolling the files', PAGE_DOWN);
  } finally {
    child.stdin.write('\x03');
    await closed;
  }
}

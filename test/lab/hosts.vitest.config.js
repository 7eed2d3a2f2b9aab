import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('../..', import.meta.url));
const startsHosts = (path) =>
  /\b(useHosts|useFreshHost|startHosts|startLoneNode|startLoneCluster)\(/.test(readFileSync(join(root, path), 'utf8'));
const tests = readdirSync(join(root, 'test'), { recursive: true }).filter((path) => /\.test\.tsx?$/.test(path));

export default defineConfig({
  test: {
    root,
    include: tests.map((path) => join('test', path)).filter(startsHosts),
    fileParallelism: false,
    reporters: ['verbose'],
    // Emulation is slow, and limits only catch hangs.
    testTimeout: 1_200_000,
    hookTimeout: 1_200_000,
    expect: { poll: { timeout: 180_000, interval: 1000 } },
  },
});

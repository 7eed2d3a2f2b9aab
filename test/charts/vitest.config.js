import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: fileURLToPath(new URL('../..', import.meta.url)),
    include: ['test/charts/all.proof.ts'],
    reporters: ['verbose'],
    // Each case has a control plane of its own, and spends half of its time waiting for controllers and rate limits.
    maxConcurrency: Math.min(2 * availableParallelism() + 1, 8),
    // The servers and clients are short-lived Go programs, which otherwise spend much of their time collecting garbage.
    env: { GOGC: '300' },
    // The timeouts only catch hangs.
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
  },
});

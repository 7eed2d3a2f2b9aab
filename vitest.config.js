import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** The suffixes of test files that are not unit tests, as in `doctor.lab.test.ts`. docs/testing.md explains them. */
const SUFFIXES = {
  lab: { globalSetup: ['test/lab/install.ts'] },
  slow: {},
  built: {},
  // They are skipped unless they are asked for.
  hosts: { globalSetup: ['test/lab/install.ts'], fileParallelism: !process.env.KUBEUSHER_LAB_HOSTS },
};
const matchSuffix = (suffix) => `test/**/*.${suffix}.test.{ts,tsx}`;

/** The projects with the longest files come first. */
const PROJECTS = [
  ...Object.entries(SUFFIXES).map(([name, options]) => ({ name, include: [matchSuffix(name)], ...options })),
  {
    name: 'unit',
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: Object.keys(SUFFIXES).map(matchSuffix),
    // A new process for each file would load every library again, which takes longer than most of these files' tests.
    isolate: false,
    setupFiles: ['test/support/reset-modules.ts'],
    unstubEnvs: true,
    restoreMocks: true,
  },
];

/** Vitest starts the longest files of a project first, but takes the projects in alphabetical order. */
class ProjectOrderSequencer extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return PROJECTS.flatMap(({ name }) => sorted.filter(({ project }) => project.name === name));
  }
}

export default defineConfig({
  // The HCL parser's WebAssembly is imported with `?inline`.
  assetsInclude: ['**/*.wasm'],
  test: {
    projects: PROJECTS.map((test) => ({ extends: true, test })),
    sequence: { sequencer: ProjectOrderSequencer },
    // More workers than cores, because tests often wait for a server or a time limit.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Generous, because limits only catch hangs: speed is the benchmark's business.
    testTimeout: 120_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 60_000 } },
  },
});

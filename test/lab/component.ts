import { afterAll, beforeAll, beforeEach } from 'vitest';
import { getSkipReason } from './skipping.ts';

/**
 * Starts a real component for the enclosing suite. If it cannot start, the tests are skipped, or fail with
 * KUBEUSHER_LAB=required.
 */
export function useComponent<T extends object>(name: string, start: () => Promise<T> | T): () => T {
  let component: (T & { stop?(): Promise<void> }) | undefined;
  let failure: unknown = new Error('it has not been started');
  let cause = '';
  beforeAll(async () => {
    try {
      component = await start();
    } catch (error) {
      failure = error;
      cause = getSkipReason(name, error);
    }
  });
  beforeEach(({ skip }) => skip(component === undefined, cause));
  afterAll(() => component?.stop?.());
  return () => {
    if (component === undefined) throw failure;
    return component;
  };
}

import { vi } from 'vitest';

// Unit test files share a process. Each still gets its own copy of src/, because some modules keep state: a secret that
// one file has hidden from the logs would otherwise be hidden in the next, whose tests could then not fail.
vi.resetModules();

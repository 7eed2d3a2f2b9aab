import type { Addon } from './addon.ts';

export const kindnet: Addon = {
  name: 'kindnet',
  label: 'kindnet',
  slot: 'cni',
  summary: "kind's own pod network",
  workload: 'kindnet',
};

import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { PLAIN_MACHINES } from '../common/addon-context.ts';
import { resolveAddonName } from '../common/resolve-addon.ts';
import type { Distro } from '../distro.ts';

const OLDEST_MINOR = Math.min(...KUBERNETES.map(({ minor }) => minor));

export const existing: Distro = {
  id: 'existing',
  label: 'existing',
  summary: 'Add to the cluster that kubectl points at',
  provider: 'existing',
  releases: KUBERNETES.map(({ minor }) => ({ minor, tag: null })),
  findUnlistedRelease: (requested) =>
    parseMinor(requested) < OLDEST_MINOR ? undefined : { minor: parseMinor(requested), tag: null },
  config: {
    defaultNetwork: { podCidr: '10.244.0.0/16', serviceCidr: '10.96.0.0/12' },
    draft: () => [],
    findTargets: () => [],
  },
  addons: {
    chooseCni: (setting) => resolveAddonName(setting, []),
    chooseIngress: (setting) => resolveAddonName(setting, []),
    getContext: ({ context }) => ({
      access: {
        node: null,
        // The `=` keeps a context's name from being read as an option.
        kubectl: ['kubectl', ...(context === undefined ? [] : [`--context=${context}`])],
        helm: ['helm', ...(context === undefined ? [] : [`--kube-context=${context}`])],
      },
      exposure: { by: 'load-balancer' },
      nodes: PLAIN_MACHINES,
    }),
    listNamespaces: () => [],
    cniPlugins: 'all',
  },
  requirements: {
    getNodeRequirements: () => ({ memoryMiB: 0, cpus: 0, listeningPorts: [], openPorts: [] }),
    tools: ['kubectl'],
  },
  security: {
    confinesPods: true,
  },
  nodes: {},
  lifecycle: {},
  paths: {},
};

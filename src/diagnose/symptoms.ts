import type { FixContext } from '../pitfalls/pitfall.ts';
import type { Recognisable } from './recognisable.ts';

const describe =
  (lead: string) =>
  ({ captured: { kind = 'KIND', namespace, name = 'NAME' } }: FixContext): string =>
    `${lead}\n$ kubectl describe ${kind.toLowerCase()} ${name}${namespace === undefined ? '' : ` -n ${namespace}`}`;

/** What a sick cluster shows, whatever the cause. Their patterns read the lines of `cluster-state.ts`. */
export const SYMPTOMS: readonly Recognisable[] = [
  {
    id: 'api-unreachable',
    title: 'The API server does not answer',
    signs: {
      patterns: [/^The API server gave no answer: /],
      cause: 'The API server does not answer, or refuses this kubeconfig.',
      fix: 'Check that a control plane is up, that its service runs, and that this machine reaches its API port.',
    },
  },
  {
    id: 'node-not-ready',
    title: 'A node is not Ready, is short of a resource, or has not joined',
    signs: {
      patterns: [
        /^(?<kind>Node)\/(?<name>\S+) (Ready=(False|Unknown)|(Memory|Disk|PID)Pressure=True|NetworkUnavailable=True|has not joined)/,
      ],
      cause: 'The node cannot take pods.',
      fix: describe("Check that the machine is up and its service runs, and read the node's conditions:"),
    },
  },
  {
    id: 'workload-without-pods',
    title: 'A controller cannot create the pods of a workload',
    signs: {
      patterns: [/^(?<kind>\w+)\/(?<namespace>[^/ ]+)\/(?<name>\S+) lacks pods: /],
      cause: 'Its pods are not being created.',
      fix: describe('Its events say why. If it has none, check that the controller manager runs.'),
    },
  },
  {
    id: 'pod-not-ready',
    title: 'A pod does not start, keeps failing, or cannot be stopped',
    signs: {
      patterns: [/^(?<kind>Pod)\/(?<namespace>[^/ ]+)\/(?<name>\S+) is (not ready|stuck terminating)/],
      cause: 'The pod is not in working order.',
      fix: describe('Read its events, and then its log:'),
    },
  },
];

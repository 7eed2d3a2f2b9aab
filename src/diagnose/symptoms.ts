import type { FixContext } from '../pitfalls/pitfall.ts';
import type { RecognisablePitfall } from './recognisable.ts';

const buildDescribeFix =
  (intro: string) =>
  ({ captured: { kind = 'KIND', namespace, name = 'NAME' } }: FixContext): string =>
    `${intro}\n$ kubectl describe ${kind.toLowerCase()} ${name}${namespace === undefined ? '' : ` -n ${namespace}`}`;

/** Turns the line that shows a symptom into a sentence. */
export function describeSymptom(line: string): string {
  const sentence = line
    .replace(/^Node\/(\S+) Ready=\w+ ?/, 'The node $1 is not Ready: ')
    .replace(/^Node\/(\S+) (\w+)=True ?/, 'The node $1 reports $2: ')
    .replace(/^Pod\//, 'The pod ')
    .replace(/^(\w+)\//, 'The $1 ');
  return `${sentence.replace(/[.:\s]+$/, '')}.`;
}

/**
 * What an unhealthy cluster shows, whatever the cause. The patterns match lines that doctor itself writes, mostly in
 * `cluster-state.ts`.
 */
export const SYMPTOMS: readonly RecognisablePitfall[] = [
  {
    id: 'api-unreachable',
    title: 'The API server does not respond',
    logSignature: {
      patterns: [/^The API server gave no answer: /],
      cause: 'The API server does not respond, or rejects this kubeconfig.',
      fix: 'Check that a control plane is up, that its service is running, and that this machine can reach its API port.',
    },
  },
  {
    id: 'node-not-ready',
    title: 'A node is not Ready, is short of a resource, or has not joined',
    logSignature: {
      patterns: [
        /^(?<kind>Node)\/(?<name>\S+) (Ready=(False|Unknown)|(Memory|Disk|PID)Pressure=True|NetworkUnavailable=True|has not joined)/,
      ],
      cause: 'Pods cannot be scheduled on this node.',
      fix: buildDescribeFix(
        "Check that the machine is up and its service is running, then read the node's conditions:",
      ),
    },
  },
  {
    id: 'workload-without-pods',
    title: 'A controller cannot create the pods of a workload',
    logSignature: {
      patterns: [/^(?<kind>\w+)\/(?<namespace>[^/ ]+)\/(?<name>\S+) lacks pods: /],
      cause: 'The pods of this workload are not being created.',
      fix: buildDescribeFix(
        'Read its events for the cause. If there are none, check that the controller manager is running.',
      ),
    },
  },
  {
    id: 'pod-not-ready',
    title: 'A pod does not start, keeps failing, or cannot be stopped',
    logSignature: {
      patterns: [/^(?<kind>Pod)\/(?<namespace>[^/ ]+)\/(?<name>\S+) is (not ready|stuck terminating)/],
      cause: 'The pod is not ready, or is stuck terminating.',
      fix: buildDescribeFix('Read its events, and then its log:'),
    },
  },
];

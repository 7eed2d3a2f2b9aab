import { joinWords } from '../../util/text.ts';
import { joinAdvice } from '../helpers/advice.ts';
import { predictOnEachMachine } from '../helpers/hosts.ts';
import { formatKubeletRestart } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

/** These are the reserved labels that users commonly set. No kubelet since 1.16 accepts them. */
const ROLE = /^(node-role\.kubernetes\.io\/|kubernetes\.io\/role(=|$))/;

const fix = "Remove the label from the node's config, and set it after the node has joined";

export const nodeLabelReserved: Pitfall = {
  id: 'node-label-reserved',
  title: 'A kubelet may not give its own node a role label',
  sources: ['https://github.com/k3s-io/k3s/issues/10916', 'https://github.com/k3s-io/k3s/issues/1289'],
  predict: (cluster, distro) =>
    predictOnEachMachine(cluster, distro, (_, node) => {
      const given = node.config?.['node-label'] ?? cluster.config['node-label'] ?? [];
      const roles = [given]
        .flat()
        .flatMap((labels) => String(labels).split(','))
        .filter((label) => ROLE.test(label));
      if (roles.length === 0) return undefined;
      return {
        kind: 'impossible',
        message: `The kubelet refuses to start with ${joinWords(roles)} in node-label.`,
        fix: "Move it from config to the node's labels, which are set after the node has joined.",
        hasNoAlternative: true,
      };
    }),
  logSignature: {
    // Before 1.16 it was a warning.
    patterns: [
      {
        pattern:
          /unknown 'kubernetes\.io' or 'k8s\.io' labels specified with --node-labels(: \[(?<label>[\w./-]{1,200}))?/,
        unless: /\bW\d{4} \d\d:/,
        within: 0,
      },
    ],
    cause: 'The kubelet refuses a label under kubernetes.io or k8s.io.',
    why: 'A node that could give itself a role could attract pods and their secrets.',
    fix: (context) =>
      joinAdvice(
        `${fix}:`,
        formatKubeletRestart(context),
        `$ kubectl label node NODE ${context.captured.label ?? 'LABEL'}=true`,
      ),
  },
};

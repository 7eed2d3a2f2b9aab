import { kubeVip } from '../addons/kube-vip.ts';
import type { Spec } from '../model/spec.ts';
import { parsePreset } from '../plan/preset-spec.ts';
import { parseAddress, parseVirtualAddress } from '../spec/fields.ts';
import { checkAddition, checkWithPlan } from './check-choice.ts';
import { HELP } from './help.ts';
import { listControlPlanes, listSavedNodes } from './hosts.ts';
import { findExamples, getProviderId, listCurrentNodes } from './machines.ts';
import { NO_ADDRESS } from './node-dialogs.ts';
import { buildMenu } from './prompts.ts';
import type { Prompt, Question, QuestionContext } from './question.ts';
import { getChosenPreset, isCustom } from './start.ts';

/** An `api` without keys is left out of the spec. */
function withApi(spec: Partial<Spec>, change: Spec['api']): Partial<Spec> {
  const entries = Object.entries({ ...spec.api, ...change }).filter(([, value]) => value !== undefined);
  return { ...spec, api: entries.length === 0 ? undefined : Object.fromEntries(entries) };
}

function needsVirtualAddress(context: QuestionContext): boolean {
  const preset = getChosenPreset(context);
  if (preset === undefined || (context.isOpened && context.spec.api?.vip !== undefined))
    return isCustom(context) && context.spec.api?.vip !== undefined;
  const isPossible = kubeVip.onlyOn?.distros.some((distro) => distro === context.spec.distro) === true;
  return isPossible && parsePreset(preset).api?.vip !== undefined;
}

export const endpointQuestion: Question = {
  id: 'endpoint',
  label: 'API address',
  applies(context): boolean {
    const { wizard, spec } = context;
    const isNew = listControlPlanes(listSavedNodes(wizard)).length < 2 && spec.api?.endpoint === undefined;
    return (
      getProviderId(spec) === 'machines' &&
      listControlPlanes(listCurrentNodes(spec)).length > 1 &&
      spec.api?.vip === undefined &&
      !needsVirtualAddress(context) &&
      (isCustom(context) || isNew)
    );
  },
  prompt({ spec }): Prompt {
    const first = listControlPlanes(listCurrentNodes(spec))[0]?.name;
    return {
      kind: 'text',
      title: "What is the API's stable address?",
      hint: [
        "A load balancer's DNS name or IP, or a free IP for the control planes to share.",
        `It is added to the API certificate. With ${NO_ADDRESS}, kubectl and new nodes reach the cluster only while ${first} is up.`,
      ].join('\n'),
      initial: spec.api?.endpoint ?? NO_ADDRESS,
      check: (text) => (text === '' || text.toLowerCase() === NO_ADDRESS ? { value: NO_ADDRESS } : parseAddress(text)),
    };
  },
  answer: ({ spec }, value) => withApi(spec, { endpoint: value === NO_ADDRESS ? undefined : value }),
};

const OWN_BALANCER = 'balancer';
const asVirtualAddress = (spec: Partial<Spec>): Partial<Spec> =>
  withApi(spec, { endpoint: undefined, vip: spec.api?.endpoint });

/** An IP address that was just typed can be a load balancer's, or a free one. */
export const endpointKeeperQuestion: Question = {
  id: 'endpointKeeper',
  label: 'Kept by',
  applies: ({ asked, spec, wizard }) =>
    asked.includes(endpointQuestion.id) &&
    spec.api?.endpoint !== wizard.initialSpec.api?.endpoint &&
    'value' in parseVirtualAddress(spec.api?.endpoint ?? ''),
  prompt: ({ wizard, spec }) =>
    buildMenu(
      { title: `What answers at ${spec.api?.endpoint}?`, help: HELP.endpointKeeper },
      [
        { value: OWN_BALANCER, label: 'My load balancer', hint: 'It already leads to the control planes' },
        {
          value: kubeVip.name,
          label: 'Nothing yet',
          hint: 'kube-vip keeps it on whichever control plane is up',
          ...checkAddition(wizard, spec, asVirtualAddress(spec)),
        },
      ],
      [OWN_BALANCER],
    ),
  answer: ({ spec }, value) => (value === OWN_BALANCER ? spec : asVirtualAddress(spec)),
  isOutdated: ({ wizard, spec }, kept) => checkAddition(wizard, spec, kept).unavailable !== undefined,
};

export const virtualAddressQuestion: Question = {
  id: 'vip',
  label: 'API address',
  applies: (context) => !context.asked.includes(endpointQuestion.id) && needsVirtualAddress(context),
  prompt(context): Prompt {
    const { wizard, spec } = context;
    const check = checkWithPlan(wizard, ['api', 'vip'], parseVirtualAddress, (vip) => withApi(spec, { vip }));
    return {
      kind: 'text',
      title: 'Which address should the API have?',
      hint: [
        "A free IPv4 address of the control planes' network that DHCP does not hand out.",
        `kube-vip keeps it on whichever control plane is up. Type ${NO_ADDRESS} to go without.`,
      ].join('\n'),
      initial: spec.api?.vip ?? findExamples(context)?.api?.vip ?? '',
      check: (text) => (text.toLowerCase() === NO_ADDRESS ? { value: NO_ADDRESS } : check(text)),
    };
  },
  answer: ({ spec }, value) => withApi(spec, { vip: value === NO_ADDRESS ? undefined : value }),
  isOutdated: ({ wizard }, kept) =>
    checkAddition(wizard, withApi(kept, { vip: undefined }), kept).unavailable !== undefined,
};

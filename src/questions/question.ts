import type { Facts } from '../model/facts.ts';
import type { Spec } from '../model/spec.ts';
import type { PlanInput } from '../plan/input.ts';
import type { KubeContexts } from './kube-contexts.ts';
import type { NodesPrompt } from './nodes-view.ts';
import type { Prober } from './prober.ts';
import type { Choice, DialogPrompt, Menu, TextPrompt } from './prompts.ts';

export type Prompt = Menu | TextPrompt | NodesPrompt | DialogPrompt;

/** What the first screen offers besides setting up a cluster. */
export interface StartOffers {
  /** What the user has begun or has here. These come first. */
  found: Choice[];
  others: Choice[];
  /** The state of the saved spec's cluster. */
  state?: string;
}

/** What the wizard knows before it asks anything. */
export interface WizardContext {
  workstation: Facts;
  /** The settings from a saved spec and from the flags. */
  initialSpec: Partial<Spec>;
  /** The file of the saved spec, if there is one. */
  savedIn?: string;
  /** How many workers the flags ask for. */
  workers?: number;
  /** `--os` or `--facts` has said what the nodes without a host run. */
  assumesNodeOs: boolean;
  offers: StartOffers;
  prober: Prober;
  kubeContexts: KubeContexts;
  /** Combines a spec with the facts of the workstation and the probed hosts, and with what its folder has stored. */
  buildPlanInput(spec: Spec): PlanInput;
}

export type Answers = Readonly<Record<string, string>>;

/** The wizard's state at one question. `spec` is the initial spec with the answers so far applied. */
export interface QuestionContext {
  wizard: WizardContext;
  answers: Answers;
  /** The ids of the questions that were asked before this one. */
  asked: readonly string[];
  spec: Partial<Spec>;
  /** The user has opened this question from the review, so it is asked even if a preset or a spec answers it. */
  isOpened: boolean;
  /** While an answer is being changed from the review, the spec that the review showed. */
  reviewed?: Spec;
}

export interface Question {
  id: string;
  /** Names the answer in the trail. */
  label: string;
  applies(context: QuestionContext): boolean;
  prompt(context: QuestionContext): Prompt;
  answer(context: QuestionContext, value: string): Partial<Spec>;
  /** Whether a change to an earlier answer means that this must be asked again. `kept` is the spec if it is not. */
  isOutdated?(context: QuestionContext, kept: Partial<Spec>): boolean;
}

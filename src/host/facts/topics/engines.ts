import type { Engine } from '../../../model/facts.ts';
import { getValueAt } from '../../../model/spec.ts';
import type { RunResult } from '../../host.ts';
import { type OutputProbe, output, program, variable } from '../../probe.ts';
import { complaint } from '../../transport/shell-files.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, type Draft, keyed, Unknown } from '../draft.ts';
import { dockerInfo, type EngineInfo, parseJson, podmanInfo } from './engine-info.ts';
import { isMac, unameIfKnown } from './platform.ts';

const NAMES = ['docker', 'podman'] as const;

/** Some Docker clients exit 0 without a daemon, and say so only under this key. */
const SERVER_ERRORS = 'ServerErrors';

export const KIND_CLUSTERS = keyed(NAMES, (name) =>
  output(['kind', 'get', 'clusters'], { env: { KIND_EXPERIMENTAL_PROVIDER: name } }),
);
const PROGRAMS = keyed(NAMES, program);
const INFO: Record<Engine['name'], OutputProbe> = keyed(NAMES, (name) =>
  output([name, 'info', '--format', name === 'docker' ? '{{json .}}' : 'json'], {
    followUp: { probe: KIND_CLUSTERS[name], unless: SERVER_ERRORS },
  }),
);
const PROVIDER = variable('KIND_EXPERIMENTAL_PROVIDER');
const DOCKER_HOST = variable('DOCKER_HOST');

function hasSeparateKernel(answers: Answers, info: EngineInfo): boolean | undefined {
  if (info.desktop || isMac(answers)) return true;
  if (info.remote && info.hostname !== undefined && info.hostname !== unameIfKnown(answers, 'hostname')) return true;
  const kernel = unameIfKnown(answers, 'kernel');
  return kernel === undefined || info.kernel === undefined ? undefined : kernel !== info.kernel;
}

/** Why the engine gave no facts, if it did not. */
function refusal(result: RunResult, json: unknown): string | undefined {
  const errors = getValueAt(json, SERVER_ERRORS);
  if (Array.isArray(errors) && errors.length > 0) return errors.join(' ');
  if (result.exitCode === 0 && getValueAt(json, 'ServerVersion') !== '') return undefined;
  const denied = /^.*permission denied.*$/im.exec(result.stderr)?.[0];
  return denied ?? complaint({ ...result, stdout: '' });
}

function engine(answers: Answers, name: Engine['name']): Draft<Engine>[] {
  const result = answers.has(PROGRAMS[name]) ? answers.result(INFO[name]) : undefined;
  if (result === undefined) return [];
  const json = parseJson(result.stdout);
  // The podman-docker package installs a `docker` that is Podman, and kind does not take it for Docker.
  if (name === 'docker' && (getValueAt(json, 'host') !== undefined || result.stderr.includes('using podman')))
    return [];
  const cause = refusal(result, json);
  const gap = new Unknown(cause === undefined ? `\`${name} info\` does not say.` : `${name} does not answer: ${cause}`);
  const said = name === 'docker' ? dockerInfo(json, answers.peek(DOCKER_HOST) ?? '') : podmanInfo(json);
  const info = cause === undefined ? said : undefined;
  const trouble = /permission denied/i.test(cause ?? '') ? 'permission-denied' : 'stopped';
  return [
    {
      name,
      state: info ? 'ready' : trouble,
      version: info?.version ?? gap,
      rootless: info?.rootless ?? gap,
      separateKernel: (info && hasSeparateKernel(answers, info)) ?? gap,
      selinux: info?.selinux ?? gap,
      apparmor: info?.apparmor ?? gap,
      cgroupVersion: info?.cgroupVersion ?? gap,
      kernel: info?.kernel ?? gap,
      cpus: info?.cpus ?? gap,
      memoryMiB: info?.memoryMiB ?? gap,
    },
  ];
}

export function installedEngines(answers: Answers): Draft<Engine>[] {
  const order = answers.peek(PROVIDER) === 'podman' ? NAMES.toReversed() : NAMES;
  return order.flatMap((name) => engine(answers, name));
}

export const engines: Topic<'engines'> = {
  probes: [...Object.values(PROGRAMS), ...Object.values(INFO), PROVIDER, DOCKER_HOST],
  interpret: (answers) => ({ engines: attempt(() => installedEngines(answers)) }),
};

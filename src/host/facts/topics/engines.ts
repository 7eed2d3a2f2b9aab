import type { Engine } from '../../../model/facts.ts';
import { getValueAt } from '../../../model/spec.ts';
import type { RunResult } from '../../host.ts';
import { binary, type OutputProbe, output, variable } from '../../probe.ts';
import { summarizeFailure } from '../../transport/shell-files.ts';
import { buildRecord, catchUnknown, UnknownFact, type WithUnknowns } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';
import { type EngineInfo, parseDockerInfo, parseInfoJson, parsePodmanInfo } from './engine-info.ts';
import { isMac, readUnameIfKnown } from './platform.ts';

const NAMES = ['docker', 'podman'] as const;

/** Some Docker clients exit 0 when no daemon is running, and report the error only under this key. */
const SERVER_ERRORS = 'ServerErrors';

export const KIND_CLUSTERS = buildRecord(NAMES, (name) =>
  output(['kind', 'get', 'clusters'], { env: { KIND_EXPERIMENTAL_PROVIDER: name } }),
);
const BINARIES = buildRecord(NAMES, binary);
const INFO: Record<Engine['name'], OutputProbe> = buildRecord(NAMES, (name) =>
  output([name, 'info', '--format', name === 'docker' ? '{{json .}}' : 'json'], {
    followUp: { probe: KIND_CLUSTERS[name], unless: SERVER_ERRORS },
  }),
);
const PROVIDER = variable('KIND_EXPERIMENTAL_PROVIDER');
const DOCKER_HOST = variable('DOCKER_HOST');

function hasSeparateKernel(answers: ProbeAnswers, info: EngineInfo): boolean | undefined {
  if (info.desktop || isMac(answers)) return true;
  if (info.remote && info.hostname !== undefined && info.hostname !== readUnameIfKnown(answers, 'hostname'))
    return true;
  const kernel = readUnameIfKnown(answers, 'kernel');
  return kernel === undefined || info.kernel === undefined ? undefined : kernel !== info.kernel;
}

/** Returns the error message if the engine's `info` command failed. */
function findEngineError(result: RunResult, json: unknown): string | undefined {
  const errors = getValueAt(json, SERVER_ERRORS);
  if (Array.isArray(errors) && errors.length > 0) return errors.join(' ');
  if (result.exitCode === 0 && getValueAt(json, 'ServerVersion') !== '') return undefined;
  const denied = /^.*permission denied.*$/im.exec(result.stderr)?.[0];
  return denied ?? summarizeFailure({ ...result, stdout: '' });
}

function readEngine(answers: ProbeAnswers, name: Engine['name']): WithUnknowns<Engine>[] {
  const result = answers.has(BINARIES[name]) ? answers.getResult(INFO[name]) : undefined;
  if (result === undefined) return [];
  const json = parseInfoJson(result.stdout);
  // The podman-docker package installs a `docker` command that runs Podman, and kind does not treat that as Docker.
  if (name === 'docker' && (getValueAt(json, 'host') !== undefined || result.stderr.includes('using podman')))
    return [];
  const cause = findEngineError(result, json);
  const unknown = new UnknownFact(
    cause === undefined ? `\`${name} info\` does not say.` : `${name} does not answer: ${cause}`,
  );
  const reported =
    name === 'docker' ? parseDockerInfo(json, answers.getOptionalText(DOCKER_HOST) ?? '') : parsePodmanInfo(json);
  const info = cause === undefined ? reported : undefined;
  const failedState = /permission denied/i.test(cause ?? '') ? 'permission-denied' : 'stopped';
  return [
    {
      name,
      state: info ? 'ready' : failedState,
      version: info?.version ?? unknown,
      rootless: info?.rootless ?? unknown,
      separateKernel: (info && hasSeparateKernel(answers, info)) ?? unknown,
      selinux: info?.selinux ?? unknown,
      apparmor: info?.apparmor ?? unknown,
      cgroupVersion: info?.cgroupVersion ?? unknown,
      kernel: info?.kernel ?? unknown,
      cpus: info?.cpus ?? unknown,
      memoryMiB: info?.memoryMiB ?? unknown,
    },
  ];
}

export function listInstalledEngines(answers: ProbeAnswers): WithUnknowns<Engine>[] {
  const order = answers.getOptionalText(PROVIDER) === 'podman' ? NAMES.toReversed() : NAMES;
  return order.flatMap((name) => readEngine(answers, name));
}

export const enginesTopic: Topic<'engines'> = {
  probes: [...Object.values(BINARIES), ...Object.values(INFO), PROVIDER, DOCKER_HOST],
  interpret: (answers) => ({ engines: catchUnknown(() => listInstalledEngines(answers)) }),
};

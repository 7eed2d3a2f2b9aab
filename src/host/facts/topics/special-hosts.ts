import { exists, file } from '../../probe.ts';
import type { ProbeAnswers } from '../probe-answers.ts';
import { CPU_INFO, isMac, PROC, readUname } from './platform.ts';

const BOARD_MODELS = [file('/proc/device-tree/model'), file('/sys/firmware/devicetree/base/model')];
const MANAGER_NAMES = [file('/run/systemd/container'), file('/run/host/container-manager')];
const PODMAN_MARKER = exists('/run/.containerenv');
const DOCKER_MARKER = exists('/.dockerenv');
const KUBERNETES_MARKER = exists('/var/run/secrets/kubernetes.io');
const OPENVZ = exists('/proc/vz');
const OPENVZ_HOST = exists('/proc/bc');
const RUN = exists('/run');

export const SPECIAL_HOST_PROBES = [
  ...BOARD_MODELS,
  ...MANAGER_NAMES,
  PODMAN_MARKER,
  DOCKER_MARKER,
  KUBERNETES_MARKER,
  OPENVZ,
  OPENVZ_HOST,
  RUN,
];

export function isRaspberryPi(answers: ProbeAnswers): boolean {
  if (isMac(answers)) return false;
  if ([...BOARD_MODELS, CPU_INFO].some((source) => answers.getOptionalText(source)?.includes('Raspberry Pi')))
    return true;
  answers.requireCopied(CPU_INFO, ...BOARD_MODELS);
  return false;
}

export function isWsl(answers: ProbeAnswers): boolean {
  return !isMac(answers) && /microsoft|wsl/i.test(readUname(answers, 'kernel'));
}

export function detectContainerManager(answers: ProbeAnswers): string {
  if (isMac(answers)) return 'none';
  const manager = MANAGER_NAMES.map((source) => answers.getOptionalText(source)).find(Boolean);
  // systemd counts WSL as a container, though it is a virtual machine with a kernel of its own.
  if (manager !== undefined && manager !== 'wsl') return manager;
  if (answers.has(PODMAN_MARKER)) return 'podman';
  if (answers.has(DOCKER_MARKER)) return 'docker';
  if (answers.getOptionalText(KUBERNETES_MARKER) !== undefined) return 'kubernetes';
  if (answers.has(OPENVZ) && !answers.has(OPENVZ_HOST)) return 'openvz';
  answers.requireCopied(RUN, PROC);
  return 'none';
}

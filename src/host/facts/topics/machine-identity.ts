import { createHash } from 'node:crypto';
import { file, type Probe } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, splitWords, type Topic } from '../probe-answers.ts';
import { readDefaultDevice } from './network.ts';
import { requireLinux } from './platform.ts';

const MACHINE_ID = file('/etc/machine-id');
const PRODUCT_UUID = file('/sys/class/dmi/id/product_uuid');
const MACS: Probe = { kind: 'macs' };

/**
 * A hash is enough to compare two hosts. systemd asks that a machine id is kept confidential, and facts files are
 * committed.
 */
function hashIdentifier(answers: ProbeAnswers, label: string, read: () => string | undefined): string {
  requireLinux(answers);
  const digits = read()?.toLowerCase().replace(/[-:]/g, '') ?? '';
  // An image that has never booted contains `uninitialized`, and a board with no UUID reports all zeros or all Fs.
  if (!/^[0-9a-f]{12,}$/.test(digits) || /^(0+|f+)$/.test(digits)) throwUnknown(`The host has no ${label}.`);
  return createHash('sha256').update(`kubeusher ${label} ${digits}`).digest('hex').slice(0, 16);
}

function readMacAddress(answers: ProbeAnswers): string | undefined {
  const device = readDefaultDevice(answers);
  return splitNonBlankLines(answers.requireText(MACS))
    .map(splitWords)
    .find(([name]) => name === device)?.[1];
}

export const machineIdentityTopic: Topic<'identity'> = {
  probes: [MACHINE_ID, PRODUCT_UUID, MACS],
  interpret: (answers) => ({
    identity: {
      machineId: catchUnknown(() => hashIdentifier(answers, 'machine id', () => answers.requireText(MACHINE_ID))),
      productUuid: catchUnknown(() => hashIdentifier(answers, 'product UUID', () => answers.requireText(PRODUCT_UUID))),
      mac: catchUnknown(() => hashIdentifier(answers, 'MAC address', () => readMacAddress(answers))),
    },
  }),
};

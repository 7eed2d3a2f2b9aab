import { createHash } from 'node:crypto';
import { file, type Probe } from '../../probe.ts';
import { type Answers, linesOf, type Topic, wordsOf } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { defaultDevice } from './network.ts';
import { needLinux } from './platform.ts';

const MACHINE_ID = file('/etc/machine-id');
const PRODUCT_UUID = file('/sys/class/dmi/id/product_uuid');
const MACS: Probe = { kind: 'macs' };

/**
 * A hash is enough to compare two hosts. systemd asks that a machine id is kept confidential, and facts files are
 * committed.
 */
function hashIdentifier(answers: Answers, label: string, read: () => string | undefined): string {
  needLinux(answers);
  const digits = read()?.toLowerCase().replace(/[-:]/g, '') ?? '';
  // An image that has never booted contains `uninitialized`, and a board with no UUID reports all zeros or all Fs.
  if (!/^[0-9a-f]{12,}$/.test(digits) || /^(0+|f+)$/.test(digits)) unknown(`The host has no ${label}.`);
  return createHash('sha256').update(`kubeusher ${label} ${digits}`).digest('hex').slice(0, 16);
}

function readMacAddress(answers: Answers): string | undefined {
  const device = defaultDevice(answers);
  return linesOf(answers.need(MACS))
    .map(wordsOf)
    .find(([name]) => name === device)?.[1];
}

export const machineIdentity: Topic<'identity'> = {
  probes: [MACHINE_ID, PRODUCT_UUID, MACS],
  interpret: (answers) => ({
    identity: {
      machineId: attempt(() => hashIdentifier(answers, 'machine id', () => answers.need(MACHINE_ID))),
      productUuid: attempt(() => hashIdentifier(answers, 'product UUID', () => answers.need(PRODUCT_UUID))),
      mac: attempt(() => hashIdentifier(answers, 'MAC address', () => readMacAddress(answers))),
    },
  }),
};

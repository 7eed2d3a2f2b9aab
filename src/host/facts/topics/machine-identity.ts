import { createHash } from 'node:crypto';
import { file, type Probe } from '../../probe.ts';
import { type Answers, linesOf, type Topic, wordsOf } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { defaultDevice } from './network.ts';
import { needLinux } from './platform.ts';

const MACHINE_ID = file('/etc/machine-id');
const PRODUCT_UUID = file('/sys/class/dmi/id/product_uuid');
const MACS: Probe = { kind: 'macs' };

/** Enough to compare two. systemd asks that a machine id is not given away, and facts files are committed. */
function hashed(answers: Answers, what: string, read: () => string | undefined): string {
  needLinux(answers);
  const digits = read()?.toLowerCase().replace(/[-:]/g, '') ?? '';
  // An image that has not booted says `uninitialized`, and a board without a number says all 0 or all F.
  if (!/^[0-9a-f]{12,}$/.test(digits) || /^(0+|f+)$/.test(digits)) unknown(`The host has no ${what}.`);
  return createHash('sha256').update(`kubeusher ${what} ${digits}`).digest('hex').slice(0, 16);
}

function mac(answers: Answers): string | undefined {
  const device = defaultDevice(answers);
  return linesOf(answers.need(MACS))
    .map(wordsOf)
    .find(([name]) => name === device)?.[1];
}

export const machineIdentity: Topic<'identity'> = {
  probes: [MACHINE_ID, PRODUCT_UUID, MACS],
  interpret: (answers) => ({
    identity: {
      machineId: attempt(() => hashed(answers, 'machine id', () => answers.need(MACHINE_ID))),
      productUuid: attempt(() => hashed(answers, 'product UUID', () => answers.need(PRODUCT_UUID))),
      mac: attempt(() => hashed(answers, 'MAC address', () => mac(answers))),
    },
  }),
};

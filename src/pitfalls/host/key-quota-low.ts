import { formatSysctlCommands, joinAdvice } from '../helpers/advice.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const SETTING = 'kernel.keys.root_maxkeys';
const TOO_FEW = 10_000;

const fix = `Put ${SETTING}=1000000 in a file in /etc/sysctl.d, and load it with sudo sysctl -p FILE.`;

export const keyQuotaLow: Pitfall = {
  id: 'key-quota-low',
  title: "root's quota of kernel keys is too low, and each container uses one key",
  sources: ['https://github.com/opencontainers/runc/blob/main/libcontainer/keys/keyctl.go'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ sysctls }) => {
      const keys = Number.parseInt(sysctls[SETTING] ?? '', 10);
      if (Number.isNaN(keys) || keys > TOO_FEW) return undefined;
      return { kind: 'risk', message: `${SETTING} is only ${keys}, and each container takes a key.`, fix };
    }),
  logSignature: {
    patterns: [/(could not|unable to) create session key: disk quota exceeded/],
    cause: 'The quota of kernel keys is used up.',
    why: 'runc gives each container a keyring, so despite its wording the error is not about the disk. Without root, or in an unprivileged container, the far smaller kernel.keys.maxkeys applies.',
    fix: joinAdvice(
      'Raise both quotas on the machine that runs the kernel:',
      formatSysctlCommands('keys', { [SETTING]: '1000000', 'kernel.keys.maxkeys': '20000' }),
    ),
  },
};

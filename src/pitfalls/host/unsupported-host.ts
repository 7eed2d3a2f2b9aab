import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const unsupportedHost: Pitfall = {
  id: 'unsupported-host',
  title: "The distribution does not support the host's OS, CPU architecture or init system",
  sources: [
    'https://github.com/k3s-io/k3s/blob/master/install.sh',
    'https://github.com/rancher/rke2/blob/master/install.sh',
  ],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ os, arch, init }) => {
      if (os.family === 'macos' && distro.provider === 'machines') {
        const message = `${distro.label} needs Linux, but this host runs macOS.`;
        return { kind: 'impossible', message, fix: '', alternative: { distro: 'kind' } };
      }
      if (arch !== null && distro.requirements.listArchitectures?.(cluster.release).includes(arch) === false) {
        return { kind: 'impossible', message: `This release of ${distro.label} is not built for ${arch}.`, fix: '' };
      }
      if (init === null || distro.requirements.initSystems?.includes(init) !== false) return undefined;
      const inWsl = 'Put systemd=true under [boot] in /etc/wsl.conf, then run wsl.exe --shutdown.';
      const isContainer = os.container !== null && os.container !== 'none';
      return {
        kind: 'fixable',
        message: `${distro.label} needs ${distro.requirements.initSystems.join(' or ')} to run its service, which this ${isContainer ? 'container' : 'host'} does not have.`,
        fix: os.wsl ? inWsl : 'Use a machine or virtual machine that boots with a supported init system.',
      };
    }),
  logSignature: {
    patterns: [
      /Can not find systemd or openrc|System has not been booted with systemd/,
      /\[ERROR\] [Uu]nsupported architecture/,
    ],
    cause: 'The host has no service manager to run the cluster, or its CPU architecture is not supported.',
    why: 'Containers do not start systemd, and WSL starts it only when configured to.',
    fix: 'Use an amd64 or arm64 machine that boots with systemd, or kind. In WSL, put systemd=true under [boot] in /etc/wsl.conf, then run wsl.exe --shutdown.',
  },
};

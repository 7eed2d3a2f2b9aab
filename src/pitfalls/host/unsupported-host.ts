import { onKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const unsupportedHost: Pitfall = {
  id: 'unsupported-host',
  title: "The distribution does not run on the host's system, processor or init system",
  sources: [
    'https://github.com/k3s-io/k3s/blob/master/install.sh',
    'https://github.com/rancher/rke2/blob/master/install.sh',
  ],
  predict: (cluster, distro) =>
    onKnownMachines(cluster, distro, ({ os, arch, init }) => {
      if (os.family === 'macos' && distro.provider === 'machines') {
        const message = `${distro.label} needs Linux, and this host runs macOS.`;
        return { outlook: 'impossible', message, fix: '', instead: { distro: 'kind' } };
      }
      if (arch !== null && distro.requirements.listArchitectures?.(cluster.release).includes(arch) === false) {
        return { outlook: 'impossible', message: `This release of ${distro.label} is not built for ${arch}.`, fix: '' };
      }
      if (init === null || distro.requirements.initSystems?.includes(init) !== false) return undefined;
      const inWsl = 'Put systemd=true under [boot] in /etc/wsl.conf, then run wsl.exe --shutdown.';
      const isContainer = os.container !== null && os.container !== 'none';
      return {
        outlook: 'mendable',
        message: `${distro.label} runs as a service of ${distro.requirements.initSystems.join(' or ')}, and this ${isContainer ? 'container' : 'host'} has none.`,
        fix: os.wsl ? inWsl : 'Apply it on a machine or virtual machine that has.',
      };
    }),
  signs: {
    patterns: [
      /Can not find systemd or openrc|System has not been booted with systemd/,
      /\[ERROR\] [Uu]nsupported architecture/,
    ],
    cause: 'The host has no service manager to run the cluster, or a processor that it is not built for.',
    why: 'A container, and WSL unless it is told to, does not start systemd.',
    fix: 'Use an amd64 or arm64 machine that boots with systemd, or kind. In WSL, put systemd=true under [boot] in /etc/wsl.conf, then run wsl.exe --shutdown.',
  },
};

import { advice, findService } from '../helpers/advice.ts';
import { restartRuntime } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const containerdConfigInvalid: Pitfall = {
  id: 'containerd-config-invalid',
  title: 'containerd refuses its config',
  sources: [
    'https://github.com/containerd/containerd/blob/main/cmd/containerd/server/config/config.go',
    'https://github.com/containerd/containerd/blob/main/internal/cri/config/config.go',
  ],
  signs: {
    patterns: [
      /containerd: failed to load TOML/,
      /`mirrors` cannot be set when `config_path` is provided/,
      /expected containerd config version equal to or less than/,
      /no corresponding runtime configured in `/,
    ],
    cause: "containerd's config has a mistake, so it or its CRI plugin does not start.",
    why: 'Often a pasted table that is there twice, or settings for another release of containerd. Inline mirrors and config_path exclude each other.',
    fix: (scene) => {
      const service = findService(scene);
      if (scene.distro === 'kind')
        return "Mend containerdConfigPatches in kind's config as the line says, and create the cluster again.";
      return advice(
        service
          ? `Mend the template in ${service.dataFolder}/agent/etc/containerd as the line says, or move it away.`
          : 'Mend /etc/containerd/config.toml as the line says. This checks its syntax:\n$ sudo containerd config dump >/dev/null',
        restartRuntime(scene),
      );
    },
  },
};

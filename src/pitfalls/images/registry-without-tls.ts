import { advice, findService } from '../helpers/advice.ts';
import { restartRuntime } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const registryWithoutTls: Pitfall = {
  id: 'registry-without-tls',
  title: 'The registry speaks plain HTTP, and the runtime asks for HTTPS',
  sources: ['https://github.com/k3s-io/k3s/issues/1713', 'https://github.com/k3s-io/k3s/issues/12551'],
  signs: {
    patterns: [
      /https:\/\/(?<registry>[\w.:-]{1,200})\/v[12]\/\S{0,400} http: server gave HTTP response to HTTPS client/,
    ],
    cause: 'The registry does not speak HTTPS.',
    why: 'Runtimes use HTTPS unless the registry is listed with an http:// address, on every node and under the name that the image has.',
    fix: (scene) => {
      const { registry = 'REGISTRY' } = scene.captured;
      const service = findService(scene);
      const lead = 'Give the registry a certificate. Or, on a network that you trust,';
      if (scene.distro === 'rke')
        return advice(
          `${lead} list ${registry} under insecure-registries in /etc/docker/daemon.json.`,
          restartRuntime(scene),
        );
      return advice(
        `${lead} add to the spec: mirrors: { "${registry}": "http://${registry}" }`,
        service && `By hand, that is an endpoint under mirrors in ${service.configFolder}/registries.yaml.`,
        service && restartRuntime(scene),
      );
    },
  },
};

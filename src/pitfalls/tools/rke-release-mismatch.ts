import { rkeRegistry } from '../../distros/rke/config.ts';
import { isWrongRelease, offerFor, offerText, TOOL_PITFALLS } from '../../distros/supply/tools.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listAt, valueAt } from '../../model/spec.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

/** Their images are named rke-extended-life/…, which Docker Hub does not have. */
function predictPaidImages(cluster: Cluster): Forecast {
  const { release, config, installed } = cluster;
  const hasRegistry =
    rkeRegistry(cluster) !== undefined ||
    listAt(config, 'private_registries').some((registry) => valueAt(registry, 'is_default') === true);
  return {
    outlook: hasRegistry || installed ? 'risk' : 'mendable',
    message: `The images of ${release.tag} need an RKE Extended Life subscription, and are not on Docker Hub.`,
    fix: 'Give only the minor as kubernetes for a free release. With a subscription, make its registry the default of private_registries in config.',
    avoid: 'it is paid',
  };
}

export const rkeReleaseMismatch: Pitfall = {
  id: TOOL_PITFALLS.rke,
  title: 'Each rke program knows only some Kubernetes releases, and the last ones need a subscription',
  sources: [
    'https://github.com/rancher/rke/blob/release/v1.6/cluster/validation.go',
    'https://github.com/rancher-archives/rke/issues/3886',
  ],
  predict(cluster): Forecast[] {
    const { rke, tag } = cluster.release;
    const installed = cluster.workstation?.tools.rke.version;
    const forecasts: Forecast[] = [];
    if (rke?.paid) forecasts.push(predictPaidImages(cluster));
    if (rke !== undefined && isWrongRelease(cluster, 'rke')) {
      const message = `rke ${rke.program} knows ${tag}, and the installed ${installed} may not.`;
      const offer = offerFor(cluster, 'rke');
      const fix = offer ? offerText(offer) : 'Check with: rke config --list-version --all';
      forecasts.push({ outlook: offer ? 'prevented' : 'risk', message, fix });
    }
    return forecasts;
  },
  signs: {
    patterns: [/is an unsupported Kubernetes version and system images are not populated/],
    cause: 'This rke program does not know the Kubernetes release.',
    why: 'Each rke has a built-in list of releases and their images.',
    fix: 'Use the rke release that the first line of cluster.yml names, or one of the Kubernetes releases that this lists:\n$ rke config --list-version --all',
  },
};

import { rkeRegistry } from '../../distros/rke/config.ts';
import { isWrongRelease, offerFor, offerText, TOOL_PITFALLS } from '../../distros/supply/tools.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listAt, valueAt } from '../../model/spec.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

/** The images of paid releases are named rke-extended-life/…, which Docker Hub does not have. */
function predictPaidImages(cluster: Cluster): Forecast {
  const { release, config, installed } = cluster;
  const hasRegistry =
    rkeRegistry(cluster) !== undefined ||
    listAt(config, 'private_registries').some((registry) => valueAt(registry, 'is_default') === true);
  return {
    outlook: hasRegistry || installed ? 'risk' : 'mendable',
    message: `The images of ${release.tag} need an RKE Extended Life subscription, and are not on Docker Hub.`,
    fix: 'For a free release, set kubernetes to a minor version without the patch number. With a subscription, make its registry the default under private_registries in config.',
    avoid: 'it needs a subscription',
  };
}

export const rkeReleaseMismatch: Pitfall = {
  id: TOOL_PITFALLS.rke,
  title: 'Each rke release supports only some Kubernetes releases, and the last ones need a subscription',
  sources: [
    'https://github.com/rancher/rke/blob/release/v1.6/cluster/validation.go',
    'https://github.com/rancher-archives/rke/issues/3886',
  ],
  predict(cluster): Forecast[] {
    const { rke, tag } = cluster.release;
    const installed = cluster.workstation?.tools.rke.version;
    const predictions: Forecast[] = [];
    if (rke?.paid) predictions.push(predictPaidImages(cluster));
    if (rke !== undefined && isWrongRelease(cluster, 'rke')) {
      const message = `${tag} needs rke ${rke.program}, and the installed rke ${installed} may not support it.`;
      const offer = offerFor(cluster, 'rke');
      predictions.push(
        offer
          ? { outlook: 'prevented', message, resolution: offerText(offer), fix: message }
          : { outlook: 'risk', message, fix: 'Check with: rke config --list-version --all' },
      );
    }
    return predictions;
  },
  signs: {
    patterns: [/is an unsupported Kubernetes version and system images are not populated/],
    cause: 'This rke release does not support the Kubernetes release.',
    why: 'Each rke has a built-in list of releases and their images.',
    fix: 'Use the rke release named in the first line of cluster.yml, or one of the Kubernetes releases that this command lists:\n$ rke config --list-version --all',
  },
};

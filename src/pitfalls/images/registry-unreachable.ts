import type { Distro } from '../../distros/distro.ts';
import { rkeRegistry } from '../../distros/rke/config.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listed } from '../../util/text.ts';
import { advice, byDistro } from '../helpers/advice.ts';
import { inKindNode } from '../helpers/node-commands.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

/** The mirrors that the distribution cannot be told of. */
function unused(cluster: Cluster, distro: Distro): Forecast[] {
  const mirrors = Object.entries(cluster.mirrors ?? {});
  const about = (some: typeof mirrors, forecast: (names: string) => Forecast): Forecast[] =>
    some.length === 0 ? [] : [forecast(listed(some.map(([registry]) => registry)))];
  if (distro.provider === 'existing') {
    const message = 'kubeusher does not set up the nodes of an existing cluster, so mirrors is not used.';
    return about(mirrors, () => ({ outlook: 'risk', message, fix: 'Remove it.' }));
  }
  if (distro.provider === 'containers') {
    return about(
      mirrors.filter(([, { credentials }]) => credentials !== undefined),
      (names) => ({
        outlook: 'risk',
        message: `kind's nodes read the generated folder, which holds no password, so they do not log in to the mirror of ${names}.`,
        fix: 'Let the mirror serve them without a login.',
      }),
    );
  }
  if (distro.requirements.engine === undefined) return [];
  return about(
    mirrors.filter(([registry]) => registry !== 'docker.io' || rkeRegistry(cluster) === undefined),
    (names) => ({
      outlook: 'risk',
      message: `The mirror of ${names} is not used: RKE takes only one of docker.io, over https and without credentials.`,
      fix: "Set it up in each node's Docker, or name the mirror in the images.",
    }),
  );
}

/** A line about an image or a chart, as containerd, Docker, CRI-O, Podman and Helm word it. */
export const OF_A_PULL =
  /pull (and unpack |sandbox |the )?image|PullImage|ImagePull|(error|failed) (to )?pull|from daemon: (Get|Head) |failed to (resolve (reference|image)|do request|authorize)|ping(ing)? (attempt|\w{1,12} registry)|initializing source docker:|https?:\/\/[^/ ]{1,253}\/(v2\/|v1\/_ping)|chart repository/i;

/** People break the long line of a failed pull at its colons. Then this stands just above its reason. */
export const FAILED_PULL = /failed to (pull (and unpack )?image|resolve reference|do request)/i;

const NO_ANSWER =
  /no such host|server misbehaving|failure in name resolution|: Try again|i\/o timeout|TLS handshake timeout|Client\.Timeout exceeded|canceled while waiting for connection|context deadline exceeded|network is unreachable|no route to host|connection (refused|timed out|reset by peer)/i;

export const registryUnreachable: Pitfall = {
  id: 'registry-unreachable',
  title: 'An image, chart or installer cannot be downloaded',
  sources: [
    'https://github.com/kubernetes/kubeadm/issues/1201',
    'https://github.com/kubernetes/kubeadm/issues/684',
    'https://github.com/kubernetes/kubeadm/issues/2936',
  ],
  predict: unused,
  signs: {
    patterns: [
      { pattern: NO_ANSWER, with: OF_A_PULL, unless: /dial unix/, within: 0 },
      { pattern: /^dial tcp.{0,200}(i\/o timeout|no such host|network is unreachable)/, with: FAILED_PULL, within: 2 },
      /code = DeadlineExceeded desc = failed to (pull|get sandbox image)/,
      { pattern: /curl: \((5|6|7|28|35)\)/, unless: /localhost|127\.0\.0\.1|(port |:)(6443|9345|10250)\b/, within: 0 },
      /\[ERROR\] Download failed/,
      /wget: (unable to resolve host|bad address|can't connect to remote host|download timed out)/,
      { pattern: /\[ERROR ImagePull\]: failed to pull image \S{1,300} exit status 1/, telling: 'weak' },
    ],
    cause: 'A download failed: the host cannot reach the server that the line names.',
    why: "The runtime pulls images by itself, with the node's DNS and routes. As a service it does not see a proxy that is set in your shell.",
    fix: (scene) =>
      advice(
        "Check the host's network and DNS. Any HTTP status from this means that the way is open:",
        `$ ${scene.distro === 'kind' ? `${inKindNode(scene)} ` : ''}curl -sSI https://REGISTRY/v2/`,
        'Where it has no direct way out, set proxy, mirrors or artifacts in the spec. By hand, set HTTPS_PROXY and NO_PROXY for the runtime.',
        byDistro(scene, {
          kubeadm: ['As Environment= lines:', '$ sudo systemctl edit containerd && sudo systemctl restart containerd'],
          rancher: ({ units, environmentFile, configFolder }) => [
            `They go in ${environmentFile}, or a mirror in ${configFolder}/registries.yaml. Then:`,
            `$ sudo systemctl restart ${units['control-plane']}`,
          ],
          kind: 'Export them before the cluster is created.',
          rke: ['As Environment= lines:', '$ sudo systemctl edit docker && sudo systemctl restart docker'],
        }),
      ),
    follows: ['proxy-bypassed', 'default-route-missing'],
  },
};

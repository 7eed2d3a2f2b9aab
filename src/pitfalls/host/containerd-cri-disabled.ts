import { advice, byDistro } from '../helpers/advice.ts';
import { inKindNode } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const containerdCriDisabled: Pitfall = {
  id: 'containerd-cri-disabled',
  title: "containerd's CRI plugin is off, as Docker's package leaves it",
  sources: [
    'https://github.com/kubernetes/website/issues/35982',
    'https://github.com/containerd/containerd/issues/4581',
    'https://github.com/containerd/containerd/issues/8139',
  ],
  prevention:
    "With kubeadm, a step takes CRI out of containerd's disabled_plugins and keeps its other settings. kind, k3s and RKE2 bring a containerd of their own.",
  signs: {
    patterns: [
      /unknown service runtime\.v1(alpha2)?\.(Runtime|Image)Service/,
      /CRI v1(alpha2)? (runtime|image) API is not implemented for endpoint/,
      {
        pattern: /disabled_plugins ?= ?\[ ?["'](cri|io\.containerd\.grpc\.v1\.cri)["']/,
        unless: /# ?disabled_plugins|\bsed /,
        within: 0,
      },
      /invalid disabled plugin URI "cri"/,
      { pattern: /failed to load plugin.{0,400}io\.containerd\.grpc\.v1\.cri/, telling: 'weak' },
    ],
    cause: 'containerd runs, but does not serve CRI, the API that the kubelet needs.',
    why: "Docker's package containerd.io ships a config.toml that switches the CRI plugin off. The same shows when the plugin failed to load, or when containerd is older than 1.6 and the kubelet is 1.26 or later.",
    fix: (scene) =>
      advice(
        byDistro(scene, {
          kubeadm: [
            'Take "cri" out of disabled_plugins in /etc/containerd/config.toml, then:',
            '$ sudo systemctl restart containerd',
            'If it was not there, see why the plugin did not load, and that containerd is 1.6 or later:',
            '$ sudo ctr plugins ls --detailed id==cri; containerd --version',
          ],
          rancher: ({ dataFolder }) => [
            'See why the plugin did not load. The usual reason is a config.toml.tmpl of your own:',
            `$ sudo grep 'failed to load plugin' ${dataFolder}/agent/containerd/containerd.log`,
          ],
          kind: [
            'See why the plugin did not load. The usual reason is an entry of containerdConfigPatches:',
            `$ ${inKindNode(scene)} journalctl -u containerd | grep 'failed to load plugin'`,
          ],
          rke: "RKE runs pods in Docker. Point crictl at the socket of cri-dockerd or dockershim, and not at containerd's.",
        }),
      ),
    follows: ['inotify-limits'],
  },
};

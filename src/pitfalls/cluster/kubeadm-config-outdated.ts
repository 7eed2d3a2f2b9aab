import type { Pitfall } from '../pitfall.ts';

export const kubeadmConfigOutdated: Pitfall = {
  id: 'kubeadm-config-outdated',
  title: "kubeadm no longer reads the config's API version",
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/util/config/common.go'],
  prevention: "The config is written in the API version of the cluster's release.",
  logSignature: {
    patterns: [/your configuration file uses an old API spec/],
    cause: "This kubeadm no longer reads the config's apiVersion.",
    why: 'Each kubeadm release reads only the last one or two API versions.',
    fix: ({ distro }) =>
      distro === 'kind'
        ? 'kind writes that config, and this kind is too old for the node image. Update kind.'
        : 'Convert the file. You do not need the older kubeadm that the log line asks for:\n$ kubeusher upgrade FILE --to VERSION --write',
  },
};

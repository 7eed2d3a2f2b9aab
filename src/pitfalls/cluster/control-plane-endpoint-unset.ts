import type { Pitfall } from '../pitfall.ts';

export const controlPlaneEndpointUnset: Pitfall = {
  id: 'control-plane-endpoint-unset',
  title: 'A kubeadm cluster that was made without a shared address takes no second control plane',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/cmd/phases/join/preflight.go'],
  prevention: 'The config has a controlPlaneEndpoint whenever the spec has api.endpoint or several control planes.',
  signs: {
    patterns: [/doesn't have a stable controlPlaneEndpoint address/],
    cause: 'The cluster has no controlPlaneEndpoint, so no other control plane can join.',
    why: 'kubeadm init was not given one, so the certificates and kubeconfigs name only the first node.',
    fix: "Make the cluster again with api.endpoint in the spec, or --control-plane-endpoint. To keep it, add controlPlaneEndpoint to its ClusterConfiguration, with an address that the API server's certificate names:\n$ kubectl -n kube-system edit configmap kubeadm-config",
  },
};

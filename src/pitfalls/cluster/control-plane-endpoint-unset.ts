import type { Pitfall } from '../pitfall.ts';

export const controlPlaneEndpointUnset: Pitfall = {
  id: 'control-plane-endpoint-unset',
  title: 'A kubeadm cluster that was created without a stable endpoint cannot add a second control plane',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/cmd/phases/join/preflight.go'],
  prevention: 'The config has a controlPlaneEndpoint whenever the spec has api.endpoint or several control planes.',
  logSignature: {
    patterns: [/doesn't have a stable controlPlaneEndpoint address/],
    cause: 'The cluster has no controlPlaneEndpoint, so no other control plane can join.',
    why: 'kubeadm init was run without one, so the certificates and kubeconfigs name only the first node.',
    fix: "Recreate the cluster with api.endpoint in the spec, or with --control-plane-endpoint. To keep the cluster, add controlPlaneEndpoint to its ClusterConfiguration, with an address that is in the API server's certificate:\n$ kubectl -n kube-system edit configmap kubeadm-config",
  },
};

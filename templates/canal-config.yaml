apiVersion: v1
kind: ConfigMap
metadata:
  name: canal-config
  namespace: kube-system
data:
  net-conf.json: |
    {
      {{networks}}
      "Backend": { "Type": "vxlan" }
    }
  # ServiceLB's pods forward traffic, which Canal forbids by default. Canal fills in the __NAMES__.
  cni_network_config: |
    {
      "name": "k8s-pod-network",
      "cniVersion": "0.3.1",
      "plugins": [
        {
          "type": "calico",
          "datastore_type": "kubernetes",
          "nodename": "__KUBERNETES_NODE_NAME__",
          "mtu": __CNI_MTU__,
          "container_settings": { "allow_ip_forwarding": {{forwards}} },
          "ipam": { "type": "host-local", {{subnets}} },
          "policy": { "type": "k8s" },
          "kubernetes": { "kubeconfig": "__KUBECONFIG_FILEPATH__" }
        },
        { "type": "portmap", "snat": true, "capabilities": { "portMappings": true } }
      ]
    }

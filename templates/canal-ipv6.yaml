  # Upstream's manifest turns IPv6 off.
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: canal
        namespace: kube-system
      spec:
        template:
          spec:
            containers:
              - name: calico-node
                env:
                  - name: FELIX_IPV6SUPPORT
                    value: "true"

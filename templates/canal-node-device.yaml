  # Makes each node's tunnel use the node's own address, not the device of its default route.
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
              - name: kube-flannel
                env:
                  - name: FLANNELD_IFACE
                    valueFrom:
                      configMapKeyRef: null
                      fieldRef:
                        fieldPath: status.hostIP

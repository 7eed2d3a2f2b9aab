  # Each node's tunnel ends at its own address, not on the device of its default route.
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

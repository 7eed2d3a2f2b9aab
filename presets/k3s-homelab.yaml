# Servers and workers, with addresses and storage
version: 1
name: homelab
distro: k3s
podSecurity: baseline
api:
  vip: 192.0.2.100
addons:
  metallb: { addresses: [192.0.2.200-192.0.2.220] }
  longhorn: {}
  cert-manager: {}
nodes:
  - { name: control-plane-1, role: control-plane }
  - { name: control-plane-2, role: control-plane }
  - { name: control-plane-3, role: control-plane }
  - { name: worker-1, role: worker }
  - { name: worker-2, role: worker }

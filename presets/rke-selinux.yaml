# Two hosts, with flannel set up for SELinux
version: 1
name: rke
distro: rke
cni: flannel
podSecurity: baseline
nodes:
  - { name: control-plane-1, role: control-plane, os: rocky-9 }
  - { name: worker-1, role: worker, os: rocky-9 }

#!/bin/sh
# Prints the users of containerd other than the cluster, such as Docker, nerdctl or BuildKit. Run as root.
set -eu
PATH=$PATH:/usr/sbin:/sbin:/usr/local/bin:/opt/bin
command -v containerd >/dev/null || exit 0
command -v dockerd || true

# Each user has its own namespace. A stopped containerd still has a folder for each namespace that has run a container.
{ ctr namespaces list --quiet || true; ls /var/lib/containerd/io.containerd.runtime.v2.task || true; } 2>/dev/null |
  sed '/^k8s\.io$/d'

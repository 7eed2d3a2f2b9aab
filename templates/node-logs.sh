#!/bin/sh
# node-logs MINUTES ENGINE
# Prints a node's logs, and changes nothing. With MINUTES, only what is that recent. Each log starts with
# "log TITLE", and each of its lines with a bar.
minutes=$1 engine=$2
lines=1000

show() {
  grep -av '^-- ' | cut -b 1-8000 | awk -v title="$1" 'NR == 1 { print "log " title } { print "|" $0 }'
}

show_files() {
  for file; do
    [ ! -r "$file" ] || tail -n "$lines" "$file" | show "$file"
  done
}

{{denials}}

if command -v journalctl >/dev/null; then
  for unit in k3s k3s-agent rke2-server rke2-agent kubelet containerd crio docker; do
    journalctl --unit "$unit" -b --lines "$lines" --no-pager --quiet ${minutes:+"--since=-${minutes}min"} |
      show "journal of $unit"
  done
fi

recent_denials $((${minutes:-60} * 60)) | show denials

# The logs below cannot be filtered by time.
[ -z "$minutes" ] || exit 0
show_files /var/log/k3s.log /var/log/k3s-agent.log /var/lib/rancher/rke2/agent/logs/kubelet.log \
  /var/lib/rancher/k3s/agent/containerd/containerd.log /var/lib/rancher/rke2/agent/containerd/containerd.log

# While the API server is down, kubectl cannot fetch the logs that explain why.
lines=200
for pod in etcd kube-apiserver; do
  # shellcheck disable=SC2012 # The kubelet chooses these names.
  show_files "$(ls -t /var/log/pods/kube-system_"$pod"-*/"$pod"/*.log 2>/dev/null | head -n 1)"
done
if [ "$engine" = docker ]; then
  for container in etcd kube-apiserver kubelet kube-proxy; do
    docker inspect --type container "$container" >/dev/null 2>&1 || continue
    docker logs --tail "$lines" "$container" 2>&1 | show "log of the container $container"
  done
fi

#!/bin/sh
# Runs `kubeadm init` or `kubeadm join`, and recovers from an interrupted run. Run as root.
# Arguments: init or join, and the config.
set -eu

{{prelude}}

{{noProxy}}

verb=$1 config=$2
home=/etc/kubernetes
own_certificates=$state/own-pki

# A kubeadm from an earlier, lost connection may still be running.
mkdir -p "$state"
exec 9>"$state/kubeadm.lock"
flock 9

# Tests whether the API server has accepted this kubelet. `init` writes kubelet.conf at once, but points it at the
# kubelet's own certificate only later.
is_member() {
  [ -s $home/kubelet.conf ] && { [ "$verb" = join ] || grep -q kubelet-client-current $home/kubelet.conf; }
}

has_state() {
  [ -e $home/kubelet.conf ] || [ -e '{{etcdData}}/member' ] || ls $home/manifests/kube-apiserver.yaml >/dev/null 2>&1
}

do_the_rest() {
  if [ "$verb" = join ]; then
    kubeadm join --config "$config" --skip-phases preflight,control-plane-prepare,kubelet-start
    # The skipped phases end by adding this annotation. Some releases cannot upgrade a node without it.
    kubectl --kubeconfig $home/kubelet.conf annotate --overwrite node '{{node}}' 'kubeadm.alpha.kubernetes.io/cri-socket={{socket}}'
  else
    for addon in coredns kube-proxy; do
      grep -Eq "^[^#]*addon(/$addon|\$)" "$config" || kubeadm init phase addon $addon --config "$config"
    done
  fi
}

if [ ! -e "$unfinished" ]; then
  [ ! -s $home/kubelet.conf ] || exit 0
  ! has_state || fail "This node holds a cluster's data but no $home/kubelet.conf. It is not reset: restore that file, or run kubeadm reset yourself."
  # A reset would delete a certificate authority that the user has put there, so it is copied first.
  rm -rf "$own_certificates"
  [ -z "$(ls -A $home/pki 2>/dev/null)" ] || cp -a $home/pki "$own_certificates"
  begin
elif is_member; then
  do_the_rest
  finish
  exit 0
else
  kubeadm reset --force --cri-socket '{{socket}}'
  [ ! -d "$own_certificates" ] || { mkdir -p $home/pki && cp -R --preserve=mode "$own_certificates/." $home/pki; }
fi

if [ "$verb" = init ]; then
  # These static pods provide the API's address, which init needs. They are copied now, because a reset removes them.
  for pod in {{firstPods}}/*.yaml; do
    [ ! -e "$pod" ] || install -D -m 600 "$pod" "$home/manifests/${pod##*/}"
  done
  kubeadm init --config "$config" --skip-token-print
else
  kubeadm join --config "$config"
fi
finish
rm -rf "$own_certificates"

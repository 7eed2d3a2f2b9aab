# shellcheck shell=sh
# The program `k3s` or `rke2`, whose file sets PRODUCT and TAG and then sources this.
# Follows the commands of k3s's cmd/k3s/main.go and RKE2's main.go. RKE2 has no kubectl, ctr or crictl among them.
. /lab/stand-ins/lib/common.sh
case $PRODUCT:${0##*/} in k3s:kubectl | k3s:crictl | k3s:ctr) set -- "${0##*/}" "$@" ;; esac

case $PRODUCT:${1:-} in
  *:--version | *:-v) printf '%s version %s (0123abcd)\ngo version go1.24.6\n' "$PRODUCT" "$TAG" ;;
  k3s:kubectl)
    shift
    [ -n "${KUBECONFIG:-}" ] || [ ! -e /etc/rancher/k3s/k3s.yaml ] || export KUBECONFIG=/etc/rancher/k3s/k3s.yaml
    exec /lab/programs/kubernetes-1.34.3/bin/kubectl --cache-dir /tmp/kubectl-cache "$@"
    ;;
  *:server | *:agent | *:etcd-snapshot)
    need_root "level=fatal msg=\"$1 must be run as root\""
    hold "$1"
    exec /lab/node /lab/stand-ins/rancher/main.mjs "$PRODUCT" "$TAG" "$@"
    ;;
  *) unknown ;;
esac

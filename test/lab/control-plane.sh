#!/bin/sh
# control-plane.sh WORK BIN MINOR [API SERVER FLAG...]
# Runs etcd, an API server and a controller manager until stdin closes. It must be the first process of its own
# network and PID namespaces: then nothing outside can reach it, and nothing outlives it. With LAB_SCHEDULER=yes it
# also runs a scheduler, and LAB_DATA names another folder than WORK for etcd's data and the service accounts' key.
set -eu
work=$1 bin=$2 minor=$3 data=${LAB_DATA:-$1}
shift 3
ip link set lo up
# These servers are short-lived, and would spend much of their start collecting garbage.
export GOGC=300

no_plain_port=
[ "$minor" -ge 24 ] || no_plain_port=yes

# Even a lone etcd waits for an election, by default for up to a second.
"$bin/etcd" --data-dir "$data/etcd" --unsafe-no-fsync --heartbeat-interval=20 --election-timeout=100 \
  >"$work/etcd.log" 2>&1 &
"$bin/kube-apiserver" --etcd-servers=http://127.0.0.1:2379 --cert-dir="$work/certs" \
  --bind-address=127.0.0.1 --advertise-address=192.0.2.1 --endpoint-reconciler-type=none \
  --service-account-key-file="$data/key" --service-account-signing-key-file="$data/key" \
  --service-account-issuer=https://kubernetes.default.svc --api-audiences=api \
  --token-auth-file="$work/tokens.csv" --authorization-mode=Node,RBAC --allow-privileged \
  --service-cluster-ip-range=10.96.0.0/12 ${no_plain_port:+--insecure-port=0} "$@" >"$work/apiserver.log" 2>&1 &
server=$!

await() {
  until "$bin/kubectl" --kubeconfig "$work/kubeconfig" get --raw "$1" >/dev/null 2>&1; do
    kill -0 "$server" || { tail -n 5 "$work/apiserver.log" >&2 && exit 1; }
    sleep 0.3
  done
}

await /readyz
# No kubelet reports in, and the tests decide when a node is ready. At the default of 20 requests a second, the
# controllers take five seconds to get their accounts.
"$bin/kube-controller-manager" --kubeconfig="$work/kubeconfig" --leader-elect=false --secure-port=0 \
  ${no_plain_port:+--port=0} --controllers='*,-nodelifecycle' --use-service-account-credentials \
  --kube-api-qps=500 --kube-api-burst=500 \
  --service-account-private-key-file="$data/key" --flex-volume-plugin-dir="$work/flex" >"$work/manager.log" 2>&1 &
if [ -n "${LAB_SCHEDULER:-}" ]; then
  # The scheduler lost its plain port one release before the others.
  [ "$minor" -lt 23 ] || no_plain_port=
  "$bin/kube-scheduler" --kubeconfig="$work/kubeconfig" --leader-elect=false --secure-port=0 \
    ${no_plain_port:+--port=0} >"$work/scheduler.log" 2>&1 &
fi
await /api/v1/namespaces/default/serviceaccounts/default
echo ready
cat >/dev/null

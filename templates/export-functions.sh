# An export gets the functions of this file that it calls. An empty line separates two functions.
# shellcheck shell=sh disable=SC2034,SC2154

fail() { printf 'kubeusher: %s\n' "$*" >&2 && exit 1; }

has() { command -v "$1" >/dev/null; }

# Arguments: the name of the step's record, a digest of what the step does, and its title.
begin_step() {
  record=$home/steps/$1 digest=$2 title=$3 hint='' tries=0 is_private=''
  printf 'kubeusher: %s\n' "$title"
  : >"$home/output"
}

is_recorded() { [ "$(cat "$record" 2>/dev/null)" = "$digest" ]; }

end_step() {
  echo "$digest" >"$record"
  rm -f "$record.boot"
}

quietly() { "$@" >"$home/output" 2>&1; }

# Arguments: a word, and the command that must print it.
prints() {
  word=$1
  shift
  quietly "$@" && tr -s '[:space:]' '\n' <"$home/output" | grep -qxF -- "$word"
}

prints_nothing() { printed=$("$@" 2>"$home/output") && [ -z "$printed" ]; }

give_up() {
  [ -z "${is_private:-}" ] || fail "$1 The details may quote a secret, so they are only in $home/output."
  tail -n 20 "$home/output" >&2
  fail "$1"
}

# A new machine's clock may jump, so time is measured from the boot.
read_uptime() { cut -d . -f 1 /proc/uptime; }

wait_up_to() { limit=$1 deadline=$(($(read_uptime) + $1)); }

pause() {
  [ "$(read_uptime)" -lt "$deadline" ] || give_up "Gave up waiting after $limit s."
  sleep 3
}

# etcd takes one new member at a time. The random delay keeps servers from meeting again.
prepare_next_try() {
  tries=$((tries + 1))
  [ $tries -lt 10 ] || fail 'The node has not joined after 10 tries.'
  delay=$((10 + $(od -An -N1 -tu1 /dev/urandom) % 30))
  echo "kubeusher: The node has not joined yet. Trying again in $delay s."
  sleep $delay
}

# Returns only if this step has had its reboot.
reboot_once() {
  boot=$(cat /proc/sys/kernel/random/boot_id)
  [ "$(cat "$record.boot" 2>/dev/null || echo "$boot")" = "$boot" ] || return 0
  echo "$boot" >"$record.boot"
  echo 'kubeusher: Rebooting. The set-up then continues by itself.'
  sync
  reboot
  exit {{rebootCode}}
}

is_firewalld_on() { quietly systemctl is-active firewalld; }

# ufw's unit is active even while ufw is disabled.
is_ufw_on() { has ufw && grep -qsiE '^ENABLED=.?yes' /etc/ufw/ufw.conf; }

# Once the machine forwards IPv6, the kernel drops such a route, unless accept_ra is 2. With 0, the kernel did not add it.
keep_advertised_routes() {
  for device in $(ip -6 route show default | sed -n 's/.* dev \([^ ]*\) .*proto ra.*/\1/p'); do
    setting=net/ipv6/conf/$device/accept_ra
    [ "$(cat "/proc/sys/$setting")" = 1 ] || continue
    echo "$setting = 2" >>/etc/sysctl.d/99-zz-kubeusher-accept-ra.conf
    echo 2 >"/proc/sys/$setting"
  done
}

# Replaces the text $2 by $3 in the file $1. It uses only the shell, so that no secret is in a process's arguments.
fill() {
  [ -e "$1" ] || return 0
  rest=$(cat "$1" && echo .) filled=''
  while case $rest in *"$2"*) ;; *) false ;; esac do
    filled=$filled${rest%%"$2"*}$3 rest=${rest#*"$2"}
  done
  cp -p "$1" "$1.part"
  printf %s "$filled${rest%.}" >"$1.part"
  mv "$1.part" "$1"
}

# Arguments: a file, a placeholder in it, and the command that prints its value.
fill_from_command() {
  target=$1 placeholder=$2
  shift 2
  grep -qF -- "$placeholder" "$target" || return 0
  value=$("$@")
  [ -n "$value" ] || fail "This machine has no value for $placeholder in $target. Check that it has the node's address."
  fill "$target" "$placeholder" "$value"
}

# Sets `secret` to what the command line $1 prints for the name $2. A new machine's rights may take a moment to work.
fetch_secret() {
  wait_up_to "${3:-$step_limit}"
  until secret=$(sh -c "$1" kubeusher "$2" 2>"$home/output") && [ -n "$secret" ]; do pause; done
}

as_text() { cat; }

as_base64() { tr -d '\r' | base64 | tr -d '\n'; }

as_url() { tr -d '\r' | od -An -v -tx1 | tr -d '\n' | sed 's/ /%/g; s/%3a/:/'; }

# For the inside of a YAML string in double quotes.
as_yaml() { sed 's/[\\"]/\\&/g; s/\r$//; s/\t/\\t/g; $!s/$/\\n/' | tr -d '\n'; }

# Arguments: a file, a placeholder in it, the secret's name, and the function that encodes it.
fill_secret() {
  grep -qF -- "$2" "$1" || return 0
  fetch_secret "$secret_command" "$3"
  fill "$1" "$2" "$(printf %s "$secret" | "$4")"
}

# Arguments: a file, and the name by which the command knows its content.
write_secret() {
  fetch_secret "$secret_command" "$2"
  printf '%s\n' "$secret" >"$1"
}

# Writes standard input to the file $1, which only root can read.
write_private() { install -D -m 600 /dev/null "$1" && cat >"$1"; }

has_checksum() { [ "$(sha256sum "$1" 2>/dev/null | cut -d ' ' -f 1)" = "$2" ]; }

# Arguments: a file that the machine's image must have, its checksum, and where and with which mode to install it.
install_artifact() {
  has_checksum "$1" "$2" || fail "$1 is missing, or is not the file that was exported. Put the artifacts there."
  install -D -m "$4" "$1" "$3"
}

download() {
  if has curl; then curl -fsSL --retry 3 -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
}

# Arguments: the URL or path of helm's archive, its checksum, and the program's path in it.
install_helm() {
  case $1 in /*) cp "$1" "$home/helm.tgz" ;; *) download "$1" "$home/helm.tgz" ;; esac
  has_checksum "$home/helm.tgz" "$2" || fail "$1 has the wrong checksum."
  tar -xzOf "$home/helm.tgz" "$3" | write_private "$home/bin/helm"
  chmod 700 "$home/bin/helm"
  rm "$home/helm.tgz"
}

# This only waits. The node itself checks whom it joins, and tries again if there is nothing to ask with.
answers() {
  if has curl; then
    quietly curl -ksS --noproxy '*' --max-time 10 -o /dev/null "$1"
  elif has wget; then
    quietly env https_proxy= wget --no-check-certificate -q -T 10 -O /dev/null "$1"
  fi
}

# Runs a command again while the API server says that something it needs is not there yet.
submit() {
  wait_up_to "$step_limit"
  until quietly "$@"; do
    if ! grep -qE {{notUpYet}} "$home/output"; then
      tries=$((tries + 1))
      { [ $tries -lt {{notThereYetTries}} ] && grep -qE {{notThereYet}} "$home/output"; } || give_up 'The API server refused it.'
    fi
    pause
  done
  cat "$home/output"
}

# Arguments: how many objects there must be, a pattern for the status of their Ready condition, and kubectl get.
has_objects() {
  wanted=$1 pattern=$2
  shift 2
  quietly "$@" --no-headers --output 'custom-columns=N:.metadata.name,R:.status.conditions[?(@.type=="Ready")].status' &&
    [ "$(grep -cE "^[^ ]+ +($pattern)\$" "$home/output")" -ge "$wanted" ]
}

# Runs kubectl get, and adds a line for each object to the list that are_workloads_ready reads.
list_workloads() {
  "$@" --no-headers --output 'custom-columns=K:.kind,N:.metadata.name,G:.metadata.generation,O:.status.observedGeneration,W:.spec.replicas,W:.status.desiredNumberScheduled,R:.status.readyReplicas,R:.status.numberReady,P:.status.phase,R:.status.conditions[?(@.type=="Ready")].status' >>"$home/workloads" 2>"$home/output"
}

# Each argument is a part of the name of a workload that must exist and have a pod.
are_workloads_ready() {
  awk -v expected="$*" '
    function report(text) { print text; isWaiting = 1 }
    BEGIN { split(expected, parts) }
    $1 == "Pod" && $9 != "Succeeded" && $10 != "True" { report($2 " is not ready") }
    $1 ~ /^(Deployment|DaemonSet|StatefulSet)$/ {
      wanted = $5 + $6
      if ($7 + $8 < wanted || $4 + 0 < $3 + 0) report($2 " has " ($7 + $8) " of " wanted " pods ready")
      for (i in parts) if (index($2, parts[i])) { if ($1 == "DaemonSet") daemons[i] += wanted; else others[i] += wanted }
    }
    END {
      for (i in parts) if (!(i in daemons ? daemons[i] : others[i])) report(parts[i] " has no pod yet")
      exit isWaiting
    }' "$home/workloads" >"$home/output"
}

# Arguments: the purpose, and the cluster's token.
derive() { printf '%s:%s' "$1" "$2" | sha256sum | cut -d ' ' -f 1; }

list_secret_lines() { printf '%s\n' "$secret" | sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d'; }

# Sets `server_token` and `worker_token` for k3s or RKE2. $1 says whether the workers' token may be derived.
split_tokens() {
  worker_token=$(list_secret_lines | grep -E {{workerToken}} | head -n 1)
  server_token=$(list_secret_lines | grep -vE {{workerToken}} | head -n 1)
  password=${server_token#K10*::server:}
  [ -n "$worker_token" ] || ! $1 || worker_token=worker-$(derive worker "$password")
}

read_flag() { list_secret_lines | sed -n "s/.*--$1[ =]\([^ ]*\).*/\1/p" | head -n 1; }

# Sets `join_token`, `ca_hash` and `certificate_key` for kubeadm. $1 says whether they may be derived.
# shellcheck disable=SC2034
split_join_token() {
  join_token=$(read_flag token) ca_hash=$(read_flag discovery-token-ca-cert-hash)
  certificate_key=$(read_flag certificate-key)
  if [ -z "$join_token" ] && $1; then
    password=$(list_secret_lines | head -n 1)
    join_token=$(derive worker "$password" | sed -E 's/(.{6})(.{16}).*/\1.\2/')
    certificate_key=$(derive certificates "$password")
  fi
}

# `kubeadm token create` would have the token among its arguments. Arguments: kubectl.
publish_join_token() {
  quietly "$@" apply -f - <<SECRET || fail 'The API server did not take the join token.'
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-${join_token%.*}, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  description: Joins the nodes that kubeusher export sets up.
  token-id: "${join_token%.*}"
  token-secret: "${join_token#*.}"
  usage-bootstrap-authentication: "true"
  usage-bootstrap-signing: "true"
  auth-extra-groups: system:bootstrappers:kubeadm:default-node-token
SECRET
}

# Arguments: kubeadm's config, and kubectl.
publish_certificates() {
  write_private "$home/upload.yaml" <"$1"
  shift
  fill "$home/upload.yaml" 'kind: InitConfiguration' "kind: InitConfiguration
certificateKey: \"$certificate_key\""
  kubeadm init phase upload-certs --upload-certs --skip-certificate-key-print --config "$home/upload.yaml"
  rm "$home/upload.yaml"
  # Its owner is a token that expires in two hours, after which no control plane could join or be replaced.
  "$@" patch secret kubeadm-certs --namespace kube-system --type merge --patch '{"metadata":{"ownerReferences":null}}'
}

find_own_name() {
  own_name=$(uname -n | tr '[:upper:]' '[:lower:]')
  case $own_name in
    '' | localhost | localhost.* | *[!a-z0-9.-]*) fail "The host name $own_name cannot name a node. Give the machine a name of its own." ;;
  esac
}

# The argument is the nodes' network. DHCP may still be at work on a second interface.
find_own_address() {
  wait_up_to "$step_limit"
  until own_address=$(ip -o -4 address show to "$1" | awk '{ sub("/.*", "", $4); print $4; exit }') && [ -n "$own_address" ]; do
    echo "This machine has no address in $1." >"$home/output"
    pause
  done
}

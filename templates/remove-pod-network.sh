#!/bin/sh
# Removes the devices, firewall rules and files of this cluster's pod network, and no others. Run as root.
set -eu

{{traces}}

devices='{{devices}}'
for device in $devices; do
  if was_there "device $device" || ! ip link show "$device" >/dev/null 2>&1; then continue; fi
  # Podman and CRI-O also create a cni0, and flannel also runs without Kubernetes.
  case $device in cni0 | flannel*)
    if ip -4 -o address show dev "$device" | awk '{ print $4 }' | has_foreign_address; then
      echo "$device stays, since its address is outside the pod range."
      continue
    fi
    ;;
  esac
  ip link delete "$device"
done

# RKE's Calico uses the kernel's own tunl0, which cannot be deleted. Protocol 12 is its routing daemon, BIRD.
# Querying that device by name would make the kernel load its module and create it.
if ip -o link show | grep -q '^[0-9]*: tunl0[:@]'; then
  ip route flush root {{podCidr}} protocol 12
  ip address flush dev tunl0 to {{podCidr}}
fi

# The CNI plugins create a chain for each container of any runtime. The rules name the container's network or address.
without_own_rules() {
  awk -v before="$before" -v networks="$networks" "$in_pod_range"'
    function target(  i) {
      for (i = NF - 1; i > 2; i--) if ($i == "-j" || $i == "-g") return $(i + 1)
      return ""
    }
    function is_of_container(chain) { return chain ~ /^CNI-(DN-|SN-)?[0-9a-f]+$/ }
    function names_own_pod(  i) {
      for (i in network) if (network[i] != "bridge" && index($0, "name: \\\"" network[i] "\\\"")) return 1
      for (i = 3; i <= NF; i++) if ($i ~ /^[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+/ && in_pod_range($i)) return 1
      return 0
    }
    BEGIN {
      split(networks, network, " ")
      while ((getline line <before) > 0) if (sub(/^chain /, "", line)) earlier[line] = 1
    }
    { lines[NR] = $0; chains[NR] = /^:/ ? substr($1, 2) : $1 == "-A" ? $2 : ""; targets[NR] = $1 == "-A" ? target() : "" }
    /^:/ { declared[chains[NR]] = 1 }
    $1 == "-A" && names_own_pod() {
      if (is_of_container($2)) own[$2] = 1
      if (is_of_container(targets[NR])) own[targets[NR]] = 1
    }
    END {
      for (chain in declared) if (chain ~ /^CNI-DN-/ && !(chain in own)) shares_ports = 1
      for (chain in declared) if (chain ~ /^({{chains}})/ || (chain ~ /^CNI-HOSTPORT-/ && !shares_ports)) own[chain] = 1
      for (chain in earlier) if (chain ~ /^({{chains}}|CNI-)/) { delete own[chain]; foreign[chain] = 1 }
      for (i = 1; i <= NR; i++) {
        is_marked = lines[i] ~ /--comment "?({{comments}})/ && !(chains[i] in foreign) && !(targets[i] in foreign)
        if (!(chains[i] in own) && !(targets[i] in own) && !is_marked) print lines[i]
      }
    }'
}

for tool in iptables ip6tables; do
  rules=$("$tool-save" 2>/dev/null) || continue
  rest=$(printf '%s\n' "$rules" | without_own_rules)
  [ "$rest" = "$rules" ] || printf '%s\n' "$rest" | "$tool-restore"
done
for family in ip ip6; do nft delete table "$family" kube-proxy 2>/dev/null || true; done

remove_network_files ''

PATH=$PATH:/usr/sbin:/sbin
state='{{state}}'
before=$state/before-cluster
networks='{{networks}}'

# A node that release 0.1.0 set up has no such list. On such a node, only the names and addresses decide.
was_there() { grep -qsxF -- "$1" "$before"; }

in_pod_range='function in_pod_range(address,  part, number) {
  split(address, part, "[./:]")
  number = ((part[1] * 256 + part[2]) * 256 + part[3]) * 256 + part[4]
  return number >= {{first}} && number <= {{last}}
}'

# Tests whether a line of the input is an IPv4 address outside the pod range.
has_foreign_address() {
  awk "$in_pod_range"'
    /^[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+/ && !in_pod_range($0) { found = 1 }
    END { exit !found }'
}

# Removes the pod network's files below the folder $1, which is empty for the real root.
remove_network_files() {
  for path in {{files}}; do was_there "$path" || rm -rf -- "$1$path"; done
  for network in $networks; do
    store=/var/lib/cni/networks/$network
    # nerdctl's network is also named bridge. From a shared store, only the pods' addresses are removed.
    for lease in "$1$store"/*.*.*.*; do
      if [ ! -f "$lease" ] || was_there "${lease#"$1"}" || echo "${lease##*/}" | has_foreign_address; then continue; fi
      container=$(head -n 1 "$lease" | tr -d '\r/')
      rm -f -- "$1/var/lib/cni/results/$network-$container"-* "$lease"
    done
    # shellcheck disable=SC2012
    if was_there "$store" || ls "$1$store" 2>/dev/null | has_foreign_address; then continue; fi
    rm -rf -- "$1$store" "$1/var/lib/cni/results/$network"-*
  done
}

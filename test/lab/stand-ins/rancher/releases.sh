# shellcheck shell=sh
# What k3s and RKE2 have published. It needs no lab host, and writes only where it is told to.
# Follows the tags of rancher/rke2 with their .github/workflows/release.yml, scripts/package-images and
# bundle/lib/systemd/system, the release notes in rancher/rke2-docs and rancher/k3s-product-docs, and both channels.yaml.

# The last release of each minor that anyone can download. Later ones are for paying customers, or do not exist.
LAST_PUBLIC='v1.19.16+k3s1 v1.20.15+k3s1 v1.21.14+k3s1 v1.22.17+k3s1 v1.23.17+k3s1 v1.24.17+k3s1 v1.25.16+k3s4
  v1.26.15+k3s1 v1.27.16+k3s1 v1.28.15+k3s1 v1.29.15+k3s1 v1.30.14+k3s2 v1.31.14+k3s1 v1.32.13+k3s1 v1.33.13+k3s2
  v1.34.9+k3s1 v1.35.7+k3s1 v1.36.3+k3s1
  v1.18.20+rke2r1 v1.19.16+rke2r1 v1.20.15+rke2r2 v1.21.14+rke2r1 v1.22.17+rke2r1 v1.23.17+rke2r1 v1.24.17+rke2r1
  v1.25.16+rke2r2 v1.26.15+rke2r1 v1.27.16+rke2r2 v1.28.15+rke2r1 v1.29.15+rke2r1 v1.30.14+rke2r2 v1.31.14+rke2r1
  v1.32.13+rke2r1 v1.33.13+rke2r2 v1.34.10+rke2r1 v1.35.7+rke2r1 v1.36.3+rke2r1'
: "${RANCHER:=/lab/stand-ins/rancher}"

# Sets `minor`.
read_minor() {
  minor=${1#v1.} minor=${minor%%.*}
}

# find_last PRODUCT MINOR: prints the tag.
find_last() {
  for last in $LAST_PUBLIC; do
    case $last in "v1.$2."*"+$1"*) echo "$last" && return ;; esac
  done
  return 1
}

# is_public PRODUCT TAG. Every earlier patch counts as public, and behaves as the last one does.
is_public() {
  echo "$2" | grep -Eqx "v1\.[0-9]+\.[0-9]+\+$1r?[1-9]" || return 1
  read_minor "$2"
  last=$(find_last "$1" "$minor") && printf '%s\n' "$2" "$last" | sort -CV
}

# resolve_channel PRODUCT CHANNEL: prints the tag.
resolve_channel() {
  case $1:$2 in
    rke2:stable) find_last rke2 35 ;;
    *:stable | *:latest) find_last "$1" 36 ;;
    *:v1.*) find_last "$1" "${2#v1.}" ;;
    *) return 1 ;;
  esac
}

# list_assets PRODUCT TAG ARCH: the files of a release, apart from its checksums.
list_assets() {
  read_minor "$2"
  if [ "$1" = k3s ]; then
    case $3 in amd64) echo k3s ;; arm64) echo k3s-arm64 ;; arm) echo k3s-armhf ;; *) return ;; esac
    echo "k3s-airgap-images-$3.tar"
    [ "$minor" -lt 20 ] || printf '%s\n' "k3s-airgap-images-$3.tar.gz" "k3s-airgap-images-$3.tar.zst"
    return
  fi
  [ "$3" = amd64 ] || { [ "$3" = arm64 ] && [ "$minor" -ge 27 ]; } || return 0
  echo "rke2.linux-$3.tar.gz"
  groups=''
  [ "$minor" -lt 20 ] || groups='-core -canal -cilium -calico -multus'
  [ "$minor" -lt 26 ] || groups="$groups -flannel"
  if [ "$minor" -ge 36 ]; then groups="$groups -ingress-nginx"; elif [ "$minor" -ge 30 ]; then groups="$groups -traefik"; fi
  for group in '' $groups; do
    echo "rke2-images$group.linux-$3.tar.gz"
    [ "$minor" -lt 19 ] || echo "rke2-images$group.linux-$3.tar.zst"
  done
}

# print_program PRODUCT TAG
print_program() {
  printf '#!/bin/sh\nPRODUCT=%s TAG=%s\n. /lab/stand-ins/rancher/program.sh\n' "$1" "$2"
}

# print_script NAME SETTINGS: a killall or uninstall script. Like the real ones, it finds programs on its caller's PATH.
print_script() {
  # shellcheck disable=SC2016
  printf '#!/bin/sh\npath=$PATH\n. /lab/stand-ins/lib/common.sh\nPATH=$path\n%s\n' "$2"
  cat "$RANCHER/$1"
}

# print_rke2_unit ROLE MINOR
print_rke2_unit() {
  if [ "$1" = server ]; then other=agent; else other=server; fi
  echo '[Service]'
  [ "$2" -lt 21 ] || echo Type=notify
  printf 'EnvironmentFile=-%s\n' "/etc/default/rke2-$1" "/etc/sysconfig/rke2-$1" "/usr/local/lib/systemd/system/rke2-$1.env"
  if [ "$2" -ge 32 ]; then
    echo "ExecCondition=/bin/sh -c '! systemctl is-active --quiet rke2-$other'"
  elif [ "$2" -ge 21 ]; then
    echo "ExecStartPre=/bin/sh -xc '! systemctl is-enabled --quiet nm-cloud-setup.service'"
  fi
  printf '%s\n' Restart=always "ExecStart=/usr/local/bin/rke2 $1" '[Install]' WantedBy=multi-user.target
}

# write_rke2_bundle DIR TAG: what the tarball holds.
write_rke2_bundle() {
  read_minor "$2"
  mkdir -p "$1/bin" "$1/lib/systemd/system" "$1/share/rke2"
  print_program rke2 "$2" >"$1/bin/rke2"
  for script in rke2-killall.sh rke2-uninstall.sh; do print_script "$script" "MINOR=$minor" >"$1/bin/$script"; done
  chmod 755 "$1"/bin/*
  for role in server agent; do
    print_rke2_unit "$role" "$minor" >"$1/lib/systemd/system/rke2-$role.service"
    echo HOME=/root >"$1/lib/systemd/system/rke2-$role.env"
  done
  printf '%s\n' kernel.panic=10 kernel.panic_on_oops=1 vm.overcommit_memory=1 vm.panic_on_oom=0 \
    >"$1/share/rke2/rke2-cis-sysctl.conf"
}

# The same bytes on every host, so that checksums from one fit files from another.
pack() {
  dir=$1 && shift
  tar -C "$dir" -c --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "$@"
}

# print_asset PRODUCT TAG NAME. An archive of images holds one line for each group of images in it.
print_asset() (
  case $3 in k3s | k3s-arm*) print_program k3s "$2" && exit ;; esac
  work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
  case $3 in
    rke2.*) write_rke2_bundle "$work" "$2" && pack "$work" bin lib share | gzip -n && exit ;;
    rke2-images-*) groups=${3#rke2-images-} groups=${groups%%.*} ;;
    rke2-images.*) groups='core canal' ;;
    *) groups=core ;;
  esac
  for group in $groups; do echo "images $2 $group"; done >"$work/manifest.json"
  case $3 in
    *.gz) pack "$work" manifest.json | gzip -n ;;
    # A zstd frame with one uncompressed block, of the 10240 bytes that tar writes.
    *.zst) printf '\050\265\057\375\000\040\001\100\001' && pack "$work" manifest.json ;;
    *) pack "$work" manifest.json ;;
  esac
)

# write_release DIR PRODUCT TAG ARCH: the release's files, with their checksums. Fails where there is no such release.
write_release() {
  is_public "$2" "$3" && assets=$(list_assets "$2" "$3" "$4") && [ -n "$assets" ] || return 1
  mkdir -p "$1"
  for asset in $assets; do print_asset "$2" "$3" "$asset" >"$1/$asset"; done
  # shellcheck disable=SC2086
  (cd "$1" && sha256sum $assets >"sha256sum-$4.txt")
}

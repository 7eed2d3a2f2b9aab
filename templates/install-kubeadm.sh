#!/bin/sh
# Installs containerd, if the host has none, and the Kubernetes binaries from pkgs.k8s.io. Run as root.
# Arguments: the release, such as v1.34.3 or v1.34, and the names of the binaries.
# With `check` instead of the binaries, it only checks that the host's containerd and apt allow the install.{{shellcheck}}
set -eu

{{prelude}}

{{packages}}

{{folders}}

{{programs}}

{{containerd}}

version=${1#v}
shift
is_check=false
[ "$1" != check ] || is_check=true
minor=$(echo "$version" | cut -d. -f2)
stable=https://pkgs.k8s.io/core:/stable:
base=$stable/v1.$minor
# One key signs every minor version. Its expiry gets extended, but an unmaintained minor still serves the old copy.
rpm_key=$stable/v1.{{newestMinor}}/rpm/repodata/repomd.xml.key
#for apt-get
apt_keys=$(for one in {{keyMinors}}; do echo "$stable/v1.$one/deb/Release.key"; done)
#end
# shellcheck source=/dev/null
. /etc/os-release

download() {
  has curl || { claim curl && install_packages curl ca-certificates; }
  curl --fail --silent --show-error --location --retry 3 --output "$1" "$2"
}

# Tests whether apt verifies the repository with the key in $trial. With old package lists, apt would only warn.
is_verified() {
  rm -rf "$trial/lists"
  mkdir -p "$trial/lists/partial"
  echo "deb [signed-by=$trial/key.asc] $source" >"$trial/sources.list"
  apt-get update -o "Dir::Etc::SourceList=$trial/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o "Dir::State::Lists=$trial/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= >"$trial/log" 2>&1
}

# Puts into $trial the first key that apt accepts: the host's, which may have been renewed, or one from these URLs.
find_apt_key() {
  if [ -s "$key" ] && cp "$key" "$trial/key.asc" && is_verified; then return; fi
  for url; do
    if download "$trial/key.asc" "$url" && is_verified; then return; fi
  done
  [ ! -e "$trial/log" ] || cat "$trial/log" >&2
  rm -rf "$trial"
  fail "apt cannot verify ${source%% *} with any key that could be had, so that repository is not added."
}

# Arguments: a name, a URL, the suite, and the URLs of the key. With `check`, it stops once it has found a key.
add_apt_repository() {
  list=/etc/apt/sources.list.d/kubeusher-$1.list key=/etc/apt/keyrings/kubeusher-$1.asc source="$2 $3"
  trial=/var/lib/apt/kubeusher-$1
  will_undo "rm -rf $list $key $trial"
  # apt refuses a repository that is listed twice with different keys.
  if grep -rhs --include='*.list' --include='*.sources' --exclude='kubeusher-*' '^[^#]' /etc/apt | grep -qF "$2"; then
    $is_check || rm -f "$list"
    return
  fi
  shift 3
  mkdir -p "$trial"
  find_apt_key "$@"
  if ! $is_check; then
    install -D -m 644 "$trial/key.asc" "$key"
    echo "deb [signed-by=$key] $source" >"$list"
  fi
  rm -rf "$trial"
}

# dnf does not download a key that rpm already has, even if that copy has expired. Arguments: the packages.
install_with_current_key() {
  log=$state/dnf.log failed=$state/dnf.failed
  # A pipeline exits with the status of its last command, so a marker file tells whether dnf failed.
  touch "$failed"
  { install_packages "$@" 2>&1 && rm "$failed"; } | tee "$log"
  if [ ! -e "$failed" ]; then
    rm "$log"
    return
  fi
  rm "$failed"
  expired=$(rpm --query gpg-pubkey --queryformat '%{NAME}-%{VERSION}-%{RELEASE} %{SUMMARY}\n' | awk '/isv:kubernetes/ { print $1 }')
  [ -n "$expired" ] && grep -Eq 'is not alive|Signature verification failed' "$log" || exit 1
  download "$state/kubernetes.asc" "$rpm_key"
  # shellcheck disable=SC2086
  rpm --erase $expired
  rpm --import "$state/kubernetes.asc"
  install_packages "$@"
}

# Installs nothing if the only available package would replace the host's runc, which Podman and Buildah may need.
install_containerd_package() {
  docker=https://download.docker.com/linux package=containerd major=${VERSION_ID:-}
  major=${major%%.*}
  case $manager:$ID:$major in
    apt-get:debian:* | apt-get:ubuntu:*)
      # These releases are tested only with containerd 2, which the systems' own repositories may lack.
      if [ "$minor" -ge 36 ] && ! is_installed runc; then
        package=containerd.io
        add_apt_repository docker "$docker/$ID" "$VERSION_CODENAME stable" "$docker/$ID/gpg"
      fi
      ;;
    dnf:*:[89] | dnf:*:10 | yum:*:7)
      # Enterprise Linux has no containerd of its own.
      ! is_installed runc || return 0
      package=containerd.io
      # Docker's builds for CentOS 8 ended with containerd 1.6.
      if [ "$major" -eq 8 ]; then docker=$docker/rhel; else docker=$docker/centos; fi
      add_rpm_repository docker "$docker/$major/\$basearch/stable" "$docker/gpg" includepkgs=containerd.io
      ;;
  esac
  claim runc "$package"
  will_undo 'systemctl disable --now containerd 2>/dev/null || true'
  install_packages "$package"
}

install_containerd_archive() {
  case $(uname -m) in
    x86_64) arch=amd64 sum='{{amd64}}' ;;
    aarch64) arch=arm64 sum='{{arm64}}' ;;
    *) fail "This host has no package of {{wanted}} that can be installed, and no archive is known for $(uname -m). Install it yourself." ;;
  esac
  archive=$state/containerd.tar.gz
  download "$archive" "https://github.com/containerd/containerd/releases/download/v{{version}}/containerd-static-{{version}}-linux-$arch.tar.gz"
  echo "$sum  $archive" | sha256sum -c -
  has tar || { claim tar && install_packages tar; }
  unpack "$archive"
  will_undo 'systemctl daemon-reload'
  put_containerd
  rm -rf "$archive" "$work"
}

case $manager in
  apt-get | dnf | yum | zypper) ;;
  *) fail 'pkgs.k8s.io has no packages for this system. Supply the programs through artifacts in the spec.' ;;
esac

check_containerd
if $is_check; then
#for apt-get
  # shellcheck disable=SC2086
  [ "$manager" != apt-get ] || add_apt_repository kubernetes "$base/deb/" / $apt_keys
#end
  exit 0
fi

begin
claim_folders
#for dnf | yum | zypper | transactional-update | rpm-ostree | none
if [ -e /sys/fs/selinux/enforce ] && [ "$manager" != apt-get ] && ! is_installed container-selinux; then
  claim container-selinux
  install_packages container-selinux
fi
#end
# An installed containerd is kept, because replacing it would remove Docker.
has containerd || install_containerd_package

claim kubernetes-cni cri-tools kubectl kubelet kubeadm
wanted=
for program; do
  case $manager:$version in
    apt-get:*.*.*) wanted="$wanted $program=$version-*" ;;
    apt-get:*) wanted="$wanted $program=$version.*" ;;
    zypper:*.*.*) wanted="$wanted $program=$version" ;;
    zypper:*) wanted="$wanted $program>=$version" ;;
    *.*.*) wanted="$wanted $program-$version" ;;
    *) wanted="$wanted $program-$version.*" ;;
  esac
done

set -f
# shellcheck disable=SC2086
case $manager in
  apt-get)
    add_apt_repository kubernetes "$base/deb/" / $apt_keys
    for program; do
      apt-mark showhold | grep -qx "$program" || will_undo "apt-mark unhold $program >/dev/null 2>&1 || true"
    done
    install_packages --allow-change-held-packages --allow-downgrades $wanted
    apt-mark hold "$@"
    ;;
  zypper)
    add_rpm_repository kubernetes "$base/rpm/" "$rpm_key" autorefresh=1
    for program; do
      zypper locks | grep -qw "$program" || will_undo "zypper --non-interactive removelock $program"
    done
    zypper --non-interactive removelock "$@"
    install_packages --oldpackage --from kubeusher-kubernetes $wanted
    zypper --non-interactive addlock "$@"
    ;;
  *)
    # The exclusion pins the packages' versions. The cache is expired because it may still be for the previous minor.
    add_rpm_repository kubernetes "$base/rpm/" "$rpm_key" 'exclude=kubelet kubeadm kubectl cri-tools kubernetes-cni'
    "$manager" clean expire-cache
    case $manager in yum) lift=--disableexcludes ;; *) lift=--setopt=disable_excludes ;; esac
    install_with_current_key $lift=kubeusher-kubernetes $wanted
    ;;
esac
set +f

# This comes last, since it stops the containerd that it replaces.
if ! has containerd || is_unusable containerd; then install_containerd_archive; fi
# The archive has no runc, and apt would treat the runc that came with containerd's package as unused.
if grep -qsF " $bin/containerd.part" "$undo" && grep -qs ' runc$' "$undo"; then install_packages runc; fi

systemctl daemon-reload
systemctl is-enabled --quiet kubelet || will_undo 'systemctl disable kubelet 2>/dev/null || true'
systemctl enable kubelet
finish

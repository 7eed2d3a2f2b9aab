#!/bin/sh
# Follows install.sh of rancher/rke2 at 6ce1a8019 (August 2026), which is the same for every release.
# It starts and enables nothing. Development builds and fapolicyd are left out.
set -e
. /lab/stand-ins/rancher/installer.sh
refuse_other_variables INSTALL_RKE2_ AGENT_IMAGES_DIR ARTIFACT_PATH ARTIFACT_URL CHANNEL CHANNEL_URL EXEC METHOD \
  SKIP_FAPOLICY SKIP_RELOAD SKIP_RESTORECON TAR_PREFIX TYPE VERSION
# The real script ignores its arguments, so `sh -s agent` would install a server's package.
[ $# = 0 ] || unknown
[ "$(id -u)" = 0 ] || fatal 'You need to be root to perform this install'

role=${INSTALL_RKE2_TYPE:-${INSTALL_RKE2_EXEC:-server}}
channel=${INSTALL_RKE2_CHANNEL:-stable}
tag=$INSTALL_RKE2_VERSION
artifacts=$INSTALL_RKE2_ARTIFACT_PATH
method=$INSTALL_RKE2_METHOD
# Whether yum can install anything on this host is not asked.
if [ -z "$method$artifacts" ]; then
  if command -v yum >/dev/null; then method=rpm; fi
  if command -v zypper >/dev/null && [ "$ID ${VERSION_ID%%.*} $VARIANT_ID" = 'sles 16 server' ]; then method=rpm; fi
fi
prefix=${INSTALL_RKE2_TAR_PREFIX:-/usr/local}
if [ -z "$INSTALL_RKE2_TAR_PREFIX" ] && { mountpoint -q /usr/local || ! is_writable /usr/local; }; then prefix=/opt/rke2; fi
case ${ARCH:-$(uname -m)} in
  x86_64 | amd64) arch=amd64 ;;
  aarch64 | arm64) arch=arm64 ;;
  *) fatal 'unsupported architecture' ;;
esac
[ -n "$artifacts" ] || command -v curl >/dev/null || fatal 'can not find curl or wget for downloading files'

choose_release() {
  [ -n "$tag" ] || tag=$(find_release "${INSTALL_RKE2_CHANNEL_URL:-https://update.rke2.io/v1-release/channels}/$channel")
}

install_rpm() {
  if is_like_suse; then
    [ ! -f "$prefix/bin/rke2" ] || fatal "Cannot perform $method install on host with existing tarball installation"
    target=microos manager="$in_snapshot zypper --gpg-auto-import-keys"
    case $ID:$VARIANT_ID in sle-micro:* | sl-micro:* | sles:* | *:sle-micro) target=slemicro ;; esac
  elif has_release_file redhat centos oracle system; then
    manager=yum
    case ${VERSION_ID%%.*} in 7 | 8 | 9 | 10) target=centos/${VERSION_ID%%.*} ;; *) target=centos/8 ;; esac
  else
    fatal 'this host has no package manager that the script knows'
  fi
  case $channel in
    v*.*-*) read_minor "${channel%-*}" && channel=${channel#*-} ;;
    v*.*) read_minor "$channel" && channel=stable ;;
    *) choose_release && read_minor "$tag" ;;
  esac
  rm -f "$repositories"/rancher-rke2*.repo
  {
    print_repository "rancher-rke2-common-$channel" "https://rpm.rancher.io/rke2/$channel/common/$target/noarch"
    print_repository "rancher-rke2-1.$minor-$channel" "https://rpm.rancher.io/rke2/$channel/1.$minor/$target/$(uname -m)"
  } >"$repositories/rancher-rke2.repo"
  $manager install -y "rke2-$role$(echo "$tag" | sed 'y/+-/~~/; s/^v/-/')"
}

# verify FILE NAME
verify() {
  [ "$(compute_checksum "$1")" = "$(find_checksum "$work/sums" "$2")" ] || fatal "download sha256 does not match for $2"
}

# No archive at all is copied unless the full one is there and has a checksum.
install_images() {
  images=${INSTALL_RKE2_AGENT_IMAGES_DIR:-/var/lib/rancher/rke2/agent/images}
  full=rke2-images.linux-$arch.tar.zst
  [ -f "$artifacts/$full" ] || full=rke2-images.linux-$arch.tar.gz
  [ -f "$artifacts/$full" ] && [ -n "$(find_checksum "$work/sums" "$full")" ] || return 0
  verify "$artifacts/$full" "$full"
  mkdir -p "$images"
  case $full in *.zst) cp "$artifacts/$full" "$images" ;; *) gzip -dc "$artifacts/$full" >"$images/${full%.gz}" ;; esac
  for part in "$artifacts"/rke2-images-*".linux-$arch"*; do [ ! -f "$part" ] || cp "$part" "$images"; done
}

install_tarball() {
  if rpm -q rke2-common >/dev/null 2>&1; then fatal 'Cannot perform tar install on host with existing RKE2 RPMs'; fi
  tarball=rke2.linux-$arch.tar.gz
  if [ -n "$artifacts" ]; then
    cp "$artifacts/sha256sum-$arch.txt" "$work/sums"
    cp "$artifacts/$tarball" "$work"
    install_images
  else
    choose_release
    from=${INSTALL_RKE2_ARTIFACT_URL:-https://github.com/rancher/rke2/releases/download}/$(echo "$tag" | sed 's/+/%2B/')
    curl -fsSL -o "$work/sums" "$from/sha256sum-$arch.txt"
    curl -fsSL -o "$work/$tarball" "$from/$tarball"
  fi
  verify "$work/$tarball" "$tarball"
  mkdir -p "$prefix"
  tar -xzf "$work/$tarball" -C "$prefix"
  if [ "$prefix" != /usr/local ]; then
    sed -i "s|/usr/local|$prefix|" "$prefix"/lib/systemd/system/rke2-*.service "$prefix/bin/rke2-uninstall.sh"
    mv -f "$prefix"/lib/systemd/system/rke2-*.service /etc/systemd/system/
  fi
  [ -n "$INSTALL_RKE2_SKIP_RELOAD" ] || systemctl daemon-reload
  if [ -z "$INSTALL_RKE2_SKIP_RESTORECON" ] && rpm -q --quiet rke2-selinux 2>/dev/null; then restorecon -R -i "$prefix/bin/rke2"; fi
}

hold install
case $method in
  rpm | yum | dnf) install_rpm ;;
  '' | tar) install_tarball ;;
  # The real script takes any other word for tar.
  *) unknown ;;
esac

#!/bin/sh
# Installs {{package}}, without which SELinux blocks the cluster's own components. Run as root.
# Arguments: package files to install instead of a download.
set -eu

{{prelude}}

{{packages}}

package='{{package}}'
[ -e /sys/fs/selinux/enforce ] || exit 0
[ ! -e '{{module}}' ] || [ -e "$unfinished" ] || exit 0
has rpm || fail "$package is built only for systems that use RPM."

# shellcheck source=/dev/null
. /etc/os-release
major=${VERSION_ID:-0}
major=${major%%.*}
if has zypper; then
  case $ID in opensuse*) build=microos ;; *) build='{{slesBuild}}' ;; esac
elif [ -e /run/ostree-booted ]; then
  build='{{ostreeBuild}}'
elif [ "$major" -le 7 ]; then
  build=centos/7
elif [ "$major" -eq 8 ] || [ "$major" -gt 20 ]; then
  # Fedora and Amazon Linux 2023 use the build for version 8.
  build=centos/8
elif [ "$major" -eq 9 ]; then
  build=centos/9
else
  build='{{newestBuild}}'
fi

begin
claim container-selinux "$package"
if [ $# -eq 0 ]; then
  add_rpm_repository "$package" "{{repository}}/$build/noarch" https://rpm.rancher.io/public.key repo_gpgcheck=0
  install_packages "$package"
else
  case $manager in
    rpm-ostree) rpm-ostree install --idempotent --cache-only "$@" ;;
    transactional-update)
      # transactional-update's snapshot can read /var/cache, but not /var/lib.
      mkdir -p /var/cache/kubeusher
      cp "$@" /var/cache/kubeusher/
      transactional-update --non-interactive --no-selfupdate --continue run rpm --upgrade --replacepkgs /var/cache/kubeusher/*.rpm
      rm -rf /var/cache/kubeusher
      ;;
    *) rpm --upgrade --replacepkgs "$@" ;;
  esac
fi
finish

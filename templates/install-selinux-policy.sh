#!/bin/sh
# Installs {{package}}, without which SELinux blocks the cluster's own components. Run as root.
# Arguments: package files to install instead of a download.
set -eu

{{prelude}}

{{packages}}

package='{{package}}'
[ -e /sys/fs/selinux/enforce ] || exit 0
[ ! -e '{{module}}' ] || [ -e "$unfinished" ] || exit 0
#for apt-get | pacman | apk | none
has rpm || fail "$package is built only for systems that use RPM."
#end

{{findBuild}}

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

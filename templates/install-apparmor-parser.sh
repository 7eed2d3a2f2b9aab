#!/bin/sh
# Installs apparmor_parser, without which containerd starts no container while AppArmor is enabled. Run as root.
set -eu

{{prelude}}

{{packages}}

grep -qs Y /sys/module/apparmor/parameters/enabled || exit 0
[ ! -x /sbin/apparmor_parser ] || [ -e "$unfinished" ] || exit 0

case $manager in
  apt-get | pacman | apk) package=apparmor ;;
  *) package=apparmor-parser ;;
esac
begin
claim "$package"
install_packages "$package"
finish

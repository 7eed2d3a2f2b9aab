#!/bin/sh
# Installs the package with the kernel modules {{modules}}, which the pod network needs. Run as root.
set -eu

{{prelude}}

{{packages}}

begin
kernel=$(uname -r)
if [ "$manager" = apt-get ]; then
  # The second package, such as linux-modules-extra-raspi, tracks later kernels. Not every kernel flavour has one.
  set -- "linux-modules-extra-$kernel" "linux-modules-extra-${kernel##*-}"
  claim "$@"
  install_packages "$@" || install_packages "$1" || install_packages "$2"
else
  case $kernel in *uek*) package='kernel-uek-modules-extra' ;; *) package='kernel-modules-extra' ;; esac
  claim "$package"
  # If the repository no longer has the running kernel, this installs a newer one, which needs a reboot.
  install_packages "$package-$kernel" || install_packages "$package"
fi
finish

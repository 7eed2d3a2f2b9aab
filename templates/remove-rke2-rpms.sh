if [ $method = tar ] && rpm -q rke2-common >/dev/null 2>&1; then
  # The installer refuses a tarball while the RPMs are installed. Their removal scripts would kill the pods, so they are
  # skipped. The cluster's data is not part of the RPMs.
  echo 'This release is installed from its tarball, so the RPMs of the earlier one are removed.' >&2
  systemctl disable '{{service}}'
  for package in rke2-server rke2-agent rke2-common; do
    ! rpm -q $package >/dev/null || rpm --erase --noscripts $package
  done
fi

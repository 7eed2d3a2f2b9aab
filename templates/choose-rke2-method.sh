# By default, the installer uses RPMs wherever it finds yum, even if there are none for this host.
repositories='{{repositories}}'

print_rpm_system() (
  # shellcheck source=/dev/null
  . /etc/os-release
  major=${VERSION_ID:-0}
  major=${major%%.*}
  if [ -e /run/ostree-booted ]; then
    echo none
  elif [ "${ID:-} ${VARIANT_ID:-} $major" = 'sles server 16' ]; then
    echo slemicro
  elif command -v yum >/dev/null && { [ -r /etc/redhat-release ] || [ -r /etc/system-release ]; }; then
    # Fedora and Amazon Linux 2023 use the build for version 8.
    if [ "$major" -gt 20 ]; then echo centos/8; else echo "centos/$major"; fi
  fi
)

method=tar
# A node that has the tarball keeps using it, because its binary and units would hide those of an RPM.
if [ ! -e /usr/local/bin/rke2 ] && [ ! -e /opt/rke2/bin/rke2 ] && [ -r /etc/os-release ]; then
  case " $repositories " in *" $(print_rpm_system)/$(uname -m) "*) method=rpm ;; esac
fi

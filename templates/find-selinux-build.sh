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

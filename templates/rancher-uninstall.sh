#!/bin/sh
# Runs an uninstaller of k3s or RKE2: rancher-uninstall.sh NAME PATH_FOR_A_COPY WRAPPERS_FOLDER. Run as root.
set -eu
copy=$2 guards=$3
PATH=$guards:$PATH:/usr/local/bin:/opt/bin:/opt/rke2/bin

# The uninstaller deletes itself even when interrupted, so a copy and its install prefix are kept for the next try.
if found=$(command -v "$1"); then
  echo "${found%/bin/*}" >"$copy.prefix"
  cp "$found" "$copy.part" && mv "$copy.part" "$copy"
fi

if [ "$1" = rke2-uninstall.sh ]; then
  # RKE2's uninstaller guesses the prefix from the host's OS, which is wrong for a tarball on some systems.
  prefix=$(cat "$copy.prefix" 2>/dev/null || true)
  case $prefix in /usr | /usr/local | /opt/rke2) export INSTALL_RKE2_ROOT="$prefix" ;; esac
  if ! rpm -q rke2-common >/dev/null 2>&1; then
    # Even for a tarball it runs yum, which cannot write on CoreOS, and unloads an SELinux policy that it did not
    # install.
    mkdir -p "$guards/tarball"
    for program in yum semodule; do
      echo '#!/bin/sh' >"$guards/tarball/$program"
      chmod 755 "$guards/tarball/$program"
    done
    PATH=$guards/tarball:$PATH
  fi
fi

# Prefer the original to the copy: RKE2's uninstaller looks in its own folder for the script that stops the pods.
sh "${found:-$copy}"
# Before 1.27, RKE2's uninstaller removes only the default data folder.
if [ -d "${RKE2_DATA_DIR:-}" ]; then (cd "$RKE2_DATA_DIR" && rm -rf --one-file-system agent bin data server); fi
# Before 1.21, it leaves the units of a tarball in /opt/rke2.
if [ "${INSTALL_RKE2_ROOT:-}" = /opt/rke2 ]; then
  rm -f /etc/systemd/system/rke2-server.service /etc/systemd/system/rke2-agent.service
fi
# k3s leaves the node's password.
rm -rf /etc/rancher/node
rm -f "$found" "$copy" "$copy.prefix"

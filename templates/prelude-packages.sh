is_air_gapped={{isAirGapped}}
{{findManager}}

is_installed() {
  case $manager in
    apt-get) dpkg-query --show --showformat '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' ;;
    pacman) pacman --query "$1" >/dev/null 2>&1 ;;
    apk) apk info -e "$1" >/dev/null ;;
    *) rpm --query --quiet "$1" ;;
  esac
}

# `kubeusher destroy` removes the packages that the host does not have yet, unless another package needs them by then.
claim() {
  for claimed; do
    ! is_installed "$claimed" || continue
#for dnf | yum | zypper | transactional-update
    is_free="rpm --erase --test $claimed"
#end
    case $manager in
      apt-get)
        # No package of the system owns /opt, so dpkg removes it with the last one that had files there.
        [ ! -d /opt ] || will_undo '[ -e /opt ] || mkdir -m 755 /opt'
        is_free="dpkg-query --show $claimed && dpkg --no-act --force-hold --purge $claimed"
        removal='DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 purge --yes --allow-change-held-packages'
        ;;
      dnf | yum) removal="$manager remove --assumeyes" ;;
      zypper) removal='zypper --non-interactive remove' ;;
      transactional-update) removal='transactional-update --non-interactive --continue pkg remove' ;;
      rpm-ostree) is_free=true removal='rpm-ostree uninstall --idempotent' ;;
      pacman) is_free="pacman --remove --print $claimed" removal='pacman --remove --noconfirm' ;;
      *) is_free="apk info -e $claimed" removal='apk del' ;;
    esac
    will_undo "! { $is_free; } >/dev/null 2>&1 || $removal $claimed"
  done
}

#for transactional-update | rpm-ostree
# On an image-based system, the packages are available only after the next boot.
#end
install_packages() {
  ! $is_air_gapped || echo "The folder of artifacts cannot supply this, so the host's repositories are asked: $*" >&2
  case $manager in
    apt-get)
      export DEBIAN_FRONTEND=noninteractive
      # apt refuses to continue after an interrupted run.
      [ -z "$(ls /var/lib/dpkg/updates 2>/dev/null)" ] || dpkg --force-confold --configure --pending
      # One stale repository of the host's fails the update, and need not stop the install.
      apt-get update || true
      apt-get -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold install --yes --no-remove "$@"
      ;;
    dnf | yum) "$manager" install --assumeyes "$@" ;;
    zypper) zypper --non-interactive --gpg-auto-import-keys install "$@" ;;
    transactional-update)
      transactional-update --non-interactive --continue run zypper --non-interactive --gpg-auto-import-keys install "$@"
      ;;
    rpm-ostree) rpm-ostree install --idempotent "$@" ;;
    pacman) pacman --sync --needed --noconfirm "$@" ;;
    apk) apk add "$@" ;;
    *) fail "This host has no known package manager. Install by hand: $*" ;;
  esac
}

# Arguments: a name, a URL, the URL of the key, and further lines for the file.
add_rpm_repository() {
  repository=/etc/yum.repos.d/kubeusher-$1.repo
#for zypper | transactional-update
  ! has zypper || repository=/etc/zypp/repos.d/kubeusher-$1.repo
#end
  will_undo "rm -f $repository"
  printf '%s\n' "[kubeusher-$1]" "name=$1" "baseurl=$2" enabled=1 gpgcheck=1 "gpgkey=$3" "${4:-}" >"$repository"
}

case $manager in
  zypper | transactional-update)
    # shellcheck source=/dev/null
    . /etc/os-release
    case $ID in opensuse*) build=microos ;; *) build='{{slesBuild}}' ;; esac
    ;;
  rpm-ostree) build='{{ostreeBuild}}' ;;
  *)
    # shellcheck source=/dev/null
    . /etc/os-release
    # Fedora and Amazon Linux 2023 use the build for version 8.
    case ${VERSION_ID:-0}. in [0-7].*) build=centos/7 ;; 9.*) build=centos/9 ;; 1?.*) build='{{newestBuild}}' ;; *) build=centos/8 ;; esac
    ;;
esac

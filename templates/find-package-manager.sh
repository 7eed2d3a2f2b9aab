manager=
if [ -e /run/ostree-booted ]; then
  manager='rpm-ostree'
else
  for candidate in transactional-update zypper dnf yum apt-get pacman apk; do
    [ -n "$manager" ] || ! has "$candidate" || manager=$candidate
  done
fi

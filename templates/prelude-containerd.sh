# Argument: a containerd binary. The kubelet of this release needs {{wanted}}.
is_unusable() { "$1" --version | grep -Eq ' v?{{unusable}}'; }

find_own_containerd_package() {
  for name in containerd containerd.io; do
    if grep -qs " $name\$" "$undo" && is_installed $name; then echo $name; fi
  done
}

is_removable() {
  if [ "$manager" = apt-get ]; then dpkg --no-act --purge "$1"; else rpm --erase --test "$1"; fi >/dev/null 2>&1
}

list_other_containerd_users() (
{{inUse}}
)

# Fails if the host has a containerd that the kubelet cannot use, and that this script may not replace.
check_containerd() {
  has containerd && is_unusable containerd || return 0
  trouble="This host has containerd $(containerd --version | cut -d' ' -f3), and this Kubernetes needs {{wanted}}."
  package=$(find_own_containerd_package)
  [ -n "$package" ] || grep -qsF " $(command -v containerd).part" "$undo" ||
    fail "$trouble kubeusher did not install it, so replace it yourself."
  if [ -n "$(list_other_containerd_users)" ] || { [ -n "$package" ] && ! is_removable "$package"; }; then
    fail "$trouble Something other than the cluster uses it, so replace it yourself."
  fi
  {{hasReplacement}} || fail "$trouble Put its archive into the artifacts."
}

add_containerd_unit() {
  add_unit containerd 'ExecStartPre=-/sbin/modprobe overlay' "ExecStart=$1" \
    Type=notify Delegate=yes KillMode=process LimitCORE=infinity LimitNPROC=infinity TasksMax=infinity OOMScoreAdjust=-999
}

# Keeps containerd's config. Unlike apt and dnf, dpkg and rpm remove no other package along with it.
remove_own_containerd_package() {
  package=$(find_own_containerd_package) config=/etc/containerd/config.toml kept=$state/containerd-kept.toml
  if [ -n "$package" ]; then
    [ -e "$kept" ] || [ ! -e $config ] || cp -p $config "$kept"
    if [ "$manager" = apt-get ]; then dpkg --purge "$package"; else rpm --erase "$package"; fi
    # With Docker's repository, the next update of runc would install containerd.io again.
    rm -f /etc/yum.repos.d/kubeusher-docker.repo $config.rpmsave
  fi
  [ ! -e "$kept" ] || { install -D -m 600 "$kept" $config && rm "$kept"; }
}

# Installs the release that is unpacked in $work, replacing one that this script installed. Containers keep running.
put_containerd() {
  ! is_unusable "$work/bin/containerd" || fail 'The archive of containerd is of another release: this Kubernetes needs {{wanted}}.'
  remove_own_containerd_package
  # containerd is started again later, with a config that the new release has validated.
  ! systemctl is-active --quiet containerd || systemctl stop containerd
  systemctl daemon-reload
  mv "$work/bin/containerd" "$work/containerd"
  for file in "$work"/bin/*; do put "$file" "$bin/${file##*/}"; done
  add_containerd_unit "$bin/containerd"
  # The daemon is installed last, so its presence shows that the install is complete.
  put "$work/containerd" "$bin/containerd"
  hash -r
}

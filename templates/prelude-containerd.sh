# Takes the program. The kubelet of this release needs {{wanted}}.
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

# Fails where the host has a containerd that the kubelet cannot use, and that this script may not replace.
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

# Its config outlasts the package. Unlike apt and dnf, dpkg and rpm remove nothing else with it.
remove_own_containerd_package() {
  package=$(find_own_containerd_package) config=/etc/containerd/config.toml kept=$state/containerd-kept.toml
  if [ -n "$package" ]; then
    [ -e "$kept" ] || [ ! -e $config ] || cp -p $config "$kept"
    if [ "$manager" = apt-get ]; then dpkg --purge "$package"; else rpm --erase "$package"; fi
    # From there, the next update of runc would bring containerd.io back.
    rm -f /etc/yum.repos.d/kubeusher-docker.repo $config.rpmsave
  fi
  [ ! -e "$kept" ] || { install -D -m 600 "$kept" $config && rm "$kept"; }
}

# Installs the release that is unpacked in $work, in place of one that this script has installed. Containers go on running.
put_containerd() {
  ! is_unusable "$work/bin/containerd" || fail 'The archive of containerd is of another release: this Kubernetes needs {{wanted}}.'
  remove_own_containerd_package
  # It is started again with a config that the new release has checked.
  ! systemctl is-active --quiet containerd || systemctl stop containerd
  systemctl daemon-reload
  mv "$work/bin/containerd" "$work/containerd"
  for file in "$work"/bin/*; do put "$file" "$bin/${file##*/}"; done
  add_containerd_unit "$bin/containerd"
  # The daemon comes last, as the sign that all is there.
  put "$work/containerd" "$bin/containerd"
  hash -r
}

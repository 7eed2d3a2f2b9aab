#!/bin/sh
# Debian's SELinux policy, the reference policy, confines containerd and the kubelet too, and lacks rules for both.
# This script adds the rules. containerd, the kubelet and the containers all stay confined. Run as root.
# With the argument `check` it changes nothing, and fails if there is something to do.
set -eu

{{prelude}}

rules() {
  cat <<'END'
; runc mounts a pod's hostPath volumes. The boolean container_mounton_non_security allows the same.
(optional kubeusher_host_paths
  (allow kubernetes_container_engine_domain non_security_file_type (dir (getattr mounton search)))
  (allow kubernetes_container_engine_domain non_security_file_type (file (getattr mounton))))
; containerd gives each pod's Secrets and token that pod's label.
(optional kubeusher_secrets
  (allow kubernetes_container_engine_domain kubernetes_tmpfs_t (dir (read relabelfrom)))
  (allow kubernetes_container_engine_domain kubernetes_tmpfs_t (file (relabelfrom)))
  (allow kubernetes_container_engine_domain kubernetes_tmpfs_t (lnk_file (relabelfrom))))
; The kubelet watches its certificates, and asks whether its own process lives.
(optional kubeusher_kubelet
  (allow kubelet_t container_file_t (file (watch)))
  (allow kubelet_t container_var_lib_t (file (watch)))
  (allow kubelet_t self (process (signull))))
; A new file takes its folder's level, not its maker's. A pod gets other categories at every boot, and etcd would
; be shut out of its own data.
(defaultrange (dir file lnk_file sock_file fifo_file) target low)
; What containerd starts looks for libraries in its folder, and does well without.
(optional kubeusher_libraries
  (dontaudit iptables_t container_var_lib_t (dir (getattr search)))
  (dontaudit kmod_t container_var_lib_t (dir (getattr search)))
  (dontaudit kmod_t var_lib_t (dir (search))))
END
}

# Only the reference policy has this type.
printf system_u:object_r:kubernetes_tmpfs_t:s0 2>/dev/null >/sys/fs/selinux/context || exit 0

module=kubeusher_kubeadm
# semodule is confined too, and can load a file from few other places.
file=/usr/share/selinux/$module.cil
is_loaded=false
if [ ! -e "$unfinished" ] && rules | cmp -s - $file && semodule --list-modules | grep -qx $module; then is_loaded=true; fi
if [ "${1:-}" = check ]; then
  $is_loaded && stat -c %C /var/lib/kubelet | grep -q :container_var_lib_t:
  exit
fi

begin
# If kubeadm created this folder, it would get the label of /var/lib, where the kubelet may not write.
install -d -m 700 /var/lib/kubelet
restorecon /var/lib/kubelet
if ! $is_loaded; then
  will_undo "rm -f $file"
  will_undo "! semodule --list-modules | grep -qx $module || semodule --remove $module"
  rules >$file
  semodule --install $file
  # Data that etcd wrote earlier has the SELinux categories of its old pod.
  [ ! -d '{{etcdData}}/member' ] || chcon -R --range s0 '{{etcdData}}'
fi
finish

# `kubeusher destroy` removes the folders that the host does not have yet, unless they have mounts or are in use.
claim_folders() {
  for folder in /etc/kubernetes /var/lib/kubelet /var/lib/etcd /var/log/pods /var/log/containers /usr/libexec/kubernetes; do
    [ -e "$folder" ] || will_undo "[ ! -e $folder ] || grep -q ' ${folder}[/ ]' /proc/mounts || rm -rf $folder"
  done
  # Empty folders below this one belong to containerd's image layers, so they are kept.
  folder=/var/lib/containerd
  [ -e $folder ] || will_undo "if command -v containerd >/dev/null; then rmdir $folder 2>/dev/null || true; else rm -rf $folder; fi"
  for folder in /etc/containerd /opt/containerd /etc/cni /opt/cni /var/lib/cni; do
    [ -e "$folder" ] || will_undo "if command -v containerd >/dev/null; then find $folder -depth -type d -empty -delete 2>/dev/null || true; else rm -rf $folder; fi"
  done
}

# Folders that the host lacks go again at destroy, unless something is still mounted there or uses them.
claim_folders() {
  for folder in /etc/kubernetes /var/lib/kubelet /var/lib/etcd /var/log/pods /var/log/containers /usr/libexec/kubernetes; do
    [ -e "$folder" ] || will_undo "[ ! -e $folder ] || grep -q ' ${folder}[/ ]' /proc/mounts || rm -rf $folder"
  done
  # The empty folders further down belong to the layers of its images.
  folder=/var/lib/containerd
  [ -e $folder ] || will_undo "if command -v containerd >/dev/null; then rmdir $folder 2>/dev/null || true; else rm -rf $folder; fi"
  for folder in /etc/containerd /opt/containerd /etc/cni /opt/cni /var/lib/cni; do
    [ -e "$folder" ] || will_undo "if command -v containerd >/dev/null; then find $folder -depth -type d -empty -delete 2>/dev/null || true; else rm -rf $folder; fi"
  done
}

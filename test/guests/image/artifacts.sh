#!/bin/bash
# artifacts.sh ROOT PROGRAMS FOLDER: a folder of artifacts for kubeadm, and the images for the proofs' other containers.
# No registry is needed: the images are packed from Debian's files in ROOT and conda-forge's in PROGRAMS.
set -euo pipefail
root=$1 programs=$2 folder=$3
out=$folder/artifacts/amd64 layer=$folder/layer
mkdir -p "$out/images"

new_layer() {
  rm -rf "$layer"
  mkdir -p "$layer"/{usr/{bin,sbin,lib,lib64,local/bin},etc,run,tmp}
  chmod 1777 "$layer/tmp"
  for link in bin sbin lib lib64; do ln -s "usr/$link" "$layer/$link"; done
  cp "$root"/etc/{passwd,group,protocols} "$layer/etc/"
}

# Takes programs of the tree, and adds them with their libraries.
add() {
  for file in "$@" $(chroot "$root" ldd "$@" 2>/dev/null | sed -n 's|.*[[:space:]]\(/[^ ]*\) (0x.*|\1|p'); do
    install -D "$root$file" "$layer$file"
  done
}

add_busybox() {
  add /usr/bin/busybox
  for applet in $(chroot "$root" busybox --list); do [ -e "$layer/usr/bin/$applet" ] || ln -s busybox "$layer/usr/bin/$applet"; done
}

add_iptables() {
  add /usr/sbin/{xtables-legacy-multi,xtables-nft-multi,nft,conntrack} /usr/lib/x86_64-linux-gnu/libm.so.6
  cp -a "$root/usr/lib/x86_64-linux-gnu/xtables" "$layer/usr/lib/x86_64-linux-gnu/"
  for link in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$layer/usr/sbin/$link"; done
  ln -s xtables-legacy-multi "$layer/usr/sbin/iptables-legacy"
}

# Moves a file among the blobs, and prints the inside of its descriptor.
blob() {
  local sum
  sum=$(sha256sum <"$1" | cut -c-64)
  printf '"mediaType":"application/vnd.oci.image.%s","digest":"sha256:%s","size":%s' "$2" "$sum" "$(stat -c%s "$1")"
  mv "$1" "blobs/sha256/$sum"
}

# pack ARCHIVE NAME [ENTRYPOINT]. A layer that is not compressed and Go's settings spare the emulated processor.
pack() (
  mkdir -p "$folder/image/blobs/sha256"
  cd "$folder/image"
  tar -C "$layer" -cf layer .
  printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/usr/local/bin:/usr/sbin:/usr/bin","GOMAXPROCS=1","GOGC=400"],"Entrypoint":%s},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "${3:-null}" "$(sha256sum <layer | cut -c-64)" >config
  printf '{"schemaVersion":2,"config":{%s},"layers":[{%s}]}' "$(blob config config.v1+json)" "$(blob layer layer.v1.tar)" >manifest
  printf '{"schemaVersion":2,"manifests":[{%s,"annotations":{"io.containerd.image.name":"%s"}}]}' "$(blob manifest manifest.v1+json)" "$2" >index.json
  echo '{"imageLayoutVersion":"1.0.0"}' >oci-layout
  tar -cf "$1" blobs index.json oci-layout
  rm -rf "$folder/image" "$layer"
)

new_layer && add_busybox && add_iptables && add /usr/sbin/nginx
mkdir -p "$layer"/{etc/nginx,var/lib/nginx}
echo 'daemon off; pid /tmp/nginx.pid; error_log stderr notice; events {} http { access_log off; server { listen 80; } }' >"$layer/etc/nginx/nginx.conf"
pack "$folder/tools.tar" lab.test/tools:1

mkdir -p "$root/srv/kind"
new_layer && add /lib64/ld-linux-x86-64.so.2 /usr/lib/x86_64-linux-gnu/lib{c.so.6,dl.so.2,pthread.so.0,resolv.so.2}
cp "$TRAEFIK_PROGRAM" "$layer/usr/local/bin/"
pack "$root/srv/kind/traefik.tar" "docker.io/library/traefik:$TRAEFIK_TAG" '["traefik"]'

# The engine imports this one from a plain archive of its files.
new_layer && add /lib64/ld-linux-x86-64.so.2 /usr/lib/x86_64-linux-gnu/libc.so.6
dpkg-deb --fsys-tarfile "$root"/srv/packages/docker-registry_*.deb | tar -x -C "$layer" ./usr/bin/docker-registry
echo '{ version: 0.1, storage: { filesystem: { rootdirectory: /var/lib/registry } }, http: { addr: ":5000" } }' >"$layer/etc/registry.yml"
tar -C "$layer" -cf "$root/srv/kind/registry.tar" .

# Under the names that kubeadm and `apply` ask for, or with the tags that cluster-spec.ts gives kubeadm.
release=$("$programs/kubeadm" version -o short)
for name in kube-{apiserver,controller-manager,scheduler,proxy}; do
  # ldd calls them static, yet they need the loader.
  new_layer && add /lib64/ld-linux-x86-64.so.2
  cp "$programs/$name" "$layer/usr/local/bin/"
  [ "$name" != kube-proxy ] || add_iptables
  pack "$out/images/$name.tar" "registry.k8s.io/$name:$release"
done
new_layer && add_busybox
pack "$out/images/pause.tar" "$("$programs/kubeadm" config images list --kubernetes-version "$release" | grep /pause:)" \
  '["sh","-c","trap \"exit 0\" TERM INT; sleep 2147483647 & wait"]'
new_layer && add_busybox
pack "$out/images/busybox.tar" "$PROOF_IMAGE"
new_layer && add /usr/bin/etcd
pack "$out/images/etcd.tar" registry.k8s.io/etcd:3.5.16-0
new_layer && cp "$programs/coredns" "$layer/"
pack "$out/images/coredns.tar" registry.k8s.io/coredns/coredns:v1.8.4 '["/coredns"]'

cp "$programs"/{kubeadm,kubelet,kubectl} "$root/usr/sbin/runc" "$out/"
tar -C "$root/usr" -czf "$out/containerd.tar.gz" bin/{containerd,containerd-shim-runc-v2,ctr}
tar -C "$programs/../lib/cni" -czf "$out/cni-plugins.tgz" bridge host-local loopback portmap

# The NFS client brings rpcbind, which listens on every interface, and which NFS version 4 does not use.
if has systemctl && has rpcbind && grep -qs ' rpcbind$' "$state/install-longhorn-packages.undo" && [ ! -e "$state/rpcbind-stopped" ]; then
  will 'Stop rpcbind, which came with the NFS client'
  will_undo "rm -f $state/rpcbind-stopped"
  systemctl disable --now rpcbind.socket rpcbind.service
  touch "$state/rpcbind-stopped"
fi

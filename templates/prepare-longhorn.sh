if [ ! -s /etc/iscsi/initiatorname.iscsi ]; then
  will 'Give the node an iSCSI initiator name'
  will_undo "{ $used_by_others; } || rm -f /etc/iscsi/initiatorname.iscsi"
  mkdir -p /etc/iscsi
  echo "InitiatorName=$(iscsi-iname)" >/etc/iscsi/initiatorname.iscsi
fi

# multipathd takes every new disk for itself, and a volume can then not be mounted. Longhorn's disks are excluded by
# their vendor and product, and not by their names, so that the host's real multipath disks keep all their paths.
blacklist=/etc/multipath/conf.d/kubeusher-longhorn.conf
if has multipathd && [ ! -e $blacklist ]; then
  will "Keep multipath off Longhorn's disks"
  for path in /sys/block/dm-*/slaves/*; do
    grep -qs '^mpath-' "${path%/slaves/*}/dm/uuid" || continue
    grep -qs '^IET' "$path/device/vendor" || continue
    grep -qs io.longhorn: "$path"/device/../../iscsi_session/*/targetname ||
      fail "multipath uses the disk ${path##*/}, which has the same vendor and product as Longhorn's, so kubeusher cannot exclude only those. Write your own blacklist into $blacklist."
  done
  reload='! multipathd show daemon >/dev/null 2>&1 || multipathd reconfigure'
  will_undo "$reload"
  [ -d ${blacklist%/*} ] || will_undo "rmdir ${blacklist%/*} 2>/dev/null || true"
  will_undo "rm -f $blacklist"
  mkdir -p ${blacklist%/*}
  printf '%s\n' 'blacklist {' '  device {' '    vendor "^IET"' '    product "^VIRTUAL-DISK"' '  }' '}' >$blacklist
  eval "$reload"
fi

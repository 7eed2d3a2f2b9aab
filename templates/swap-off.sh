#!/bin/sh
# Turns swap off, now and at every boot. Run as root.
set -eu

{{prelude}}

begin
# These commands are recorded first so that they run last, after the units that create a zram device are restored.
grep '^/' /proc/swaps | while read -r area _ _ _ priority; do
  quoted=$(printf '%s' "$area" | sed "s/\\\\040/ /g; s/'/'\\\\''/g; s/.*/'&'/")
  case $priority in -*) option= ;; *) option="-p $priority" ;; esac
  will_undo "area=$quoted; sed 's/\\\\040/ /g' /proc/swaps | grep -qF \"\$area \" || swapon $option \"\$area\" ||\
 systemctl start \"\$(systemd-escape --path --suffix=swap \"\$area\")\" || echo \"\$area is swap again after a reboot.\" >&2"
done

if grep -Eqs '{{fstabLine}}' /etc/fstab; then
  will_undo "sed -i --follow-symlinks 's/^#kubeusher: //' /etc/fstab && systemctl daemon-reload"
  sed -Ei --follow-symlinks '/{{fstabLine}}/s/^/#kubeusher: /' /etc/fstab
fi
systemctl daemon-reload

for name in '*.swap' {{services}}; do
  find /etc/systemd/system -path "/etc/systemd/system/*.*/$name" -type l | while read -r link; do
    unit=${link##*/}
    will_undo "systemctl enable '$unit' && { systemctl restart '$unit' || true; }"
    systemctl disable "$unit"
  done
done

# Any remaining swap unit comes from a systemd generator, such as the one for zram or for swap partitions.
if ls /run/systemd/generator*/swap.target.*/*.swap >/dev/null 2>&1 && [ ! -L /etc/systemd/system/swap.target ]; then
  will_undo 'systemctl unmask swap.target'
  systemctl mask swap.target
fi

swapoff -a
finish

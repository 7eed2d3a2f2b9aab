denials() {
  grep -aE 'avc: +denied|apparmor="DENIED"' | tail -n 200 | grep -a .
}

# An audit record carries its time in seconds.
since() {
  awk -v from="$(($(date +%s) - $1))" 'match($0, /audit\([0-9]+/) && substr($0, RSTART + 6, RLENGTH - 6) + 0 >= from'
}

# Prints the denials of the last $1 seconds. If auditd runs, they are only in its log.
recent_denials() {
  {
    tail -q -n 20000 /var/log/audit/audit.log.1 /var/log/audit/audit.log | since "$1" | denials ||
      journalctl -b --no-pager --quiet "--since=-${1}s" _TRANSPORT=audit _TRANSPORT=kernel | denials ||
      tail -q -n 20000 /var/log/kern.log /var/log/messages | since "$1" | denials
  } 2>/dev/null
}

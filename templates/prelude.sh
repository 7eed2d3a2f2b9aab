PATH=$PATH:/usr/sbin:/sbin:/usr/local/bin:/opt/bin
umask 022
state='{{state}}'
undo=$state/{{name}}.undo
unfinished=$state/{{name}}.unfinished

has() { command -v "$1" >/dev/null; }
fail() { echo "$*" >&2 && exit 1; }
# Records the command that undoes a change, before the change is made. `kubeusher destroy` runs them in reverse order.
will_undo() { grep -qsxF -- "$1" "$undo" || printf '%s\n' "$1" >>"$undo"; }
# A run that is interrupted between begin and finish leaves a marker file, so that the next run repeats the script.
begin() { mkdir -p "$state" && touch "$unfinished"; }
finish() { rm -f "$unfinished"; }

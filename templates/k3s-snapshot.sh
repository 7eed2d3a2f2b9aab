#!/bin/sh
# Saves k3s's datastore, etcd or SQLite: k3s-snapshot.sh DATA_DIR NAME. Run as root.
set -eu
server=$1/server name=$2 port='{{port}}'

if [ ! -e "$server/db/state.db" ]; then
  set -- --data-dir "$1" --name "$name"
  if [ "$port" != 6443 ]; then
    # Since April 2024 the command asks the server, at port 6443 whatever the config says. The flag for another port
    # got its present name three months later.
    case $(k3s etcd-snapshot save --help 2>&1) in
      *--etcd-server*) set -- "$@" --etcd-server "https://127.0.0.1:$port" ;;
      *--server*) set -- "$@" --server "https://127.0.0.1:$port" ;;
    esac
  fi
  exec k3s etcd-snapshot {{verb}} "$@"
fi

copy=$server/$name
umask 077
for _ in 1 2 3 4 5; do
  rm -rf "$copy.part"
  mkdir "$copy.part"
  cp -p "$server/token" "$server/db/state.db" "$copy.part/"
  [ ! -e "$server/db/state.db-wal" ] || cp -p "$server/db/state.db-wal" "$copy.part/"
  # k3s keeps writing. The two copies are consistent unless SQLite has meanwhile moved its log into the database.
  if cmp -s "$server/db/state.db" "$copy.part/state.db"; then
    rm -rf "$copy"
    mv "$copy.part" "$copy"
    echo "Saved in $copy"
    exit
  fi
done
echo "The database changed during each of five copies." >&2
exit 1

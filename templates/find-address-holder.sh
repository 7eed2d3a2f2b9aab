#!/bin/sh
# Prints who has the IPv4 address $1: `self`, `other`, `nobody`, or `unknown` if this host cannot tell.
# It needs no root. A host that drops pings still answers ARP, so the answer comes from the neighbour table.
PATH=$PATH:/usr/sbin:/sbin

if ip -o -4 address show to "$1" | grep -q .; then echo self && exit; fi
# Any packet makes the kernel ask for the address, and not every host has each of these programs.
{ bash -c 'echo >"/dev/udp/$0/9"' "$1" || ping -c 1 -W 1 "$1"; } >/dev/null 2>&1
# The kernel trusts an old entry for five seconds, and then asks three times.
for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
  case $(ip -4 neighbor show to "$1") in
    *REACHABLE* | *PERMANENT*) echo other && exit ;;
    *FAILED*) echo nobody && exit ;;
    '') break ;;
  esac
  sleep 1
done
echo unknown

# One node in a container, with a registry and a page
version: 1
name: laptop
distro: kind
podSecurity: baseline
ingress: traefik
addons:
  registry: {}
  hello: {}
mounts:
  - { name: src, path: src }

import { readFileSync } from 'node:fs';

const SETTINGS = { k3s: 'BIN=/usr/local/bin SERVICE=k3s', rke2: 'MINOR=34' };

/** The stand-ins of a server's killall and uninstall scripts, by their names in /usr/local/bin, for a host without /lab. */
export function readUninstallers(product: 'k3s' | 'rke2'): [name: string, text: string][] {
  return [`${product}-killall.sh`, `${product}-uninstall.sh`].map((name) => {
    const body = readFileSync(new URL(`stand-ins/rancher/${name}`, import.meta.url), 'utf8');
    return [name, `#!/bin/sh\n${SETTINGS[product]}\n${body}`];
  });
}

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';

const askIp = (...words) => JSON.parse(execFileSync('ip', ['-json', '-4', ...words], { encoding: 'utf8' }));

/** The host that the stand-in runs on, in the shape that check.mjs imagines one. */
export function inspectMachine() {
  const links = askIp('address').filter(({ ifname }) => ifname !== 'lo');
  return {
    env: process.env,
    hostname: hostname(),
    devices: Object.fromEntries(links.map((link) => [link.ifname, link.addr_info.map(({ local }) => local)])),
    defaultDevice: askIp('route', 'show', 'default')[0]?.dev,
    findSource: (target) => askIp('route', 'get', target)[0].prefsrc,
    read: (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined),
    list: (folder) => (existsSync(folder) ? readdirSync(folder) : []),
  };
}

import { isIP, isIPv4 } from 'node:net';
import { LOCAL, ROLES, type Role } from '../model/spec.ts';
import { type Cidr, contains, isForHosts, parseAddressRange, parseCidr } from '../util/cidr.ts';
import { findClosestWord, joinWords } from '../util/text.ts';

/**
 * Parses a value from the spec, a flag or the wizard. Returns the normalized value, or a `fix` that says what is
 * expected.
 */
export type FieldParser<T extends string = string> = (text: string) => { value: T } | { fix: string };

export const MAX_NODES = 500;
// kind appends "-control-plane" and a number to it, and a host name ends at 63 characters.
const MAX_NAME = 40;
const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export function isDnsName(text: string): boolean {
  return text.length <= 253 && text.split('.').every((label) => LABEL.test(label));
}

export function makeChoiceParser<T extends string>(
  values: readonly T[],
  aliases: Record<string, T> = {},
): FieldParser<T> {
  return (text) => {
    const word = text.toLowerCase();
    const value = values.find((known) => known === word) ?? new Map(Object.entries(aliases)).get(word);
    if (value !== undefined) return { value };
    const guess = findClosestWord(word, values);
    return { fix: `${guess === undefined ? '' : `Did you mean ${guess}? `}Use ${joinWords(values, 'or')}.` };
  };
}

export const parseRole: FieldParser<Role> = makeChoiceParser(ROLES, {
  controlplane: 'control-plane',
  server: 'control-plane',
  agent: 'worker',
});

function makeNameParser(length: number): FieldParser {
  return (text) => {
    const value = text.toLowerCase();
    return value.length <= length && isDnsName(value)
      ? { value }
      : { fix: `Use up to ${length} letters, digits, hyphens and dots, with a letter or digit at each end.` };
  };
}

export const parseClusterName: FieldParser = makeNameParser(MAX_NAME);
export const parseNodeName: FieldParser = makeNameParser(63);

/** For a namespace, a Helm release or a claim, whose names have no dots. */
export function makeLabelParser(length: number): FieldParser {
  return (text) => {
    const value = text.toLowerCase();
    return value.length <= length && LABEL.test(value)
      ? { value }
      : { fix: `Use up to ${length} letters, digits and hyphens, with a letter or digit at each end.` };
  };
}

export const parseVirtualAddress: FieldParser = (text) =>
  isIPv4(text) && isForHosts(text)
    ? { value: text }
    : { fix: "Use a free IPv4 address in the control planes' network, without a prefix or a port." };

/** Compares addresses and not their text, because an IPv6 address has several spellings. */
function checkFirstAddress(text: string, { network, prefix }: Cidr): ReturnType<FieldParser> {
  const value = `${network}/${prefix}`;
  return contains(text.replace(/\/.*/, ''), `${network}`)
    ? { value }
    : { fix: `Did you mean ${value}? A range starts at its first address.` };
}

/** A single address gets a prefix, and the spaces around a dash are dropped. */
export const parsePoolRange: FieldParser = (text) => {
  const value = text.toLowerCase().replace(/\s*[-–]\s*/, '-');
  const range = value.includes('%') ? undefined : parseAddressRange(value);
  if (range === undefined)
    return {
      fix: 'Use the first and the last address, as in 192.0.2.200-192.0.2.220, or a range such as 192.0.2.192/28.',
    };
  if (!isForHosts(value)) return { fix: "Use free addresses of the nodes' network." };
  const cidr = parseCidr(value);
  const start = cidr && checkFirstAddress(value, cidr);
  if (start && 'fix' in start) return start;
  return { value: isIP(value) === 0 ? value : `${range.first}/${range.first.kind() === 'ipv4' ? 32 : 128}` };
};

export const parsePortRange: FieldParser = (text) => {
  const [, first, last = first, protocol] = /^(\d{1,5})(?:\s*[-:–]\s*(\d{1,5}))?\/(tcp|udp)$/i.exec(text) ?? [];
  const [from, to] = [Number(first), Number(last)];
  return protocol !== undefined && from >= 1 && from <= to && to <= 65535
    ? { value: `${from === to ? from : `${from}-${to}`}/${protocol.toLowerCase()}` }
    : { fix: 'Use a port or a range of ports with its protocol, such as 8443/tcp or 30000-32767/udp.' };
};

export const parseAddress: FieldParser = (text) => {
  const value = text.toLowerCase();
  const isName = isDnsName(value) && !/^[\d.]+$/.test(value);
  return isIP(value) !== 0 || isName
    ? { value }
    : { fix: 'Use an IP address or a DNS name, without a scheme or a port.' };
};

export const parseCertificateName: FieldParser = (text) =>
  text.startsWith('*.') && 'value' in parseAddress(text.slice(2)) ? { value: text.toLowerCase() } : parseAddress(text);

export const parseNodeHost: FieldParser = (text) => {
  if (text.toLowerCase() === LOCAL) return { value: LOCAL };
  return /^(ssh:\/\/)?(\w[\w.@\\-]*@)?[\w[][\w.:%[\]-]*$/.test(text)
    ? { value: text }
    : { fix: 'Use local, or an ssh destination: host, user@host or ssh://user@host:port.' };
};

const RANGE_FIXES = {
  ipv4: 'Use an IPv4 range, such as 10.42.0.0/16. For dual-stack, list an IPv6 range after it.',
  ipv6: 'The second range is for IPv6, such as fd00:42::/56 for pods and fd00:43::/112 for Services.',
};

function makeRangeParser(family: 'ipv4' | 'ipv6', widest: number, narrowest: number): FieldParser {
  return (text) => {
    const range = parseCidr(text);
    if (range?.network.kind() !== family) return { fix: RANGE_FIXES[family] };
    if (family === 'ipv6' && !['uniqueLocal', 'unicast', 'reserved'].includes(range.network.range()))
      return { fix: 'Use a unique local range, which starts with fd, or a global one.' };
    if (range.prefix < widest || range.prefix > narrowest)
      return { fix: `Use a prefix from /${widest} to /${narrowest}.` };
    return checkFirstAddress(text, range);
  };
}

// Kubernetes gives each node a /24 and accepts at most 2^16 of them, and at most 2^20 service addresses.
export const parsePodRange: FieldParser = makeRangeParser('ipv4', 8, 24);
export const parseServiceRange: FieldParser = makeRangeParser('ipv4', 12, 27);
// With IPv6, each node gets a /64, and the same limits apply.
export const parseIpv6PodRange: FieldParser = makeRangeParser('ipv6', 48, 64);
export const parseIpv6ServiceRange: FieldParser = makeRangeParser('ipv6', 108, 123);
// A wider range would open the kubelets and the pod network to much more than one's own network.
export const parseNodeRange: FieldParser = makeRangeParser('ipv4', 8, 30);
export const parseIpv6NodeRange: FieldParser = makeRangeParser('ipv6', 32, 126);

const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000 };

export function toMilliseconds(text: string): number {
  const parts = [...text.matchAll(/(\d+)([hms])/g)];
  return parts.reduce((sum, [, count, unit = 's']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

export const parseDuration: FieldParser = (text) => {
  const value = text.toLowerCase();
  return /^(\d+[hms])+$/.test(value) && toMilliseconds(value) > 0 && toMilliseconds(value) <= toMilliseconds('24h')
    ? { value }
    : { fix: 'Use a duration from 1s to 24h with its unit, such as 90s, 10m or 1h30m.' };
};

export const parseSingleLine: FieldParser = (text) =>
  text !== '' && !/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text) ? { value: text } : { fix: 'Use one line of text.' };

/** No shell is involved, so `~` would be the name of a folder. */
export const parsePath: FieldParser = (text) =>
  text.startsWith('~') ? { fix: "Write the path in full, or starting at the spec's folder." } : parseSingleLine(text);

export const parseLowerCaseLine: FieldParser = (text) => parseSingleLine(text.toLowerCase());

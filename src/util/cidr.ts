export interface Range {
  first: number;
  prefix: number;
}

const CIDR = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})\/(\d{1,2})$/;

function size(prefix: number): number {
  return 2 ** (32 - prefix);
}

/** An IPv4 range, with any host bits cleared. */
export function parseCidr(text: string): Range | undefined {
  const numbers = CIDR.exec(text)?.slice(1).map(Number);
  const prefix = numbers?.pop();
  if (numbers === undefined || prefix === undefined || prefix > 32 || numbers.some((octet) => octet > 255)) {
    return undefined;
  }
  const address = numbers.reduce((sum, octet) => sum * 256 + octet, 0);
  return { first: address - (address % size(prefix)), prefix };
}

export function dotted(address: number): string {
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');
}

export function overlap(a: string, b: string): boolean {
  const [one, other] = [parseCidr(a), parseCidr(b)];
  if (one === undefined || other === undefined) return false;
  return one.first < other.first + size(other.prefix) && other.first < one.first + size(one.prefix);
}

/** By convention the cluster's DNS service has the tenth address of the service range. */
export function dnsAddress(serviceCidr: string): string {
  return dotted((parseCidr(serviceCidr)?.first ?? 0) + 10);
}

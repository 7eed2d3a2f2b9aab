import { MAX_NODES } from '../spec/fields.ts';

/** An IPv6 address in brackets has colons, so it is never taken for a range. */
const RANGE = /\[(\d{1,9})-(\d{1,9})\]/;

/** Expands ranges such as `node[5-7]`. Leading zeros, as in `node[08-10]`, set the width of the numbers. */
export function expandHostRanges(word: string): string[] | { fix: string } {
  let hosts = [word];
  for (let match = RANGE.exec(word); match !== null; match = RANGE.exec(hosts[0] ?? '')) {
    const [range, first = '', last = ''] = match;
    const length = Number(last) - Number(first) + 1;
    if (length < 1) return { fix: `${range} counts backwards. Write [${last}-${first}].` };
    if (length * hosts.length > MAX_NODES) return { fix: `Enter at most ${MAX_NODES} hosts.` };
    const numbers = Array.from({ length }, (_, index) => String(Number(first) + index).padStart(first.length, '0'));
    hosts = hosts.flatMap((host) => numbers.map((number) => host.replace(RANGE, number)));
  }
  return hosts;
}

import { exists, file } from '../../probe.ts';
import type { Topic } from '../answers.ts';
import { attempt } from '../draft.ts';

const RESOLV_CONF = file('/etc/resolv.conf', 'nameserver');
const UPSTREAM = file('/run/systemd/resolve/resolv.conf', 'nameserver');
const RUN = exists('/run');

/** Returns the name servers in the order in which the resolver queries them. */
function parseNameServers(text = ''): string[] {
  return [...text.matchAll(/^[ \t]*nameserver[ \t]+([^\s#;]+)/gm)].map(([, address = '']) => address);
}

export const dns: Topic<'dns'> = {
  probes: [RESOLV_CONF, UPSTREAM, RUN],
  interpret: (answers) => ({
    dns: {
      servers: attempt(() => parseNameServers(answers.live ? answers.text(RESOLV_CONF) : answers.need(RESOLV_CONF))),
      upstream: attempt(() => {
        answers.needCopied(RUN);
        return parseNameServers(answers.text(UPSTREAM));
      }),
    },
  }),
};

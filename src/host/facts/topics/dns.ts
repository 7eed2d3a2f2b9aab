import { exists, file } from '../../probe.ts';
import { catchUnknown } from '../draft.ts';
import type { Topic } from '../probe-answers.ts';

const RESOLV_CONF = file('/etc/resolv.conf', 'nameserver');
const UPSTREAM = file('/run/systemd/resolve/resolv.conf', 'nameserver');
const RUN = exists('/run');

/** Returns the name servers in the order in which the resolver queries them. */
function parseNameServers(text = ''): string[] {
  return [...text.matchAll(/^[ \t]*nameserver[ \t]+([^\s#;]+)/gm)].map(([, address = '']) => address);
}

export const dnsTopic: Topic<'dns'> = {
  probes: [RESOLV_CONF, UPSTREAM, RUN],
  interpret: (answers) => ({
    dns: {
      servers: catchUnknown(() =>
        parseNameServers(answers.isLive ? answers.getText(RESOLV_CONF) : answers.requireText(RESOLV_CONF)),
      ),
      upstream: catchUnknown(() => {
        answers.requireCopied(RUN);
        return parseNameServers(answers.getText(UPSTREAM));
      }),
    },
  }),
};

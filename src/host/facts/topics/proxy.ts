import type { Facts } from '../../../model/facts.ts';
import { file, variable } from '../../probe.ts';
import { buildRecord, catchUnknown } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';
import { parseAssignments } from './assignments.ts';

const NAMES = ['HTTP_PROXY', 'http_proxy', 'HTTPS_PROXY', 'https_proxy', 'NO_PROXY', 'no_proxy'] as const;
type Name = (typeof NAMES)[number];

const VARIABLES = buildRecord(NAMES, variable);
const LOGIN_ENVIRONMENT = file('/etc/environment', '_proxy|_PROXY');

/** Strips everything up to the last `@`, because users often leave `@` and `/` in passwords unescaped. */
export function stripUrlCredentials(url: string): string {
  return url.replace(/^([a-z][a-z0-9+.-]*:\/\/)?.*@/is, '$1');
}

function readProxySettings(answers: ProbeAnswers): NonNullable<Facts['proxy']> {
  const saved = answers.isLive ? undefined : parseAssignments(answers.requireText(LOGIN_ENVIRONMENT));
  const getValue = (name: Name): string => (saved ? saved.get(name) : answers.getText(VARIABLES[name])) ?? '';
  // Upper case wins, as it does in Go, and so in kind and Kubernetes.
  return {
    http: stripUrlCredentials(getValue('HTTP_PROXY') || getValue('http_proxy')),
    https: stripUrlCredentials(getValue('HTTPS_PROXY') || getValue('https_proxy')),
    noProxy: (getValue('NO_PROXY') || getValue('no_proxy')).split(',').map(stripUrlCredentials).join(','),
  };
}

export const proxyTopic: Topic<'proxy'> = {
  probes: [...Object.values(VARIABLES), LOGIN_ENVIRONMENT],
  interpret: (answers) => ({ proxy: catchUnknown(() => readProxySettings(answers)) }),
};

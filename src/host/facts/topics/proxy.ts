import type { Facts } from '../../../model/facts.ts';
import { file, variable } from '../../probe.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, keyed } from '../draft.ts';
import { parseAssignments } from './assignments.ts';

const NAMES = ['HTTP_PROXY', 'http_proxy', 'HTTPS_PROXY', 'https_proxy', 'NO_PROXY', 'no_proxy'] as const;
type Name = (typeof NAMES)[number];

const VARIABLES = keyed(NAMES, variable);
const LOGIN_ENVIRONMENT = file('/etc/environment', '_proxy|_PROXY');

/** Strips everything up to the last `@`, because users often leave `@` and `/` in passwords unescaped. */
export function withoutCredentials(url: string): string {
  return url.replace(/^([a-z][a-z0-9+.-]*:\/\/)?.*@/is, '$1');
}

function readProxySettings(answers: Answers): NonNullable<Facts['proxy']> {
  const saved = answers.live ? undefined : parseAssignments(answers.need(LOGIN_ENVIRONMENT));
  const getValue = (name: Name): string => (saved ? saved.get(name) : answers.text(VARIABLES[name])) ?? '';
  // Upper case wins, as it does in Go, and so in kind and Kubernetes.
  return {
    http: withoutCredentials(getValue('HTTP_PROXY') || getValue('http_proxy')),
    https: withoutCredentials(getValue('HTTPS_PROXY') || getValue('https_proxy')),
    noProxy: (getValue('NO_PROXY') || getValue('no_proxy')).split(',').map(withoutCredentials).join(','),
  };
}

export const proxy: Topic<'proxy'> = {
  probes: [...Object.values(VARIABLES), LOGIN_ENVIRONMENT],
  interpret: (answers) => ({ proxy: attempt(() => readProxySettings(answers)) }),
};

import { describe, expect, it } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import type { Spec } from '../../src/model/spec.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { mapSupplyPaths } from '../../src/spec/supply-schema.ts';
import { formatSpec } from '../../src/spec/write-spec.ts';

const parseK3sSpec = (text: string) => parseSpec(`distro: k3s\n${text}\n`, 'kubeusher.yaml', ADDONS);

function getParseError(text: string) {
  try {
    parseK3sSpec(text);
  } catch (error) {
    const { message, fix, place } = error as Error & { fix: string; place: { line: number } };
    return `${place.line}: ${message} ${fix}`;
  }
  throw new Error('It was accepted.');
}

const FULL: Spec = {
  distro: 'k3s',
  proxy: { url: 'http://proxy.test:80', credentials: { variable: 'LOGIN' }, noProxy: ['.corp.test', '10.0.0.0/8'] },
  mirrors: {
    'docker.io': { url: 'https://mirror.test/v2/hub', credentials: { file: 'login' } },
    'registry.test:5000': { url: 'http://192.0.2.1:5000' },
  },
  artifacts: 'downloads',
};

describe('proxy, mirrors and artifacts in a spec', () => {
  it('reads short forms and any letter case', () => {
    const { spec } = parseK3sSpec(`
Proxy: { URL: "HTTP://Proxy.test:80/", Credentials: { Variable: LOGIN }, noproxy: ["*.corp.test", 10.0.0.0/8] }
mirrors:
  docker.io: { Url: https://mirror.test/v2/hub/, credentials: { FILE: login } }
  registry.test:5000: http://192.0.2.1:5000
artifacts: downloads`);
    expect(spec).toEqual(FULL);
    expect(parseK3sSpec('proxy: http://[2001:db8::1]:3128').spec.proxy).toEqual({ url: 'http://[2001:db8::1]:3128' });
  });

  it('writes back what it reads, and keeps a short form', () => {
    expect(parseSpec(formatSpec(FULL), 'spec', ADDONS).spec).toEqual(FULL);
    const source = parseK3sSpec('proxy: http://proxy.test:3128 # the office');
    expect(formatSpec({ ...source.spec, distro: 'rke2' }, source)).toBe(source.text.replace('k3s', 'rke2'));
  });

  it.each([
    'proxy: http://me:hunter2@proxy.test',
    'proxy: me:hunter2@proxy.test',
    'proxy: { url: "http://me:hunter2/#@proxy.test" }',
    'proxy: { url: http://proxy.test, "me:hunter2": 1 }',
    'proxy: { url: http://proxy.test, password: hunter2 }',
    'proxy: { url: http://proxy.test, credentials: "me:hunter2" }',
    'proxy: { url: http://proxy.test, credentials: { me:hunter2 : x } }',
    'proxy: { url: http://proxy.test, credentials: { variable: "me:hunter2" } }',
    'proxy: { url: http://proxy.test, noProxy: ["me:hunter2@a"] }',
    'mirrors: https://me:hunter2@mirror.test',
    'mirrors: { docker.io: "https://me:hunter2@mirror.test" }',
    'mirrors: { docker.io: "https://mirror.test/?token=hunter2" }',
    'mirrors: { "me:hunter2@docker.io": 3 }',
  ])('refuses without echoing: %s', (text) => {
    expect(getParseError(text)).toMatch(/^2: /);
    expect(getParseError(text)).not.toContain('hunter2');
  });

  it.each([
    ['proxy: http://me:x@proxy.test', 'proxy.url is not valid. Leave the user and password out of the URL'],
    ['proxy: proxy.test:3128', 'such as http://proxy.example.com:3128'],
    ['proxy: "http://proxy.test/$(id)"', 'proxy.url is not valid'],
    ['proxy: http://proxy.test:99999', 'proxy.url is not valid'],
    ['proxy: { noProxy: [a] }', 'proxy.url is missing'],
    ['proxy: { url: http://p.test, no_proxy: [a] }', 'Did you mean noProxy?'],
    ['proxy: { url: http://p.test, noProxy: [10.0.0.0/33] }', 'proxy.noProxy[0] is not valid'],
    ['proxy: { url: http://p.test, credentials: { variable: A, file: b } }', '{ variable: NAME } or { file: PATH }'],
    ['mirrors: { docker.io: { url: https://m.test, credentials: { fille: b } } }', 'Did you mean file?'],
    ['mirrors: { "https://docker.io": https://m.test }', 'docker.io, not a URL'],
    ['mirrors: { "../x": https://m.test }', 'docker.io, not a URL'],
    ['artifacts: [a]', 'artifacts cannot be a list'],
  ])('explains %s', (text, expected) => {
    expect(getParseError(text)).toContain(expected);
  });

  it('maps the paths of artifacts and credential files, and changes nothing else', () => {
    expect(mapSupplyPaths(FULL, (path) => `../${path}`)).toEqual(
      JSON.parse(JSON.stringify(FULL).replace(/"(login|downloads)"/g, '"../$1"')),
    );
  });
});

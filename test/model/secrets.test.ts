import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findSecrets, hideSecrets } from '../../src/model/secrets/detector.ts';
import { DISTRO_IDS } from '../../src/model/spec.ts';
import { buildValidPlan } from '../support/plans.ts';

const MARK = 'Xq7mark9Zw';
const LONG = `${MARK}${'aB3d'.repeat(8)}`;
const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n${body}\n-----END ${label}-----\n`;

test.for([
  `{"name":"DB_PASSWORD","value":"${MARK}"}`,
  `{"value":"${MARK}","name":"DB_PASSWORD"}`,
  String.raw`"{\"env\":[{\"name\":\"DB_PASSWORD\",\"value\":\"a, ${MARK}\"}]}"`,
  `core.EnvVar{Name:"DB_PASSWORD", Value:"${MARK}", ValueFrom:(*core.EnvVarSource)(nil)}`,
  `env:[map[name:DB_PASSWORD value:a ${MARK}] map[name:PORT value:80]]`,
  `env: [{name: API_TOKEN, value: ${MARK}}]`,
  `map[kind:Secret stringdata:map[a:${MARK}]]`,
  `{"stringdata":{"a":"}","b":"${MARK}"}}`,
  `dial app:${MARK}@tcp(db:3306)/shop`,
  `Server=db;Uid=sa;Pwd=a ${MARK};Database=shop`,
  `AccountName=a;AccountKey=${MARK}==;EndpointSuffix=example.net`,
  `host=db user=app password=${MARK} sslmode=disable`,
  `started with SECRET_KEY_BASE=${MARK} in production`,
  `PASSWORD_REPLICA=${MARK}`,
  `PGPASSWORD=${MARK} psql`,
  `STRIPE_KEY=${LONG}`,
  `curl -u admin:${MARK} https://example.com`,
  `curl -sSu 'admin:a ${MARK}' https://example.com`,
  `curl --user=admin:${MARK} https://example.com`,
  `curl -H "X-Api-Key: ${MARK}" https://example.com`,
  `mysql -h db -uroot -p${MARK} shop`,
  `docker login -u me -p ${MARK} registry.example.com`,
  `args: ["--password", "${MARK}"]`,
  `args:\n- --password\n- ${MARK}`,
  `customCloudProvider: |\n  [Global]\n  login = ${MARK}`,
  `secretGenerator:\n- name: a\n  literals:\n  - login=${MARK}`,
  `secretGenerator:\n  - literals: [login=${MARK}]`,
  `kind: SecretList\nitems:\n- metadata: {name: a}\n  data:\n    a: ${MARK}`,
  JSON.stringify({ kind: 'SecretList', items: [{ data: { a: MARK } }] }, null, 2),
  `kind: Secret\ndata:\n  # old: ${MARK}\n  a: b\n  # older: ${MARK}\ntype: Opaque`,
  `DB_PASSWORD={${MARK}`,
  `sent Authorization: token ${MARK} in vain`,
  `kubectl create secret generic a --from-literal=login=${MARK}`,
  `CREATE USER a IDENTIFIED BY '${MARK}'`,
  `machine example.com login me password ${MARK}`,
  `dial me:${MARK}@db:5432 failed`,
  `jdbc:oracle:thin:me/${MARK}@db:1521/shop`,
  `smtp://me@example.com:${MARK}@mail.example.com`,
  `{"key":"DB_PASSWORD","value":"${MARK}"}`,
  `curl -u ${MARK}: https://example.com`,
  `SESSION_CONFIG_SECRET=${MARK}`,
  `<password>${MARK}</password>`,
  `redis://:${MARK}@cache:6379`,
  `https://me:a/${MARK}@example.com/a`,
  `https://${LONG}@example.com/a.git`,
  `https://example.com/a.yaml?ref=main&private_token=${MARK}`,
  `https://example.com/a?sv=1&sig=${MARK}`,
  `https://hooks.slack.com/services/T0000/B0000/${LONG}`,
  ...['ghp_', 'glpat-', 'xoxb-', 'sk_live_', 'sk-proj-', 'AIza', 'hvs.', 'npm_', 'tskey-auth-'].map(
    (prefix) => `refused ${prefix}${LONG}`,
  ),
  `password = """\n${MARK}\n"""`,
  `password: 'it''s ${MARK}'`,
  `password: two ${MARK} words`,
  `password: |\n  first\n  ${MARK}\nnext: 1`,
  `password:\n  ${MARK}`,
  `env:\n- value: >-\n    ${MARK}\n  name: DB_PASSWORD`,
  `+  - name: DB_PASSWORD\n+    value: ${MARK}`,
  `stringdata:\n  a: ${MARK}\n  b: |\n    x: ${MARK}\n    # ${MARK}\nkind: Secret`,
  `items:\n- kind: Secret\n  data: {a: ${MARK}}`,
  JSON.stringify({ data: { a: MARK }, kind: 'Secret' }, null, 2),
  pem('EC PRIVATE KEY', MARK),
])('hides the secret in %j, and keeps the lines', (text) => {
  const hidden = hideSecrets(text);
  expect(hidden).not.toContain(MARK);
  expect(hidden.split('\n')).toHaveLength(text.split('\n').length);
  expect(hideSecrets(hidden)).toBe(hidden);
});

test('a plain word after the name of a variable is its value', () => {
  expect(hideSecrets('error: DB_PASSWORD: swordfish was refused')).toBe('error: DB_PASSWORD: [hidden] was refused');
});

test.for([
  'failed to get token: connection refused',
  'couldn\'t find key password in Secret shop/db: secret "db" not found',
  'kubeadm join 192.0.2.1:6443 --token <value withheld> --discovery-token-ca-cert-hash sha256:0a1b2c3d',
  `pulling registry.example.com:5000/web:1.2@sha256:${'0a'.repeat(32)}`,
  `GET https://registry.example.com:5000/v2/web@sha256:${'0a'.repeat(32)}`,
  'docker run -u 1000:1000 -p 80:80 web',
  'journalctl -u k3s --since 10:00',
  'ssh://ops@192.0.2.1:2222',
  'User "system:bootstrap:abcdef" cannot get resource "secrets"',
  'Basic authentication is not supported',
  'password: {{ .Values.password }}',
  'https://me:$(secretFile:.kubeusher/local/secrets/token)@example.com/a?token=$(secretVariable:TOKEN)',
  'ssh://ops@192.0.2.1:2222 and ops@192.0.2.2',
  'error: token: Unauthorized, try again',
  'PWD=/srv ; USER=root',
  'kind: ConfigMap\ndata:\n  a: b\n---\nkind: Secret\nmetadata:\n  name: db',
  'certificateRefs:\n- kind: Secret\n  name: web-tls\n  namespace: shop',
  'env:\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: PORT\n  value: "80"',
])('hides nothing in %j', (text) => expect(hideSecrets(text)).toBe(text));

test.each<[string, (string | number)[]]>([
  [`token: ${MARK}`, ['token']],
  [`extra_env: [A=b, AWS_SECRET_ACCESS_KEY=${MARK}]`, ['extra_env', 1]],
  [`extra_env: ['HTTPS_PROXY=http://me:${MARK}@proxy:3128']`, ['extra_env', 0]],
  [`extra_env: ['HTTPS_PROXY=me:${MARK}@proxy:3128']`, ['extra_env', 0]],
  [`args: [--db-password, ${MARK}]`, ['args', 1]],
  [`env: [{name: DB_PASSWORD, value: ${MARK}}]`, ['env', 0, 'value']],
  [`keys: [{name: key1, secret: ${MARK}}]`, ['keys', 0, 'secret']],
  [`patches:\n- |\n  [registry.auth]\n    username = "me"\n    password = "${MARK}"`, ['patches', 0]],
  [`addons: |\n  kind: Secret\n  metadata: {name: a}\n  data:\n    a: ${MARK}`, ['addons']],
  [`config: '{"auths":{"r":{"auth":"${MARK}"}}}'`, ['config']],
  [`{kind: Secret, metadata: {name: a}, strngData: {a: ${MARK}}}`, ['strngData', 'a']],
  [`{kind: SecretList, items: [{data: {a: ${MARK}}}]}`, ['items', 0, 'data', 'a']],
  [`{first: &a {b: ${MARK}}, second: {kind: Secret, data: *a}}`, ['second', 'data', 'b']],
])('finds just the secret in %j', (text, path) => {
  expect(findSecrets(parse(text))).toEqual([{ path, value: MARK }]);
});

test('finds nothing in settings that only name, locate or enable a secret', () => {
  const certificate = pem('CERTIFICATE', 'aB3d'.repeat(16));
  const settings = {
    'token-file': '/etc/rancher/token',
    'secrets-encryption': true,
    'secrets-encryption-provider': 'secretbox',
    'etcd-s3-config-secret': 's3',
    tokenTTL: '24h',
    secretName: 'db',
    existingSecret: 'db',
    imagePullSecrets: [{ name: 'registry' }],
    automountServiceAccountToken: false,
    topologyKey: 'kubernetes.io/hostname',
    taints: [{ key: 'dedicated-to-team-42', value: 'a' }],
    annotations: { 'checksum/secret': '0a'.repeat(32), 'nginx.ingress.kubernetes.io/auth-secret': 'users' },
    image: `registry.example.com:5000/web:1@sha256:${'0a'.repeat(32)}`,
    caBundle: Buffer.from(certificate).toString('base64'),
    certificate,
    authorization: 'Webhook',
    args: [
      'token-auth-file=/etc/tokens.csv',
      'enable-bootstrap-token-auth=true',
      'service-account-max-token-expiration=24h',
      'service-account-signing-key=/etc/sa.key',
      'authorization-mode=Node,RBAC',
      'TOKEN_TTL=1h',
      'DB_PASSWORD=$(FROM_SECRET)',
      'DB_PASSWORD_FILE=db.txt',
    ],
    join: { token: '000000.0000000000000000', certificateKey: '0'.repeat(64) },
  };
  expect(findSecrets(settings)).toEqual([]);
});

test.for(DISTRO_IDS)('hides nothing in the files that are generated for %s', (distro) => {
  const login = { credentials: { variable: 'LOGIN' } };
  const supply = {
    proxy: { url: 'http://proxy.example.com:3128', ...login },
    mirrors: { 'docker.io': { url: 'https://mirror.example.com', ...login } },
  };
  const { files } = buildValidPlan({
    distro,
    cni: 'flannel',
    ingress: 'nginx',
    podSecurity: 'baseline',
    ...(distro !== 'existing' && { ...supply, workers: 1 }),
  });
  const changed = files.flatMap(({ text }) =>
    hideSecrets(text)
      .split('\n')
      .filter((line) => !text.includes(line)),
  );
  expect([files.length > 5, changed]).toEqual([true, []]);
});

// Quadratic work on these would take far longer than a test is allowed.
test.for([
  'token=',
  'token: a ',
  'password="',
  '"token":',
  'a://a:',
  '=a:',
  'eyJaaaaaaaaaa',
  'data:{',
  'name:token,',
  'value:',
  'login ',
  '-----BEGIN PRIVATE KEY-----\n',
  'kind: Secret\n',
  '- ',
  'kind: Secret\ndata:\n# a: b\n',
  'token: {{',
  '--token\n',
  ' ',
  '\\',
  'Bearer a',
])('handles 200 kB of %j', (unit) => {
  const text = `token\n${unit.repeat(200_000 / unit.length)}x`;
  expect(hideSecrets(text).split('\n')).toHaveLength(text.split('\n').length);
  expect(findSecrets([`token=${text}`])).not.toEqual([]);
});

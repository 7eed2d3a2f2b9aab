import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { keepWholeScript, shortenScript } from '../../src/distros/common/shorten-script.ts';
import { TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';
import { plan } from '../../src/plan/plan.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildTestInput, buildValidPlan, FIRST_NODE_DIR, type TestSpec } from '../support/plans.ts';

const dropComments = (script: string) => script.replace(/^ *#.*\n/gm, '');
const listFunctions = (script: string) => [...script.matchAll(/^(\w+)\(\) [{(]/gm)].map(([, name]) => name);
const readScript = (spec: TestSpec, os: string | undefined, name: string) =>
  dropComments(
    buildValidPlan(spec, os === undefined ? undefined : buildHostFacts(os)).text(`${FIRST_NODE_DIR}/${name}`),
  );

describe('shortenScript', () => {
  const BRANCHES =
    'case $manager in\n  apt-get)\n    a\n    case $x in\n      y) b ;;\n    esac\n    ;;\n  dnf | yum) c ;;\n  apk) ;;\n  *) d ;;\nesac\n';

  test.each([
    ['apt-get', 'a\ncase $x in\n  y) b ;;\nesac\n'],
    ['yum', 'c\n'],
    ['apk', ''],
    ['pacman', 'd\n'],
  ])('keeps the branch that %s takes', (manager, expected) => {
    expect(shortenScript(BRANCHES, manager)).toBe(expected);
  });

  test('chooses the branch of an if, and the marked lines', () => {
    const script =
      'if [ "$manager" = apk ]; then\n  a\nelse\n  b\nfi\nif [ "$manager" = dnf ]; then c; else d; fi >f\n#for dnf | yum\ne\n#end\n';
    expect([shortenScript(script, 'apk'), shortenScript(script, 'dnf')]).toEqual(['a\nd >f\n', 'b\nc >f\ne\n']);
    expect(keepWholeScript(script)).toBe(script.replace(/^#.*\n/gm, ''));
  });

  test('keeps each branch that may match if the rest of the subject is unknown', () => {
    const script = 'case $manager:$v in\n  apt-get:1) a ;;\n  dnf:1 | yum:2) b ;;\n  *.*) c ;;\nesac\n';
    expect(shortenScript(script, 'yum')).toBe(script.replace('  apt-get:1) a ;;\n', ''));
  });

  test('drops what only a dropped branch used, with its comment', () => {
    const script =
      'url=x\n# Gets it.\nget() {\n  curl $url\n}\nput() { :; }\ncase $manager in apk) get ;; *) put ;; esac\n';
    expect(shortenScript(script, 'dnf')).toBe('put() { :; }\nput\n');
  });

  test('drops the lines of a flag only if nothing sets it', () => {
    const script = 'is_late=false\n# Why.\n! $is_late || warn\nwork\n';
    expect(shortenScript(script, 'dnf')).toBe('work\n');
    expect(shortenScript(`${script}is_late=true\n`, 'dnf')).toBe(`${script}is_late=true\n`);
  });
});

describe('a script', () => {
  const SPECS: TestSpec[] = [
    { distro: 'k3s', cni: 'bridge', addons: { longhorn: {} } },
    { distro: 'rke2', workers: 1 },
    { distro: 'kubeadm', addons: { longhorn: {} } },
    { distro: 'kubeadm', artifacts: 'downloads' },
  ];

  test.each(TYPICAL_HOSTS.filter(({ id }) => id !== 'macos'))(
    'for $id parses, and defines all that it uses',
    ({ id }) => {
      const facts = buildHostFacts(id, { missingModules: ['vxlan'] });
      const scripts = SPECS.flatMap((spec) => {
        const result = plan(buildTestInput(spec, facts));
        return result.cluster === null ? [] : result.files.filter(({ path }) => path.endsWith('.sh'));
      });
      expect(scripts).not.toEqual([]);
      execaSync('sh', ['-n'], { input: scripts.map(({ text }) => `(\n${text})\n`).join('') });
      for (const { path, text, fullText = '' } of scripts) {
        const code = dropComments(text);
        const variables = [...fullText.matchAll(/^([a-z_]+)=/gm)].map(([, name]) => name);
        const missing = [
          ...listFunctions(fullText).filter(
            (name) =>
              !listFunctions(text).includes(name) &&
              new RegExp(`(^ *|[;|&!{(] ?|then |if )${name}\\b(?!=)`, 'm').test(code),
          ),
          ...variables.filter(
            (name) =>
              new RegExp(`\\$\\{?${name}\\b`).test(code) && !new RegExp(`\\b${name}=|for ${name}\\b`).test(code),
          ),
        ];
        expect(missing, path).toEqual([]);
      }
    },
  );

  test.each([
    ['rocky-9', { distro: 'rke2' }, 'install-selinux-policy.sh', /manager='dnf'/, /apt|dpkg|zypp|ostree|pacman|apk/],
    ['fedora-coreos', { distro: 'k3s' }, 'install-selinux-policy.sh', /rpm-ostree install/, /apt|dnf|zypp|pacman|apk/],
    ['sle-micro', { distro: 'k3s' }, 'install-selinux-policy.sh', /zypp\/repos.d/, /apt|dnf|ostree|pacman|apk/],
    ['ubuntu-24.04', { distro: 'kubeadm' }, 'install-kubeadm.sh', /apt-mark hold/, /\brpm\b|dnf|zypp|pacman|apk/],
    [
      'rocky-9',
      { distro: 'kubeadm' },
      'install-kubeadm.sh',
      /install_with_current_key/,
      /apt-get [a-z]|apt_|dpkg|zypp|pacman|apk/,
    ],
  ] as const)("for %s has only that OS's commands: %j, %s", (os, spec, name, own, others) => {
    expect(readScript(spec, os, name)).toMatch(own);
    expect(readScript(spec, os, name)).not.toMatch(others);
  });

  test('for an unknown OS has every package manager', () => {
    const script = readScript({ distro: 'rke2' }, undefined, 'install-selinux-policy.sh');
    expect(script).toContain('for candidate in transactional-update zypper dnf yum apt-get pacman apk');
    for (const command of ['apt-get update', 'rpm-ostree install', 'pacman --sync', 'apk add'])
      expect(script).toContain(command);
  });

  test("that is a step's input is the same for every OS, so that no OS restarts a service", () => {
    const { steps, files } = buildValidPlan({ distro: 'kubeadm' }, buildHostFacts('rocky-9'));
    const inputs = files.filter(
      ({ path }) => path.endsWith('.sh') && steps.some((step) => step.inputs?.includes(path)),
    );
    expect(inputs.map(({ path }) => path)).toEqual([`${FIRST_NODE_DIR}/configure-containerd.sh`]);
    expect(inputs[0].text).toBe(buildValidPlan({ distro: 'kubeadm' }).text(inputs[0].path));
  });

  test.each([
    ['7', 'centos/7'],
    ['8.10', 'centos/8'],
    ['9.6', 'centos/9'],
    ['10.0', 'centos/10'],
    ['42', 'centos/8'],
    ['2023', 'centos/8'],
  ])("chooses for version %s the policy's build %s", (VERSION_ID, build) => {
    const [choice] =
      /^case \$\{VERSION_ID.*/m.exec(readScript({ distro: 'rke2' }, 'rocky-9', 'install-selinux-policy.sh')) ?? [];
    expect(execaSync('sh', ['-c', `${choice}; echo $build`], { env: { VERSION_ID } }).stdout).toBe(build);
  });

  test.each([
    ['ubuntu-24.04', '1.34', { mayUseRpms: false, removesRpms: false, readsOs: false }],
    ['fedora-coreos', '1.34', { mayUseRpms: false, removesRpms: false, readsOs: false }],
    ['rocky-9', '1.34', { mayUseRpms: true, removesRpms: false, readsOs: false }],
    ['centos-7', '1.32', { mayUseRpms: false, removesRpms: true, readsOs: false }],
    // This release has RPMs for only one architecture.
    ['rocky-9', '1.26', { mayUseRpms: true, removesRpms: true, readsOs: true }],
    ['sles-16', '1.34', { mayUseRpms: true, removesRpms: true, readsOs: true }],
  ])('on %s installs RKE2 %s with %j', (os, kubernetes, expected) => {
    const script = readScript({ distro: 'rke2', kubernetes }, os, 'install-rke2.sh');
    const [mayUseRpms, removesRpms, readsOs] = ['method=rpm', 'rpm --erase', 'os-release'].map((text) =>
      script.includes(text),
    );
    expect({ mayUseRpms, removesRpms, readsOs }).toEqual(expected);
  });
});

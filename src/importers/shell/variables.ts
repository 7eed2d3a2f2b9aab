// The variables are those of install.sh in k3s-io/k3s and rancher/rke2.
import { findSecrets } from '../../model/secrets/detector.ts';
import { isSecretSetting } from '../../model/secrets/names.ts';
import { parseProxyUrl, proxySchema } from '../../spec/supply-schema.ts';
import { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, parseIfValid } from '../common/job.ts';
import { reportSecret } from '../common/known-keys.ts';
import { chooseInstallableVersion, reportMissingVersion } from '../common/spec-settings.ts';
import { hasUnknown, reportUnknown } from '../common/unknown-values.ts';
import { buildDropInFix } from '../rancher/config.ts';
import { convertVariable, type Token } from '../rancher/flags.ts';
import type { Install } from './installs.ts';

/** The first of these that is set gives the proxy, since nearly all downloads use HTTPS. */
const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
/** A shorter value, such as `k3s` for a token, also occurs in paths and names. */
const MIN_SECRET_LENGTH = 8;
const ARTIFACTS_FIX = 'For nodes without internet access, set artifacts in the spec.';

export function getInstallerVariable({ product, command, isInstaller }: Install, suffix: string): Token | undefined {
  const value = isInstaller ? command.environment.get(`INSTALL_${product.toUpperCase()}_${suffix}`) : undefined;
  return value?.text === '' ? undefined : value;
}

/** Takes the version of the first node, and reports a node that has another. */
export function takeVersion(job: ImportJob, installs: readonly Install[]): void {
  const requests = installs.flatMap((install) => {
    const suffix = getInstallerVariable(install, 'VERSION') ? 'VERSION' : 'CHANNEL';
    const value = getInstallerVariable(install, suffix);
    return value
      ? ConfigEntry.fromValue(value.text, value, [`INSTALL_${install.product.toUpperCase()}_${suffix}`])
      : [];
  });
  const [first, ...others] = requests;
  const text = first?.text ?? '';
  if (first === undefined || /^(stable|latest|testing)$/.test(text))
    reportMissingVersion(job, first ?? installs[0]?.command ?? { line: 1 }, 'The command names no release');
  else if (hasUnknown(text)) reportUnknown(job, first, [first.name], text, 'Set kubernetes in the spec.');
  else chooseInstallableVersion(job, first, text.replace('%2B', '+'));
  for (const other of others.filter((request) => request.text !== text))
    job.drop(other, 'a spec has one version for all nodes', 'Check kubernetes in the spec.');
}

function takeProxy(job: ImportJob, variables: ReadonlyMap<string, Token>): void {
  const entries = PROXY_VARIABLES.flatMap((name) => {
    const value = variables.get(name);
    return value?.text ? ConfigEntry.fromValue(value.text, value, [name]) : [];
  });
  const fix = 'Check proxy in the spec.';
  for (const entry of entries) {
    const { text = '', key } = entry;
    const { proxy } = job.spec;
    if (hasUnknown(text)) reportUnknown(job, entry, [key], text, fix);
    else if (/^no/i.test(key)) {
      const noProxy = [...new Set([...(proxy?.noProxy ?? []), ...entry.takeWords()])];
      const isValid = (name: string): boolean => proxySchema.safeParse({ url: proxy?.url, noProxy: [name] }).success;
      if (proxy) proxy.noProxy = noProxy.filter(isValid);
      if (!noProxy.every(isValid))
        job.reportDropped(entry, `A part of ${key}`, 'the spec has no proxy for it, or cannot express it', fix);
    } else {
      const url = parseIfValid(parseProxyUrl, text.replace(/(?<=:\/\/).*@/, ''));
      if (url === undefined || url !== (proxy?.url ?? url))
        job.drop(entry, 'a spec has one proxy, with an http or https URL', fix);
      else job.spec.proxy ??= { url };
      if (text.includes('@'))
        reportSecret(job, entry, 'The spec has the URL without its login. Add proxy.credentials: { variable: NAME }.');
    }
  }
}

/** Leaves out the settings that have the value of a variable such as DB_PASSWORD under a name that does not show it. */
export function dropSecretValues(job: ImportJob, { product, command }: Install, root: ConfigEntry): void {
  const secrets = [...command.environment, ...command.withheld]
    .filter(([name, { text }]) => text.length >= MIN_SECRET_LENGTH && !hasUnknown(text) && isSecretSetting(name, text))
    .map(([, { text }]) => text);
  for (const setting of root.remaining)
    for (const entry of setting.shape === 'list' ? setting.remaining : [setting]) {
      const { text = '' } = entry;
      if (!secrets.some((secret) => text.includes(secret)) || findSecrets({ [setting.key]: text }).length > 0) continue;
      entry.take();
      reportSecret(job, entry, buildDropInFix(product, setting.key));
    }
}

/** Converts the variables that reach a node's service to its settings, and reports the others that are meant for it. */
export function takeVariables(job: ImportJob, install: Install): ConfigEntry[] {
  const { product, isInstaller, command } = install;
  const prefix = product.toUpperCase();
  // Scripts also use such names for variables of their own, which they expand into a flag or a file.
  const isExpanded = (name: string): boolean => new RegExp(`\\$\\{?${name}\\b`).test(job.source.text);
  const isOwn = (name: string): boolean => new RegExp(`^(INSTALL_${prefix}|${prefix}|CONTAINERD|KINE)_`).test(name);
  for (const [name, value] of command.withheld) {
    const isSetting = name.startsWith(`INSTALL_${prefix}_`) || convertVariable(product, name, value) !== undefined;
    if (isSetting && !isExpanded(name))
      job.reportDropped(
        value,
        name,
        `${value.cause}, so it has no effect`,
        'If you want the setting, add it to the spec.',
      );
  }
  takeProxy(job, command.environment);
  return [...command.environment].flatMap(([name, value]) => {
    if (!isOwn(name) || value.text === '') return [];
    if (name.startsWith('INSTALL_')) {
      if (new RegExp(`_(VERSION|CHANNEL|EXEC${product === 'rke2' ? '|TYPE' : ''})$`).test(name) && isInstaller)
        return [];
      const fix = /ARTIFACT|SKIP_DOWNLOAD|MIRROR/.test(name) ? ARTIFACTS_FIX : 'Check that you do not need it.';
      job.reportDropped(value, name, 'kubeusher chooses the options of the install script', fix);
      return [];
    }
    const entry = convertVariable(product, name, value);
    const isIgnored = product === 'rke2' && isInstaller;
    if (entry !== undefined && !isIgnored) return entry;
    const reason = isIgnored
      ? "RKE2's install script does not pass it to the service"
      : 'it sets no key of config.yaml';
    if (!isExpanded(name)) job.reportDropped(value, name, reason, 'If you want the setting, add it to the spec.');
    return [];
  });
}

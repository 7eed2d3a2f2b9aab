import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { ManifestFile } from '../manifests/edit/manifest-file.ts';
import { InputError } from '../model/errors.ts';
import { SPEC_FILE } from '../model/folder-paths.ts';
import { readTextFile } from '../spec/text-file.ts';
import { MAX_SETTINGS_BYTES } from '../util/limits.ts';
import { ConfigEntry } from './common/entry.ts';
import { type ConfigFormat, detectConfigFormat, detectTextFormat, type TextFormat } from './detect-format.ts';

/** `rancher` is a config whose keys both k3s and RKE2 have. */
export type RecognisedFormat = ConfigFormat | TextFormat | 'rancher';

export const FORMAT_NAMES: Record<RecognisedFormat, string> = {
  kind: 'a kind config',
  k3d: 'a k3d config',
  kubeadm: 'a kubeadm config',
  terraform: "Terraform's rke_cluster",
  state: 'the Terraform state of an RKE cluster',
  script: 'a k3s or RKE2 install command',
  rke: 'an RKE config',
  k3s: 'a k3s config',
  rke2: 'an RKE2 config',
  rancher: 'a k3s or RKE2 config',
};

const TEXT_EVIDENCE: Record<TextFormat, RegExp> = {
  terraform: /^[ \t]*resource[ \t]+"?rke_cluster\b|"rke_cluster"\s*:/m,
  state: /"type":\s*"rke_cluster"/,
  script: /^[^#\n]{0,500}\b(curl|wget)\b.{0,200}\bget\.(k3s|rke2)\.io|^ExecStart=\S*\/k3s\b/m,
};

/**
 * Returns the format of a file that nobody has said is a config. It asks for more evidence than `import` does, because
 * an Ansible inventory also has `kubernetes_version`, and many programs have `server` and `token`.
 */
export function recogniseConfig(file: string, text: string): RecognisedFormat | undefined {
  const textFormat = detectTextFormat(file, text);
  if (textFormat !== undefined) return TEXT_EVIDENCE[textFormat].test(text) ? textFormat : undefined;
  const looksLike = {
    k3d: /\bk3d\.io\//.test(text),
    kubeadm: /\bkubeadm\.k8s\.io\//.test(text),
    kind: /kind\.(x-k8s|sigs\.k8s)\.io\//.test(text),
    rke: /^nodes:/m.test(text) && /\baddress:/.test(text) && /\bcontrolplane\b/.test(text),
    rancher:
      /^(write-kubeconfig-mode|tls-san|token-file|(cluster|node|kube|kubelet|etcd|flannel|disable)-[\w-]+)\+?:|^(server:.*:(6443|9345)|(cni|profile|disable):)/m.test(
        text,
      ),
  };
  if (basename(file) === SPEC_FILE || !Object.values(looksLike).includes(true)) return undefined;
  try {
    const { roots, fault, isTemplate } = new ManifestFile({ path: file, text });
    if (fault !== undefined || isTemplate) return undefined;
    const documents = roots.filter(({ isSet }) => isSet).map((root) => ConfigEntry.from(root));
    const format = detectConfigFormat(documents, { file, text });
    return looksLike[format === 'k3s' || format === 'rke2' ? 'rancher' : format] ? format : undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.id === 'ambiguous-distro' && looksLike.rancher ? 'rancher' : undefined;
  }
}

/** Reads a regular file of a config's size. Anything else, such as a pipe that could block, gives `undefined`. */
export function peekAtFile(file: string): string | undefined {
  try {
    return statSync(file).isFile() ? (readTextFile(file, MAX_SETTINGS_BYTES) ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}

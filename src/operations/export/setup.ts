import { getKubeadmConfigFile } from '../../distros/kubeadm/config.ts';
import { readFolderFile } from '../../engine/context.ts';
import { getNodeFilePath } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, listWarnings } from '../../model/finding.ts';
import type { PlannedFile } from '../../model/plan.ts';
import { findClusterToken, planKubeadmTokens } from '../../plan/export/kubeadm-tokens.ts';
import { ARTIFACTS_DIR, type NodeFile, type SetupStep, TOKEN_FILE } from '../../plan/export/node-setup.ts';
import { findServerPassword, planRancherTokens } from '../../plan/export/rancher-tokens.ts';
import { selectSteps } from '../../plan/export/select-steps.ts';
import type { SetupParts } from '../../plan/export/setup-script.ts';
import type { TokenPlan, TokenSource } from '../../plan/export/tokens.ts';
import { addUndecidedFixes } from '../../plan/export/undecided-fixes.ts';
import { computeDigest } from '../../util/digest.ts';
import { groupBy } from '../../util/group-by.ts';
import { collectFiles, type SourceFile } from './collect-files.ts';
import { provideSecrets, type SecretFlags } from './secrets.ts';
import type { Target } from './target.ts';
import { findTokenSource, MAKE_TOKEN_FIX, type TokenFlags } from './token-source.ts';

export interface GatheredSetup {
  parts: SetupParts;
  /** The secrets that the export contains, in words. */
  embedded: string[];
  findings: Finding[];
}

const SHORTEST_SAFE_TOKEN = 16;

function planTokens(
  folder: string,
  target: Target,
  source: TokenSource | undefined,
): TokenPlan & { texts: Target['texts'] } {
  const { plan, node, texts } = target;
  const { cluster } = plan;
  const { distro } = cluster;
  const path = distro === 'kubeadm' ? getKubeadmConfigFile(node) : getNodeFilePath(node, 'config.yaml');
  const { own, later } = selectSteps(plan, node);
  const request = { cluster, node, source, steps: own, config: texts.get(path) ?? readFolderFile({ folder }, path) };
  const tokens =
    distro === 'k3s' || distro === 'rke2' ? planRancherTokens(distro, request) : planKubeadmTokens(request);
  return { ...tokens, steps: [...tokens.steps, ...later], texts: new Map([...texts, [path, tokens.config]]) };
}

/** Adds the files that the folder does not have. Those that it has are read from it, with the user's edits. */
function addFiles(target: Target, files: readonly PlannedFile[]): Target {
  const { plan, texts } = target;
  const added = files.filter(({ path }) => !plan.files.some((file) => file.path === path));
  return {
    ...target,
    plan: { ...plan, files: [...plan.files, ...added] },
    texts: new Map([...texts, ...added.map(({ path, text }) => [path, text] as const)]),
  };
}

function toTokenFile(file: NodeFile): SourceFile {
  return { ...file, name: 'token', namedAs: [], isPlaced: true, isGenerated: true, hasFilledReferences: true };
}

/** Gives each path that the steps name a checksum of all that is behind it, so that a step notices a change. */
function computeChecksums(files: readonly SourceFile[]): [string, string][] {
  const pairs = files.flatMap(({ namedAs, content }) =>
    namedAs.map((name) => ({ name, checksum: computeDigest(content) })),
  );
  return [...groupBy(pairs, ({ name }) => name)].map(([name, parts]) => [
    name,
    computeDigest([...new Set(parts.map(({ checksum }) => checksum))].join()),
  ]);
}

function findServerSecret({ plan }: Target, source: TokenSource | undefined): string | undefined {
  if (source === undefined || !('text' in source)) return undefined;
  return plan.cluster.distro === 'kubeadm' ? findClusterToken(source.text) : findServerPassword(source.text);
}

/** The user's own files, or another key of the config, might carry the token too. */
function refuseServerSecret(secret: string, files: readonly SourceFile[]): void {
  const carrier =
    secret.length < SHORTEST_SAFE_TOKEN ? undefined : files.find(({ content }) => content.includes(secret));
  if (carrier === undefined) return;
  const message = `${carrier.path} would carry the server's token to a worker.`;
  throw new InputError('secret-in-export', message, 'Give that file or setting only to the control planes.');
}

function reportRequirements(needsToken: boolean, secret: string | undefined, hasArtifacts: boolean): Finding[] {
  return listWarnings([
    [
      needsToken,
      'export-token-missing',
      `This export has no token, so the node waits until something writes it to ${TOKEN_FILE}.`,
      `Pass --token-command or --token-file, with the same token for every node. ${MAKE_TOKEN_FIX}`,
    ],
    [
      secret !== undefined && secret.length < SHORTEST_SAFE_TOKEN,
      'export-token-weak',
      "The token is so short that it could be guessed from a worker's.",
      MAKE_TOKEN_FIX,
    ],
    [
      hasArtifacts,
      'export-needs-artifacts',
      'The artifacts are too large for an export, so the machine must already have them.',
      `Put a copy of that folder at ${ARTIFACTS_DIR} in the machine's image.`,
    ],
  ]);
}

/** Gathers a node's steps, files, token and secrets. `home` is the set-up's folder on the node. */
export async function gatherSetup(
  folder: string,
  target: Target,
  flags: TokenFlags & SecretFlags,
  home: string,
): Promise<GatheredSetup> {
  const { plan, node } = target;
  const source = findTokenSource(folder, plan.cluster, flags);
  const tokens = planTokens(folder, target, source);
  const fixed = addUndecidedFixes(plan.cluster, node, tokens.steps);
  const collected = await collectFiles(
    folder,
    addFiles({ ...target, texts: tokens.texts }, fixed.files),
    fixed.steps,
    home,
  );
  const secrets = provideSecrets(folder, [...collected.files, ...tokens.files.map(toTokenFile)], flags);
  const serverSecret = findServerSecret(target, source);
  if (serverSecret !== undefined && node.role === 'worker') refuseServerSecret(serverSecret, secrets.files);
  const steps: SetupStep[] = [...collected.downloads, ...fixed.steps];
  const hasToken = source !== undefined && 'text' in source;
  return {
    parts: {
      plan,
      node,
      home,
      steps,
      paths: collected.paths,
      checksums: new Map([...computeChecksums(secrets.files), ...collected.artifacts]),
      configs: secrets.files.filter(({ isPlaced }) => isPlaced),
      inputs: secrets.files.filter(({ isPlaced }) => !isPlaced),
      privatePaths: secrets.privatePaths,
      secretLines: secrets.lines,
    },
    embedded: [
      ...(hasToken ? [node.role === 'worker' ? "the workers' token" : "the cluster's token"] : []),
      ...secrets.embedded.map((name) => `the secret in ${name}`),
    ],
    findings: reportRequirements(
      tokens.needsToken && source === undefined,
      serverSecret,
      plan.cluster.artifacts !== undefined,
    ),
  };
}

import { resolve } from 'node:path';
import { chooseKubectlVersion, findToolDownload, getToolArtifactPath, type ToolDownload } from '../../catalog/tools.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import {
  findToolDownloadOffer,
  findToolPlatform,
  listRequiredTools,
  TOOL_PITFALLS,
} from '../../distros/supply/tools.ts';
import { addToCache, getCacheFolder, getToolFolder, isCached } from '../../engine/tools/cache.ts';
import { BASE_URL_VARIABLE, DownloadError, toMirrorUrl } from '../../engine/tools/download.ts';
import { getWorkstationProxy } from '../../engine/tools/workstation-proxy.ts';
import type { Cluster } from '../../model/cluster.ts';
import { getErrorCode, getErrorMessage, InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { PlanInput } from '../../plan/input.ts';
import { joinWords } from '../../util/text.ts';
import type { Session, ToolDownloads } from '../context.ts';

/** `given`: the user has agreed. `ask`: ask now. `none`: only what the cache already has is used. */
export type Consent = 'given' | 'ask' | 'none';

export interface ToolContext {
  /** The generated folder, which the spec's paths are relative to. */
  folder: string;
  env: NodeJS.ProcessEnv;
}

export interface ProvidedTools {
  /** An error for each tool that was declined or could not be downloaded. */
  findings: Finding[];
  /** The folders to put first on the PATH of the workstation's commands. */
  folders: string[];
  /** Environment variables for those commands. They may contain a password, so they never go into a `Command`. */
  variables: Record<string, string>;
}

export interface MissingTool extends ToolDownload {
  /** The file in the spec's `artifacts` that is used instead of a download. */
  artifact: string | undefined;
}

type Artifacts = Pick<Cluster, 'artifacts' | 'artifactFiles'>;

function listToolDownloads(cluster: Cluster): ToolDownload[] {
  return listRequiredTools(cluster, DISTROS[cluster.distro]).flatMap(
    (tool) => findToolDownloadOffer(cluster, tool) ?? [],
  );
}

async function findUncachedTools(
  tools: readonly ToolDownload[],
  { artifacts = '', artifactFiles }: Artifacts,
  { folder, env }: ToolContext,
): Promise<MissingTool[]> {
  const cached = await Promise.all(tools.map((tool) => isCached(tool, env)));
  return tools
    .filter((_, index) => !cached[index])
    .map((tool) => {
      const path = getToolArtifactPath(tool);
      return { ...tool, artifact: artifactFiles.includes(path) ? resolve(folder, artifacts, path) : undefined };
    });
}

/** Lists the tools that `provideTools` would add to the cache. */
export function listMissingTools(cluster: Cluster, toolContext: ToolContext): Promise<MissingTool[]> {
  return findUncachedTools(listToolDownloads(cluster), cluster, toolContext);
}

export function describeDownloads(tools: readonly MissingTool[], env: NodeJS.ProcessEnv): ToolDownloads {
  return {
    cacheFolder: getCacheFolder(env),
    tools: tools.map(({ name, version, url, artifact }) => ({
      name,
      version,
      source: artifact ?? toMirrorUrl(url, env),
    })),
  };
}

function confirmDownloads(
  tools: readonly MissingTool[],
  { env }: ToolContext,
  { prompter, emit }: Session,
): Promise<boolean> {
  const names = joinWords(tools.map(({ name }) => name));
  if (prompter === undefined) {
    const message = `kubeusher asks before it fetches ${names}, and there is no terminal to ask on.`;
    throw new InputError('consent-needed', message, `Pass --yes to continue, or install ${names}.`);
  }
  emit({ type: 'downloads-proposed', downloads: describeDownloads(tools, env) });
  return prompter.confirm(`Fetch ${names}?`, true);
}

function reportDownloadFailure(tool: MissingTool, error: unknown): Finding {
  if (!(error instanceof DownloadError) && getErrorCode(error) === undefined) throw error;
  const forFile = `Replace the file with ${tool.url}`;
  const forUrl = `Try again, install ${tool.name} yourself, or set ${BASE_URL_VARIABLE} to a mirror. Behind a proxy, set HTTPS_PROXY.`;
  const forDisk = 'Make that path writable, or set XDG_CACHE_HOME to another folder.';
  return {
    id: 'tool-download-failed',
    severity: 'error',
    message: `${tool.name} ${tool.version} could not be fetched. ${getErrorMessage(error)}`,
    fix: error instanceof DownloadError ? (tool.artifact === undefined ? forUrl : forFile) : forDisk,
  };
}

function reportDeclinedTool({ name }: MissingTool): Finding {
  const fix = `Install ${name}, or run the command again and accept the download.`;
  return {
    id: TOOL_PITFALLS.missing,
    severity: 'error',
    message: `The steps need ${name}, which was not fetched.`,
    fix,
  };
}

async function downloadMissingTools(
  tools: readonly ToolDownload[],
  artifacts: Artifacts,
  toolContext: ToolContext,
  session: Session,
  consent: Consent,
): Promise<Omit<ProvidedTools, 'variables'>> {
  const { env } = toolContext;
  const missing = await findUncachedTools(tools, artifacts, toolContext);
  const stillMissing = new Set(missing.map(({ name }) => name));
  const findings: Finding[] = [];
  if (consent === 'ask' && missing.length > 0 && !(await confirmDownloads(missing, toolContext, session))) {
    findings.push(...missing.map(reportDeclinedTool));
  } else if (consent !== 'none') {
    for (const tool of missing) {
      session.emit({ type: 'message', level: 'info', text: `Fetching ${tool.name} ${tool.version}` });
      try {
        await addToCache(tool, { env, signal: session.signal }, tool.artifact);
        stillMissing.delete(tool.name);
      } catch (error) {
        findings.push(reportDownloadFailure(tool, error));
      }
    }
  }
  return {
    findings,
    folders: tools.filter(({ name }) => !stillMissing.has(name)).map((tool) => getToolFolder(tool, env)),
  };
}

/** Prepares what the steps need on the workstation: any missing tools, and the spec's proxy settings. */
export async function provideTools(
  cluster: Cluster,
  folder: string,
  session: Session,
  consent: Consent,
): Promise<ProvidedTools> {
  const { env } = session.workstation;
  // Nothing is downloaded without consent, so a dry run does not need the proxy password.
  const variables = consent === 'none' ? {} : getWorkstationProxy(cluster, folder, env);
  const toolContext = { folder, env: { ...env, ...variables } };
  const { findings, folders } = await downloadMissingTools(
    listToolDownloads(cluster),
    cluster,
    toolContext,
    session,
    consent,
  );
  session.workstation.useTools({ folders, variables });
  return { findings, folders, variables };
}

/** Provides kubectl for an existing cluster, whose version must be queried before there is a plan. */
export async function provideKubectl(
  { spec, lock, workstation, artifactFiles = [] }: PlanInput,
  folder: string,
  session: Session,
  consent: Consent,
): Promise<ProvidedTools> {
  const isWanted = workstation?.tools.kubectl.installed === false && !spec.skip?.includes(TOOL_PITFALLS.missing);
  const platform = isWanted ? findToolPlatform(workstation) : undefined;
  const minor = spec.kubernetes === undefined ? lock?.release.minor : parseMinor(spec.kubernetes);
  const kubectl = platform && findToolDownload('kubectl', chooseKubectlVersion(minor), platform);
  const artifacts = { artifacts: spec.artifacts, artifactFiles };
  const toolContext = { folder, env: session.workstation.env };
  const provided = {
    ...(await downloadMissingTools(kubectl ? [kubectl] : [], artifacts, toolContext, session, consent)),
    variables: {},
  };
  session.workstation.useTools(provided);
  return provided;
}

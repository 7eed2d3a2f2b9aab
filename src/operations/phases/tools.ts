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

export interface ToolSetting {
  /** The generated folder, where the spec's paths start. */
  folder: string;
  env: NodeJS.ProcessEnv;
}

export interface Provided {
  /** Errors: a tool was declined or could not be had. */
  findings: Finding[];
  /** To put first on the PATH of this machine's commands. */
  folders: string[];
  /** To add to their environment. They may hold a password, so they never go into a `Command`. */
  variables: Record<string, string>;
}

export interface MissingTool extends ToolDownload {
  /** The file in the spec's `artifacts` that spares the download. */
  artifact: string | undefined;
}

type Artifacts = Pick<Cluster, 'artifacts' | 'artifactFiles'>;

function offers(cluster: Cluster): ToolDownload[] {
  return listRequiredTools(cluster, DISTROS[cluster.distro]).flatMap(
    (tool) => findToolDownloadOffer(cluster, tool) ?? [],
  );
}

async function uncached(
  tools: readonly ToolDownload[],
  { artifacts = '', artifactFiles }: Artifacts,
  { folder, env }: ToolSetting,
): Promise<MissingTool[]> {
  const cached = await Promise.all(tools.map((tool) => isCached(tool, env)));
  return tools
    .filter((_, index) => !cached[index])
    .map((tool) => {
      const path = getToolArtifactPath(tool);
      return { ...tool, artifact: artifactFiles.includes(path) ? resolve(folder, artifacts, path) : undefined };
    });
}

/** What `provideTools` would add to the cache. */
export function listMissingTools(cluster: Cluster, setting: ToolSetting): Promise<MissingTool[]> {
  return uncached(offers(cluster), cluster, setting);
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
  { env }: ToolSetting,
  { prompter, emit }: Session,
): Promise<boolean> {
  const names = joinWords(tools.map(({ name }) => name));
  if (prompter === undefined) {
    const message = `kubeusher asks before it fetches ${names}, and there is no terminal to ask on.`;
    throw new InputError('consent-needed', message, `Give --yes to go ahead, or install ${names}.`);
  }
  emit({ type: 'downloads-proposed', downloads: describeDownloads(tools, env) });
  return prompter.confirm(`Fetch ${names}?`, true);
}

function failure(tool: MissingTool, error: unknown): Finding {
  if (!(error instanceof DownloadError) && getErrorCode(error) === undefined) throw error;
  const forFile = `Replace the file with ${tool.url}`;
  const forUrl = `Try again, install ${tool.name} yourself, or name a mirror in ${BASE_URL_VARIABLE}. Behind a proxy, set HTTPS_PROXY.`;
  const forDisk = 'Make that path usable, or name another cache in XDG_CACHE_HOME.';
  return {
    id: 'tool-download-failed',
    severity: 'error',
    message: `${tool.name} ${tool.version} could not be fetched. ${getErrorMessage(error)}`,
    fix: error instanceof DownloadError ? (tool.artifact === undefined ? forUrl : forFile) : forDisk,
  };
}

function declined({ name }: MissingTool): Finding {
  const fix = `Install it, or run this again and accept.`;
  return {
    id: TOOL_PITFALLS.missing,
    severity: 'error',
    message: `The steps need ${name}, which was not fetched.`,
    fix,
  };
}

async function provide(
  tools: readonly ToolDownload[],
  artifacts: Artifacts,
  setting: ToolSetting,
  session: Session,
  consent: Consent,
): Promise<Omit<Provided, 'variables'>> {
  const { env } = setting;
  const missing = await uncached(tools, artifacts, setting);
  const lacking = new Set(missing.map(({ name }) => name));
  const findings: Finding[] = [];
  if (consent === 'ask' && missing.length > 0 && !(await confirmDownloads(missing, setting, session))) {
    findings.push(...missing.map(declined));
  } else if (consent !== 'none') {
    for (const tool of missing) {
      session.emit({ type: 'message', level: 'info', text: `Fetching ${tool.name} ${tool.version}` });
      try {
        await addToCache(tool, { env, signal: session.signal }, tool.artifact);
        lacking.delete(tool.name);
      } catch (error) {
        findings.push(failure(tool, error));
      }
    }
  }
  return { findings, folders: tools.filter(({ name }) => !lacking.has(name)).map((tool) => getToolFolder(tool, env)) };
}

/** Makes ready what the steps need on this machine: the tools that it lacks, and the spec's proxy. */
export async function provideTools(
  cluster: Cluster,
  folder: string,
  session: Session,
  consent: Consent,
): Promise<Provided> {
  const { env } = session.workstation;
  // Nothing goes out without consent, so a dry run needs no password.
  const variables = consent === 'none' ? {} : getWorkstationProxy(cluster, folder, env);
  const setting = { folder, env: { ...env, ...variables } };
  const { findings, folders } = await provide(offers(cluster), cluster, setting, session, consent);
  session.workstation.equip({ folders, variables });
  return { findings, folders, variables };
}

/** For a cluster that is already running, which must be asked for its version before there is a plan. */
export async function provideKubectl(
  { spec, lock, workstation, artifactFiles = [] }: PlanInput,
  folder: string,
  session: Session,
  consent: Consent,
): Promise<Provided> {
  const isWanted = workstation?.tools.kubectl.installed === false && !spec.skip?.includes(TOOL_PITFALLS.missing);
  const platform = isWanted ? findToolPlatform(workstation) : undefined;
  const minor = spec.kubernetes === undefined ? lock?.release.minor : parseMinor(spec.kubernetes);
  const kubectl = platform && findToolDownload('kubectl', chooseKubectlVersion(minor), platform);
  const artifacts = { artifacts: spec.artifacts, artifactFiles };
  const setting = { folder, env: session.workstation.env };
  const provided = {
    ...(await provide(kubectl ? [kubectl] : [], artifacts, setting, session, consent)),
    variables: {},
  };
  session.workstation.equip(provided);
  return provided;
}

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { upload } from '../../host/transport/shell-files.ts';
import { type Command, quoteShellWord } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { type Action, asRoot, NODE_DIR, type Placement, PROXY_FILE, type Step, type Warn } from '../../model/step.ts';
import { formatAction } from '../../plan/render/describe.ts';
import { complaintOf, execute, outputOf, query, runOrFail } from '../commands.ts';
import { folderText, type StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { adopt } from '../kubeconfig/adopt-kubeconfig.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { isSupplyStep, removeFiles } from '../removal/unwanted-files.ts';
import { noteChecksum } from '../state/checksums.ts';
import { checkAll } from './conditions.ts';
import { noteCordons, restoreCordons } from './cordons.ts';
import { fetchIfEdited, keepEditedFiles } from './edited-files.ts';
import { fillReferences } from './fill-references.ts';
import { dropCopies, keepCopy, keepOriginal, noteUndo } from './host-changes.ts';
import { updateKubeadmConfig } from './kubeadm-config.ts';
import { reboot } from './reboot.ts';
import { filledText, reveal } from './secrets.ts';

/**
 * Passes as soon as a pod is up, however long that takes: a webhook, an aggregated API, or the controller manager, which
 * gives each namespace its default service account and, before 1.24, each account its token.
 */
const NOT_UP_YET =
  /failed calling webhook.{0,400}(no endpoints available|connection refused)|is currently unable to handle the request|serviceaccount "default" not found|No API token found for service account/;
/** Passes within moments if the same files hold what is missing, and otherwise never. */
const NOT_THERE_YET = /no matches for kind|namespaces "[^"]+" not found|serviceaccount "[^"]+" not found/;
const SHORT_TRIES = 3;

// Read whole, so that no program in it can swallow the rest.
const RUN_STDIN = `if [ -r ${PROXY_FILE} ]; then set -a; . ${PROXY_FILE}; set +a; fi; eval "$(cat)"`;

async function submit(attempt: StepContext, command: Command, input?: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    attempt.output.length = 0;
    const result = await execute(attempt, command, input);
    if (result.exitCode === 0) return;
    const mayPass = NOT_UP_YET.test(result.stderr) || (tries < SHORT_TRIES && NOT_THERE_YET.test(result.stderr));
    if (!mayPass) throw new StepError(complaintOf(command, result));
    await sleep(attempt.pollMs, undefined, { signal: attempt.signal });
  }
}

async function put(
  attempt: StepContext,
  step: Step,
  to: string,
  text: string,
  mode: number,
  warn: Warn,
): Promise<void> {
  const there = await query(attempt, asRoot('cat', '--', to));
  if (there.exitCode === 0 && there.stdout === text) return;
  const isFirst = await keepOriginal(attempt, step, to);
  if (!isFirst && isSupplyStep(step.id)) {
    // A backup would keep the credentials of a proxy or mirror that is gone.
    await fetchIfEdited(attempt, step, to, warn);
    await dropCopies(attempt, to);
  } else if (!isFirst) await keepCopy(attempt, to);
  if (!to.startsWith(`${NODE_DIR}/`)) await noteChecksum(attempt, step, to, text);
  await attempt.host.write(to, text, { mode, root: true });
}

async function install(
  attempt: StepContext,
  step: Step,
  placement: Placement & { mode: number },
  warn: Warn,
): Promise<void> {
  attempt.log.write(`${placement.file} -> ${placement.to}`);
  const isSecret = hasReferences(folderText(attempt, placement.file));
  await put(attempt, step, placement.to, await filledText(attempt, placement), isSecret ? 0o600 : placement.mode, warn);
  // A file that had the right text was not written again.
  if (isSecret) await outputOf(attempt, asRoot('chmod', '600', '--', placement.to));
}

function filledScript(attempt: StepContext, file: string): string {
  return fillReferences(attempt.folder, file, folderText(attempt, file));
}

async function act(attempt: StepContext, step: Step, action: Action, warn: Warn): Promise<void> {
  switch (action.kind) {
    case 'run':
      return runOrFail(attempt, action.command, action.stdinFile && filledScript(attempt, action.stdinFile));
    case 'script': {
      const path = action.firstOnPath === undefined ? '' : `PATH=${quoteShellWord(action.firstOnPath)}:$PATH; `;
      const command = buildScriptCommand(action.file, path + RUN_STDIN, action.args ?? []);
      return runOrFail(attempt, command, filledScript(attempt, action.file), formatAction(action)[0]);
    }
    case 'submit':
      return submit(attempt, action.command, action.input);
    case 'pipe':
      return runOrFail(attempt, action.to, await outputOf(attempt, action.from));
    case 'install':
      return install(attempt, step, action, warn);
    case 'upload': {
      if ((await checkAll(attempt, [{ ...action, kind: 'uploaded' }])).holds) return;
      attempt.report(`sending ${action.file}`);
      await keepOriginal(attempt, step, action.to);
      return upload(attempt.host, resolve(attempt.folder, action.file), action.to, action.mode, attempt.signal);
    }
    case 'hand-over':
      return put(attempt, step, action.to, `${await reveal(attempt, action.secret)}\n`, 0o600, warn);
    case 'back-up':
      return keepCopy(attempt, action.path);
    case 'remove-files':
      return removeFiles(attempt, step, action, warn);
    case 'keep-edited':
      return keepEditedFiles(attempt, step, action, warn);
    case 'run-unless-found':
      // Not a condition, since a test that fails or is cut off must stop the step.
      return (await outputOf(attempt, action.test)) === '' ? runOrFail(attempt, action.command) : warn(action.finding);
    case 'own-script':
      return runOrFail(
        attempt,
        buildScriptCommand(action.name, action.text, action.args),
        undefined,
        formatAction(action)[0],
      );
    case 'update-kubeadm-config':
      return updateKubeadmConfig(attempt, action, warn);
    case 'reboot':
      return reboot(attempt);
    case 'note-cordons':
      return noteCordons(attempt, action, warn);
    case 'restore-cordons':
      return restoreCordons(attempt, action);
    case 'kubeconfig':
      return attempt.report(`context ${await adopt(attempt, await fetchKubeconfig(attempt, action), action.context)}`);
  }
}

export async function perform(attempt: StepContext, step: Step, action: Action, warn: Warn): Promise<void> {
  if (action.unless !== undefined && (await checkAll(attempt, [action.unless])).holds) return;
  // A check that was cut off has not failed.
  attempt.signal.throwIfAborted();
  if (action.undo !== undefined) await noteUndo(attempt, step, action.undo);
  await act(attempt, step, action, warn);
}

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { uploadFile } from '../../host/transport/shell-files.ts';
import { type Command, quoteShellWord } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { type Action, asRoot, NODE_DIR, type Placement, PROXY_FILE, type Step, type Warn } from '../../model/step.ts';
import { NOT_THERE_YET, NOT_THERE_YET_TRIES, NOT_UP_YET } from '../../model/submit-errors.ts';
import { formatAction } from '../../plan/render/describe.ts';
import { execute, findFailureCause, query, queryOutput, runOrFail } from '../commands.ts';
import { readFolderFile, type StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { installKubeconfig } from '../kubeconfig/install-kubeconfig.ts';
import { isDownloadConfigStep, removeFiles } from '../removal/unwanted-files.ts';
import { recordChecksum } from '../state/checksums.ts';
import { checkConditions } from './conditions.ts';
import { recordCordons, restoreCordons } from './cordons.ts';
import { fetchIfEdited, keepEditedFiles } from './edited-files.ts';
import { fillReferences } from './fill-references.ts';
import { backUpFile, backUpOriginal, recordUndo, removeBackups } from './host-changes.ts';
import { updateKubeadmConfig } from './kubeadm-config.ts';
import { updateNodes } from './node-settings.ts';
import { reboot } from './reboot.ts';
import { readFilledFile, resolveSecret } from './secrets.ts';

// The script is read in full before it runs, so that no command in it can consume the rest from standard input.
const RUN_STDIN = `if [ -r ${PROXY_FILE} ]; then set -a; . ${PROXY_FILE}; set +a; fi; eval "$(cat)"`;

async function submit(context: StepContext, command: Command, input?: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    context.output.length = 0;
    const result = await execute(context, command, input);
    if (result.exitCode === 0) return;
    const isRetryable =
      NOT_UP_YET.test(result.stderr) || (tries < NOT_THERE_YET_TRIES && NOT_THERE_YET.test(result.stderr));
    if (!isRetryable) throw new StepError(findFailureCause(command, result));
    await sleep(context.pollMs, undefined, { signal: context.signal });
  }
}

async function writeHostFile(
  context: StepContext,
  step: Step,
  to: string,
  text: string,
  mode: number,
  warn: Warn,
): Promise<void> {
  const current = await query(context, asRoot('cat', '--', to));
  if (current.exitCode === 0 && current.stdout === text) return;
  const isFirst = await backUpOriginal(context, step, to);
  if (!isFirst && isDownloadConfigStep(step.id)) {
    // A backup would keep the credentials of a proxy or mirror that is no longer used.
    await fetchIfEdited(context, step, to, warn);
    await removeBackups(context, to);
  } else if (!isFirst) await backUpFile(context, to);
  if (!to.startsWith(`${NODE_DIR}/`)) await recordChecksum(context, step, to, text);
  await context.host.write(to, text, { mode, root: true });
}

async function install(
  context: StepContext,
  step: Step,
  placement: Placement & { mode: number },
  warn: Warn,
): Promise<void> {
  context.log.write(`${placement.file} -> ${placement.to}`);
  const isSecret = hasReferences(readFolderFile(context, placement.file));
  await writeHostFile(
    context,
    step,
    placement.to,
    await readFilledFile(context, placement),
    isSecret ? 0o600 : placement.mode,
    warn,
  );
  // A file that already had the right content was not rewritten, so its mode may still be too open.
  if (isSecret) await queryOutput(context, asRoot('chmod', '600', '--', placement.to));
}

function readFilledScript(context: StepContext, file: string): string {
  return fillReferences(context.folder, file, readFolderFile(context, file));
}

async function runAction(context: StepContext, step: Step, action: Action, warn: Warn): Promise<void> {
  switch (action.kind) {
    case 'run':
      return runOrFail(context, action.command, action.stdinFile && readFilledScript(context, action.stdinFile));
    case 'script': {
      const path = action.firstOnPath === undefined ? '' : `PATH=${quoteShellWord(action.firstOnPath)}:$PATH; `;
      const command = buildScriptCommand(action.file, path + RUN_STDIN, action.args ?? []);
      return runOrFail(context, command, readFilledScript(context, action.file), formatAction(action)[0]);
    }
    case 'submit':
      return submit(context, action.command, action.input);
    case 'pipe':
      return runOrFail(context, action.to, await queryOutput(context, action.from));
    case 'install':
      return install(context, step, action, warn);
    case 'upload': {
      if ((await checkConditions(context, [{ ...action, kind: 'uploaded' }])).isMet) return;
      context.report(`sending ${action.file}`);
      await backUpOriginal(context, step, action.to);
      return uploadFile(context.host, resolve(context.folder, action.file), action.to, action.mode, context.signal);
    }
    case 'hand-over':
      return writeHostFile(context, step, action.to, `${await resolveSecret(context, action.secret)}\n`, 0o600, warn);
    case 'back-up':
      return backUpFile(context, action.path);
    case 'remove-files':
      return removeFiles(context, step, action, warn);
    case 'keep-edited':
      return keepEditedFiles(context, step, action, warn);
    case 'run-unless-found':
      // The test is not a condition, because a test that fails or is interrupted must stop the step.
      return (await queryOutput(context, action.test)) === ''
        ? runOrFail(context, action.command)
        : warn(action.finding);
    case 'own-script':
      return runOrFail(
        context,
        buildScriptCommand(action.name, action.text, action.args),
        undefined,
        formatAction(action)[0],
      );
    case 'update-kubeadm-config':
      return updateKubeadmConfig(context, action, warn);
    case 'update-nodes':
      return updateNodes(context, action);
    case 'reboot':
      return reboot(context);
    case 'note-cordons':
      return recordCordons(context, action, warn);
    case 'restore-cordons':
      return restoreCordons(context, action);
    case 'kubeconfig':
      return context.report(
        `context ${await installKubeconfig(context, await fetchKubeconfig(context, action), action.context)}`,
      );
  }
}

export async function performAction(context: StepContext, step: Step, action: Action, warn: Warn): Promise<void> {
  if (action.unless !== undefined && (await checkConditions(context, [action.unless])).isMet) return;
  // An interrupted check must not be taken for an unmet condition.
  context.signal.throwIfAborted();
  if (action.undo !== undefined) await recordUndo(context, step, action.undo);
  await runAction(context, step, action, warn);
}

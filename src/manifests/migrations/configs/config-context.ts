import { parseMinor } from '../../../catalog/versions.ts';
import type { Severity } from '../../../model/finding.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Upgrade } from '../migration.ts';

/**
 * The context for upgrading one config: the object that its findings point to, and the minors of the upgrade.
 * Other code parses the messages of the form "Dropped (or Renamed) SETTING … from 1.N", so keep that form.
 */
export class ConfigContext {
  readonly to: number;
  readonly from: number;
  /** The target as messages name it, such as "Kubernetes 1.34". */
  readonly targetName: string;

  constructor(
    private readonly upgrade: Upgrade,
    readonly object: KubeObject,
  ) {
    this.to = upgrade.target.to;
    this.from = upgrade.target.from;
    this.targetName = `Kubernetes 1.${this.to}`;
  }

  reportChange(id: string, at: Cursor, message: string): void {
    this.upgrade.reportChange(id, this.object, at, message, 'Nothing more to do.');
  }

  report(severity: Severity, id: string, at: Cursor, message: string, fix: string): void {
    this.upgrade.report(severity, id, this.object, at, message, fix);
  }

  /**
   * Returns whether to make a change that starts with this minor: the target needs it, and the running cluster accepts
   * it. A change that only the running cluster prevents is reported as deferred.
   */
  checkDue(since: number, at: Cursor, change: string): boolean {
    return since <= this.to && this.upgrade.checkAvailable(since, this.object, at, change);
  }

  /**
   * Reports a removed setting. With `loss`, the removal changes how the cluster behaves, so the finding is a warning.
   */
  reportDropped(id: string, at: Cursor, message: string, loss?: { effect: string; fix: string }): void {
    if (loss === undefined) this.reportChange(id, at, message);
    else this.report('warning', id, at, `${message} ${loss.effect}`, loss.fix);
  }

  /** The user chooses which release to run, so a pinned version is reported but not changed. */
  checkPinnedVersion(at: Cursor, version: string | undefined, fix = `Set it to a release of 1.${this.to}.`): void {
    if (version === undefined || !/^(?:[\w-]+[-/])?v?1\.\d+/.test(version) || parseMinor(version) === this.to) return;
    const message = `${at.path.at(-1)} pins Kubernetes 1.${parseMinor(version)}, and the target is 1.${this.to}.`;
    this.report('warning', 'config-version-pinned', at, message, fix);
  }
}

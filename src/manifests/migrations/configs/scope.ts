import { minorOf } from '../../../catalog/versions.ts';
import type { Severity } from '../../../model/finding.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Upgrade } from '../migration.ts';

/** One config within an upgrade: where its findings point, and the minors that it is moved between. */
export class Scope {
  readonly to: number;
  readonly from: number;
  /** As messages name it. */
  readonly target: string;

  constructor(
    private readonly upgrade: Upgrade,
    readonly object: KubeObject,
  ) {
    this.to = upgrade.target.to;
    this.from = upgrade.target.from;
    this.target = `Kubernetes 1.${this.to}`;
  }

  changed(id: string, at: Cursor, message: string): void {
    this.upgrade.changed(id, this.object, at, message, 'Nothing more to do.');
  }

  report(severity: Severity, id: string, at: Cursor, message: string, fix: string): void {
    this.upgrade.report(severity, id, this.object, at, message, fix);
  }

  /** Whether the target calls for a change that begins with this minor, and the cluster is ready for it. */
  needs(since: number, at: Cursor, what: string): boolean {
    return since <= this.to && this.upgrade.isDue(since, this.object, at, what);
  }

  /** A setting that was taken out. With `loss`, the cluster behaves differently for it. */
  dropped(id: string, at: Cursor, message: string, loss?: { effect: string; fix: string }): void {
    if (loss === undefined) this.changed(id, at, message);
    else this.report('warning', id, at, `${message} ${loss.effect}`, loss.fix);
  }

  /** Which release to run is the user's choice, so a pinned one is only reported. */
  checkPinnedVersion(at: Cursor, version: string | undefined, fix = `Set it to a release of 1.${this.to}.`): void {
    if (version === undefined || !/^(?:[\w-]+[-/])?v?1\.\d+/.test(version) || minorOf(version) === this.to) return;
    const message = `${at.path.at(-1)} pins Kubernetes 1.${minorOf(version)}, and the target is 1.${this.to}.`;
    this.report('warning', 'config-version-pinned', at, message, fix);
  }
}

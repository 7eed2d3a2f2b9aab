import type { Finding, Severity } from '../../model/finding.ts';
import type { PodSecurityLevel } from '../../model/spec.ts';
import type { Cursor } from '../edit/cursor.ts';
import { type KubeObject, locateObject, type ManifestFile } from '../edit/manifest-file.ts';

export interface UpgradeTarget {
  /** The minor to upgrade to. */
  to: number;
  /** Only changes that a cluster on this minor accepts are made. Without `--from` it equals `to`. */
  from: number;
  /** Whether namespaces get `enforce` labels in addition to `warn` and `audit`. Unset if the user has not chosen. */
  enforce?: boolean;
  /** The Pod Security level of the spec that this file belongs to. */
  findSpecLevel?(path: string): PodSecurityLevel | undefined;
  /** Which part of the migration from PodSecurityPolicy to skip: only the removal of the policies, or all of it. */
  skips?: 'policy-removal' | 'policy-migration';
  /** The input comes from a template, so an object that lacks required fields is still not a patch. */
  hasNoPatches?: boolean;
}

/** All the input of one `upgrade` run. Migrations edit its objects in place, and report what they did. */
export class Upgrade {
  readonly findings: Finding[] = [];
  readonly objects: KubeObject[];
  /** Kustomize patches and similar partial objects, whose missing fields are set elsewhere. */
  readonly partial = new Set<KubeObject>();

  /** Returns the namespace that the object is applied to, which its kustomization may set. */
  resolveNamespace = (object: KubeObject): string | undefined => object.namespace;

  constructor(
    readonly files: readonly ManifestFile[],
    readonly target: UpgradeTarget,
  ) {
    this.objects = files.flatMap((file) => file.objects);
  }

  /** Reports an edit. `message` says what was changed, and `fix` gives the reason or details. */
  reportChange(id: string, object: KubeObject, at: Cursor, message: string, fix: string): void {
    this.report('info', id, object, at, message, fix);
  }

  /**
   * Severity `error` means that the target rejects the object, or that it will not work there, so the user must act.
   */
  report(severity: Severity, id: string, object: KubeObject, at: Cursor, message: string, fix: string): void {
    this.findings.push({ id, severity, message, fix, ...locateObject(object, at) });
  }

  /**
   * Returns whether the running cluster accepts a change that needs this minor. If not, reports the change as deferred.
   */
  checkAvailable(since: number, object: KubeObject, at: Cursor, change: string): boolean {
    if (since <= this.target.from) return true;
    const message = `${change} is deferred until the cluster runs Kubernetes 1.${since}.`;
    this.report(
      'warning',
      'change-deferred',
      object,
      at,
      message,
      `Once the cluster runs 1.${since}, upgrade the files again.`,
    );
    return false;
  }
}

export type Migration = (upgrade: Upgrade) => void;

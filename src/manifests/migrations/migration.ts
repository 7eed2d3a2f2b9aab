import type { Finding, Severity } from '../../model/finding.ts';
import type { Level } from '../../model/spec.ts';
import type { Cursor } from '../edit/cursor.ts';
import { type KubeObject, type ManifestFile, placeOf } from '../edit/manifest-file.ts';

export interface Target {
  /** The minor to upgrade to. */
  to: number;
  /** Only changes that a cluster on this minor accepts are made. Without `--from` it equals `to`. */
  from: number;
  /** Whether namespaces get `enforce` labels, not only `warn` and `audit`. Absent if the user has not chosen. */
  enforce?: boolean;
  /** The Pod Security level of the spec that this file belongs to. */
  findSpecLevel?(path: string): Level | undefined;
  /** What is left out of the move away from PodSecurityPolicy: its last step, or all of it. */
  skips?: 'policy-removal' | 'policy-migration';
}

/** All the input of one `upgrade`. Migrations edit its objects in place, and say what they did. */
export class Upgrade {
  readonly findings: Finding[] = [];
  readonly objects: KubeObject[];
  /** kustomize patches and their like: parts of objects, whose missing fields are somewhere else. */
  readonly partial = new Set<KubeObject>();

  /** Where the object ends up, which its kustomization may decide. */
  namespaceOf = (object: KubeObject): string | undefined => object.namespace;

  constructor(
    readonly files: readonly ManifestFile[],
    readonly target: Target,
  ) {
    this.objects = files.flatMap((file) => file.objects);
  }

  /** An edit that was made. */
  changed(id: string, object: KubeObject, at: Cursor, message: string, fix: string): void {
    this.report('info', id, object, at, message, fix);
  }

  /** `error`: the target will refuse the object, or it will not work there, and a person must act. */
  report(severity: Severity, id: string, object: KubeObject, at: Cursor, message: string, fix: string): void {
    this.findings.push({ id, severity, message, fix, ...placeOf(object, at) });
  }

  /** Whether a change that needs this minor can be made now. If not, it is listed with the version that it waits for. */
  isDue(since: number, object: KubeObject, at: Cursor, what: string): boolean {
    if (since <= this.target.from) return true;
    const message = `${what} waits for Kubernetes 1.${since}.`;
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

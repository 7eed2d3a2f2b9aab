export const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface Toleration {
  key: string;
  operator: 'Exists';
  effect: string;
}

/** The taint of kubeadm's and kind's control planes. */
export const CONTROL_PLANE_TAINT = 'node-role.kubernetes.io/control-plane:NoSchedule';

/** Splits `key=value:Effect` or `key:Effect`. */
export function splitTaint(text: string): Taint {
  const [, key = '', value, effect = ''] = /^([^=:]*)(?:=([^:]*))?(?::(.*))?$/s.exec(text) ?? [];
  return { key, ...(value && { value }), effect };
}

/** Drops the value. A node has at most one taint for each key and effect. */
export const toTaintId = (taint: string): string => taint.replace(/=.*:/, ':');

/** Leaves out the taints that the scheduler only tries to respect. */
export function filterBlockingTaints(taints: readonly string[] = []): string[] {
  return taints.filter((taint) => /:No(Schedule|Execute)$/.test(taint));
}

export function toTolerations(taints: readonly string[]): Toleration[] {
  const distinct = new Map(taints.map(splitTaint).map(({ key, effect }) => [`${key}:${effect}`, { key, effect }]));
  return [...distinct.values()].map(({ key, effect }) => ({ key, operator: 'Exists', effect }));
}

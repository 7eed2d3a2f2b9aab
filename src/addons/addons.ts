import { listOptionalAddons, listSlotChoices, type Slot } from '../model/spec.ts';
import type { Addon, AddonInstaller } from './addon.ts';
import { bridge } from './bridge.ts';
import { calico } from './calico.ts';
import { canal } from './canal.ts';
import { certManager } from './cert-manager.ts';
import { cilium } from './cilium.ts';
import { flannel } from './flannel.ts';
import { hello } from './hello.ts';
import { kindnet } from './kindnet.ts';
import { kubeVip } from './kube-vip.ts';
import { kubeletCsrApprover } from './kubelet-csr-approver.ts';
import { localPath } from './local-path.ts';
import { longhorn } from './longhorn.ts';
import { metallb } from './metallb.ts';
import { metricsServer } from './metrics-server.ts';
import { nginx } from './nginx.ts';
import { registry } from './registry.ts';
import { traefik } from './traefik.ts';

/** Menus, help and the schema offer the add-ons in this order, and those without a slot are installed in it. */
export const ADDONS: readonly Addon[] = [
  flannel,
  canal,
  calico,
  cilium,
  bridge,
  kindnet,
  traefik,
  nginx,
  kubeVip,
  metallb,
  localPath,
  longhorn,
  certManager,
  registry,
  hello,
  kubeletCsrApprover,
  metricsServer,
];

export const CNIS: readonly string[] = listSlotChoices(ADDONS, 'cni');
export const INGRESSES: readonly string[] = listSlotChoices(ADDONS, 'ingress');
export const OPTIONAL_ADDONS: readonly Addon[] = listOptionalAddons(ADDONS);

/** An unknown name is a bug, because the schemas of the spec and the lock reject it. */
export function getAddon(name: string): Addon {
  const addon = ADDONS.find((listed) => listed.name === name);
  if (addon === undefined) throw new Error(`There is no add-on named ${name}.`);
  return addon;
}

/** Finds the installer of the add-on that has this Helm release. */
export function findInstaller({ name, namespace }: { name: string; namespace: string }): AddonInstaller | undefined {
  return ADDONS.map(({ installer }) => installer).find(
    (installer) => installer?.chart?.name === name && installer.namespace?.name === namespace,
  );
}

/** Finds the add-on to recommend in place of one that has reached its end of life. */
export function findMaintainedAddon(slot: Slot | undefined): Addon | undefined {
  return ADDONS.find((addon) => addon.slot === slot && addon.installer && addon.endOfLife === undefined);
}

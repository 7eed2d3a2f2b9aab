import { listSlotChoices, type Slot } from '../model/spec.ts';
import type { Addon } from './addon.ts';
import { bridge } from './bridge.ts';
import { calico } from './calico.ts';
import { canal } from './canal.ts';
import { cilium } from './cilium.ts';
import { flannel } from './flannel.ts';
import { kindnet } from './kindnet.ts';
import { nginx } from './nginx.ts';
import { traefik } from './traefik.ts';

/** Menus, help and the schema offer the add-ons of each slot in this order. */
export const ADDONS: readonly Addon[] = [flannel, canal, calico, cilium, bridge, kindnet, traefik, nginx];

export const CNIS: readonly string[] = listSlotChoices(ADDONS, 'cni');
export const INGRESSES: readonly string[] = listSlotChoices(ADDONS, 'ingress');

/** An unknown name is a bug, because the schemas of the spec and the lock reject it. */
export function getAddon(name: string): Addon {
  const addon = ADDONS.find((listed) => listed.name === name);
  if (addon === undefined) throw new Error(`There is no add-on named ${name}.`);
  return addon;
}

/** Finds the add-on to recommend in place of one that has reached its end of life. */
export function findMaintainedAddon(slot: Slot): Addon | undefined {
  return ADDONS.find((addon) => addon.slot === slot && addon.installer && addon.endOfLife === undefined);
}

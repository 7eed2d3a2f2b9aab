import { KIND_IMAGES } from '../../../catalog/kind.ts';
import { minorOf } from '../../../catalog/versions.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { tagOf } from './edits.ts';
import { upgradeJsonPatches } from './kind-json-patches.ts';
import { upgradeMergePatches } from './kind-merge-patches.ts';
import type { Scope } from './scope.ts';
import { dropsApi, dropsGate, pruneSwitches } from './switches.ts';

const V1ALPHA3 = 'kind.sigs.k8s.io/v1alpha3';
const V1ALPHA4 = 'kind.x-k8s.io/v1alpha4';
const OLD_SERVICE_SUBNET = '10.96.0.0/12';
const [OLD_JSON_PATCHES, JSON_PATCHES] = ['kubeadmConfigPatchesJson6902', 'kubeadmConfigPatchesJSON6902'];

function checkImage(scope: Scope, image: Cursor): void {
  const known = KIND_IMAGES.find(({ tag }) => minorOf(tag) === scope.to);
  const fix = known
    ? `Use kindest/node:${known.tag}@sha256:${known.digest}, built for kind ${known.kind}.`
    : `No node image for 1.${scope.to} is known: look in kind's release notes.`;
  scope.checkPinnedVersion(image, tagOf(image.text), fix);
}

function keepSubnets(scope: Scope, networking: Cursor): void {
  const [pods, services] = [networking.at('podSubnet'), networking.at('serviceSubnet')];
  if (networking.at('ipFamily').text !== 'ipv6') {
    // A Service with a fixed address outside the new, smaller range would be refused.
    if (services.setDefault(OLD_SERVICE_SUBNET, ['apiVersion']))
      scope.changed('kind-default', services, `Wrote out v1alpha3's default serviceSubnet, ${OLD_SERVICE_SUBNET}.`);
  } else if (!pods.isSet) {
    // Each node takes a /64, so the old default would serve only one.
    scope.changed('kind-default', pods, 'The default IPv6 podSubnet grows from a /64 to the /56 that contains it.');
  }
}

function moveToV1alpha4(scope: Scope, root: Cursor): void {
  scope.changed('config-api-version', root.at('apiVersion'), `Moved the kind config to ${V1ALPHA4}.`);
  root.at('apiVersion').set(V1ALPHA4);
  keepSubnets(scope, root.at('networking'));
}

export function upgradeKind(scope: Scope): void {
  const { root, apiVersion } = scope.object;
  if (apiVersion !== V1ALPHA3 && apiVersion !== V1ALPHA4) {
    const fix = `Write it as a Cluster of ${V1ALPHA4}.`;
    scope.report('error', 'config-too-old', root.at('apiVersion'), `kind does not read ${apiVersion}.`, fix);
    return;
  }
  if (apiVersion === V1ALPHA3) moveToV1alpha4(scope, root);
  pruneSwitches(scope, root.at('featureGates'), dropsGate);
  pruneSwitches(scope, root.at('runtimeConfig'), dropsApi);
  for (const holder of [root, ...root.at('nodes').items()]) {
    checkImage(scope, holder.at('image'));
    upgradeMergePatches(scope, holder.at('kubeadmConfigPatches'));
    const old = holder.at(OLD_JSON_PATCHES);
    upgradeJsonPatches(scope, old.exists ? old : holder.at(JSON_PATCHES));
    if (!old.exists) continue;
    scope.changed('kind-patch', old, `Renamed ${OLD_JSON_PATCHES} to ${JSON_PATCHES}.`);
    old.rename(JSON_PATCHES);
  }
}

import { KIND_IMAGES } from '../../../catalog/kind.ts';
import { parseMinor } from '../../../catalog/versions.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { ConfigContext } from './config-context.ts';
import { dropsApi, dropsGate, pruneSwitches } from './drop-rules.ts';
import { parseImageTag } from './edits.ts';
import { upgradeJsonPatches } from './kind-json-patches.ts';
import { upgradeMergePatches } from './kind-merge-patches.ts';

const V1ALPHA3 = 'kind.sigs.k8s.io/v1alpha3';
const V1ALPHA4 = 'kind.x-k8s.io/v1alpha4';
const OLD_SERVICE_SUBNET = '10.96.0.0/12';
const [OLD_JSON_PATCHES, JSON_PATCHES] = ['kubeadmConfigPatchesJson6902', 'kubeadmConfigPatchesJSON6902'];

function checkImage(context: ConfigContext, image: Cursor): void {
  const known = KIND_IMAGES.find(({ tag }) => parseMinor(tag) === context.to);
  const fix = known
    ? `Use kindest/node:${known.tag}@sha256:${known.digest}, built for kind ${known.kind}.`
    : `No node image for 1.${context.to} is known. Look for one in kind's release notes.`;
  context.checkPinnedVersion(image, parseImageTag(image.text), fix);
}

function keepSubnets(context: ConfigContext, networking: Cursor): void {
  const [pods, services] = [networking.at('podSubnet'), networking.at('serviceSubnet')];
  if (networking.at('ipFamily').text !== 'ipv6') {
    // v1alpha4's default range is smaller, and a Service with a fixed address outside it would be rejected.
    if (services.setDefault(OLD_SERVICE_SUBNET, ['apiVersion']))
      context.reportChange('kind-default', services, `Set serviceSubnet to v1alpha3's default, ${OLD_SERVICE_SUBNET}.`);
  } else if (!pods.isSet) {
    // Each node takes a /64, so the old default is only large enough for one node.
    context.reportChange(
      'kind-default',
      pods,
      "Left podSubnet unset, so the IPv6 default grows from a /64 to v1alpha4's /56, which contains it.",
    );
  }
}

function moveToV1alpha4(context: ConfigContext, root: Cursor): void {
  context.reportChange('config-api-version', root.at('apiVersion'), `Moved the kind config to ${V1ALPHA4}.`);
  root.at('apiVersion').set(V1ALPHA4);
  keepSubnets(context, root.at('networking'));
}

export function upgradeKind(context: ConfigContext): void {
  const { root, apiVersion } = context.object;
  if (apiVersion !== V1ALPHA3 && apiVersion !== V1ALPHA4) {
    const fix = `Rewrite the config as a Cluster of ${V1ALPHA4}.`;
    context.report('error', 'config-too-old', root.at('apiVersion'), `kind does not read ${apiVersion}.`, fix);
    return;
  }
  if (apiVersion === V1ALPHA3) moveToV1alpha4(context, root);
  pruneSwitches(context, root.at('featureGates'), dropsGate);
  pruneSwitches(context, root.at('runtimeConfig'), dropsApi);
  for (const clusterOrNode of [root, ...root.at('nodes').items()]) {
    checkImage(context, clusterOrNode.at('image'));
    upgradeMergePatches(context, clusterOrNode.at('kubeadmConfigPatches'));
    const old = clusterOrNode.at(OLD_JSON_PATCHES);
    upgradeJsonPatches(context, old.exists ? old : clusterOrNode.at(JSON_PATCHES));
    if (!old.exists) continue;
    context.reportChange('kind-patch', old, `Renamed ${OLD_JSON_PATCHES} to ${JSON_PATCHES}.`);
    old.rename(JSON_PATCHES);
  }
}

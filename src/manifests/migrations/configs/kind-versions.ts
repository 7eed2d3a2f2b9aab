import { type ApiVersionHistory, findVersionForMinor } from './api-versions.ts';
import { KUBEADM_GROUP } from './kubeadm-fields.ts';

export const V1BETA3 = { apiVersion: `${KUBEADM_GROUP}/v1beta3`, since: 23 };
export const V1BETA4 = { apiVersion: `${KUBEADM_GROUP}/v1beta4`, since: 36 };
const V1BETA1 = { apiVersion: `${KUBEADM_GROUP}/v1beta1`, since: 0 };
const GENERATED: ApiVersionHistory = [V1BETA1, { apiVersion: `${KUBEADM_GROUP}/v1beta2`, since: 15 }, V1BETA3, V1BETA4];

/**
 * Returns the kubeadm API version that kind generates for a minor. kind adopts new versions later than kubeadm does.
 */
export function findGeneratedVersion(minor: number): ApiVersionHistory[number] {
  return findVersionForMinor(GENERATED, minor) ?? V1BETA1;
}

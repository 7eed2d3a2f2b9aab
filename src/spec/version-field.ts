import type { FieldParser } from './fields.ts';

export const parseKubernetesVersion: FieldParser = (text) => {
  const bare = text.toLowerCase().replace(/^v/, '');
  if (/^1\.(0|[1-9]\d?)$/.test(bare)) return { value: bare };
  if (/^1\.[1-9]\d?\.(0|[1-9]\d{0,2})(\+k3s\d+|\+rke2r\d+|-rancher\d+-\d+)?$/.test(bare)) return { value: `v${bare}` };
  return { fix: 'Use a minor version such as 1.36, or an exact release such as v1.36.3+k3s1.' };
};

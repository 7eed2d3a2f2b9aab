import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { compare, measurePeakMegabytes, printMemory, timeUntilExit } from './measure.js';

const cache = process.env.KUBEUSHER_LAB_CACHE || join(homedir(), '.cache', 'kubeusher-lab');
const CONVERT = join(cache, 'kubernetes-1.34.3/bin/kubectl-convert');

// The upgrade must give each of these a new apiVersion and a selector, and write out its old rollout defaults.
const formatDeployment = (number) => `---
# Service ${number}
apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: web-${number}
  namespace: shop
  labels:
    app: web-${number}
spec:
  replicas: 2
  template:
    metadata:
      labels:
        app: web-${number}
    spec:
      containers:
        - name: web
          image: example.invalid/web:1.${number}
          ports:
            - containerPort: 8080
          env:
            - name: MODE
              value: production
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
`;

const indent = (text) => text.replace(/^(?=.)/gm, '  ');

// Like controller-gen's output for an embedded pod template, this has objects, lists and quantities at many depths.
function formatSchema(depth) {
  const leaves = `name:
  description: The name of the referent, which must be unique within its namespace.
  maxLength: 253
  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
  minLength: 1
  type: string
limit:
  anyOf:
  - type: string
  - type: integer
`;
  const inner = depth === 0 ? '' : indent(formatSchema(depth - 1));
  const branches = depth === 0 ? '' : `source:\n${inner}targets:\n  type: array\n  items:\n${indent(inner)}`;
  return `description: A part of the specification.\ntype: object\nproperties:\n${indent(leaves + branches)}`;
}

const formatCrd = () => `apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: shops.example.com
spec:
  additionalPrinterColumns:
${['Ready', 'Phase', 'Size', 'Age'].map((name) => `  - JSONPath: .status.${name}\n    name: ${name}\n    type: string`).join('\n')}
  group: example.com
  names:
    kind: Shop
    plural: shops
  scope: Namespaced
  subresources:
    status: {}
  validation:
    openAPIV3Schema:
${indent(indent(indent(formatSchema(9))))}  version: v1
  versions:
  - name: v1
    served: true
    storage: true
`;

/** Writes a large CRD, and a file of Deployments of the same size, so that their times compare per byte. */
function writeCrdCase(work) {
  const crd = formatCrd();
  let deployments = '';
  for (let number = 0; deployments.length < crd.length; number++) deployments += formatDeployment(number);
  writeFileSync(join(work, 'crd.yaml'), crd);
  writeFileSync(join(work, 'deployments.yaml'), deployments);
}

export async function measureUpgrade(work, bin) {
  if (!existsSync(CONVERT)) throw new Error(`The baseline ${CONVERT} is missing. Run npm test to install it.`);
  for (const count of [1, 1000, 10000]) {
    writeFileSync(
      join(work, `${count}.yaml`),
      Array.from({ length: count }, (_, number) => formatDeployment(number)).join(''),
    );
  }
  writeCrdCase(work);
  const buildUpgradeCommand = (name) => [process.execPath, bin, 'upgrade', `${name}.yaml`, '--to', '1.34'];
  const buildConvertCommand = (count) => [CONVERT, '--local', '-f', `${count}.yaml`, '--output-version', 'apps/v1'];
  const defineCase = (name, command, comparison) => ({ name, run: () => timeUntilExit(work, command), ...comparison });
  await compare(31, [
    defineCase('kubectl-convert, one document', buildConvertCommand(1)),
    defineCase('upgrade, one document', buildUpgradeCommand(1), { base: 'kubectl-convert, one document', target: 2 }),
  ]);
  await compare(7, [
    defineCase('kubectl-convert, 1,000 documents', buildConvertCommand(1000)),
    defineCase('upgrade, 1,000 documents', buildUpgradeCommand(1000), {
      base: 'kubectl-convert, 1,000 documents',
      target: 1,
    }),
    defineCase('upgrade, 10,000 documents', buildUpgradeCommand(10000), {
      base: 'upgrade, 1,000 documents',
      target: 11,
    }),
  ]);
  await compare(7, [
    defineCase('upgrade, 1 MB of Deployments', buildUpgradeCommand('deployments')),
    defineCase('upgrade, a CRD of 1 MB', buildUpgradeCommand('crd'), {
      base: 'upgrade, 1 MB of Deployments',
      target: 2,
    }),
  ]);
  printMemory('upgrade, 10,000, peak memory', await measurePeakMegabytes(work, buildUpgradeCommand(10000)), 400);
}

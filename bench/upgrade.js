import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { compare, peakMegabytes, printMemory, untilExit } from './measure.js';

const cache = process.env.KUBEUSHER_LAB_CACHE || join(homedir(), '.cache', 'kubeusher-lab');
const CONVERT = join(cache, 'kubernetes-1.34.3/bin/kubectl-convert');

// Each needs a new apiVersion, a selector and its old rollout written out.
const deployment = (number) => `---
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

export async function upgrade(work, bin) {
  if (!existsSync(CONVERT)) throw new Error(`${CONVERT} is the baseline, and is missing. npm test installs it.`);
  for (const count of [1, 1000, 10000]) {
    writeFileSync(
      join(work, `${count}.yaml`),
      Array.from({ length: count }, (_, number) => deployment(number)).join(''),
    );
  }
  const ours = (count) => [process.execPath, bin, 'upgrade', `${count}.yaml`, '--to', '1.34'];
  const theirs = (count) => [CONVERT, '--local', '-f', `${count}.yaml`, '--output-version', 'apps/v1'];
  const timed = (name, command, more) => ({ name, run: () => untilExit(work, command), ...more });
  await compare(31, [
    timed('kubectl-convert, one document', theirs(1)),
    timed('upgrade, one document', ours(1), { base: 'kubectl-convert, one document', target: 2 }),
  ]);
  await compare(7, [
    timed('kubectl-convert, 1,000 documents', theirs(1000)),
    timed('upgrade, 1,000 documents', ours(1000), { base: 'kubectl-convert, 1,000 documents', target: 1 }),
    timed('upgrade, 10,000 documents', ours(10000), { base: 'upgrade, 1,000 documents', target: 11 }),
  ]);
  printMemory('upgrade, 10,000, peak memory', await peakMegabytes(work, ours(10000)), 400);
}

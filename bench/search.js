import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compare, timeUntilExit } from './measure.js';

const formatCronJob = (apiVersion, name) => `apiVersion: ${apiVersion}
kind: CronJob
metadata:
  name: ${name}
spec:
  schedule: "0 * * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: job
              image: example.invalid/job:1
`;
const IMAGE = Buffer.concat([Buffer.alloc(1), randomBytes(64 * 1024)]);

/** Ten files, in which only the manifest needs a change, although the others mention old API versions too. */
const listFiles = (name) => ({
  '.gitignore': '*.tmp\n',
  'README.md': `# ${name}\n\n${formatCronJob('batch/v1beta1', name)}`,
  'cache.tmp': formatCronJob('batch/v1beta1', name),
  'job.yaml': formatCronJob('batch/v1beta1', name),
  'deploy.sh': `# This was batch/v1beta1.\nkubectl apply -f - <<EOF\n${formatCronJob('batch/v1', name)}EOF\n`,
  'main.tf': `resource "kubernetes_ingress_v1" "${name}" {\n  metadata {}\n}\n`.repeat(20),
  'src/main.go': `import "k8s.io/api/extensions/v1beta1"\n${'func run() error { return nil }\n'.repeat(200)}`,
  'src/settings.json': JSON.stringify({ name, ports: [80, 443] }, null, 2),
  'images/logo.png': IMAGE,
  'images/icon.png': IMAGE,
});

export async function measureSearch(work, bin) {
  for (const count of [1000, 10000]) {
    for (let number = 0; number < count / 10; number++) {
      for (const [path, content] of Object.entries(listFiles(`app-${number}`))) {
        const file = join(work, String(count), `app-${number}`, path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }
    }
  }
  const run = (count) => () => timeUntilExit(work, [process.execPath, bin, 'upgrade', String(count), '--to', '1.34']);
  await compare(7, [
    { name: 'upgrade, 1,000 files', run: run(1000) },
    { name: 'upgrade, 10,000 files', run: run(10000), base: 'upgrade, 1,000 files', target: 11 },
  ]);
}

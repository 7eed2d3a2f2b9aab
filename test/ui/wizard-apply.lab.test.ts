import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, reportNodeReady, withKubelet, workload } from '../lab/kubelet.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { startInTerminal } from '../support/terminal.ts';

const lab = useComponent('the API server', () => startControlPlane(34, [], undefined, { hasScheduler: true }));

test('a newcomer answers, changes the review, meets a failure, retries, interrupts and resumes', async () => {
  await addNode(lab(), 'node-1');
  await reportNodeReady(lab(), 'node-1', {
    status: 'False',
    reason: 'KubeletNotReady',
    message: 'PLEG is not healthy',
  });
  const containers = [{ name: 'main', image: 'example.invalid/web' }];
  // Another team's workload, whose name starts like ours, must not be named as the cause.
  await lab().create(
    workload('Deployment', 'default', 'web-other', {
      serviceAccountName: 'absent',
      containers,
    }),
  );
  const cwd = makeTempDir({
    'kubeusher.yaml': 'timeouts: { step: 30s }\nmanifests: [web.yaml]\n',
    'web.yaml': JSON.stringify(workload('Deployment', 'default', 'web', { containers })),
  });
  const first = await startInTerminal(cwd, [], { ...lab().env, XDG_STATE_HOME: makeTempDir() });

  await first.sees(/› existing-ingress +★/);
  await first.press('Enter').sees(/Question 2 of 3[\s\S]*› lab +★ https:\/\/127\.0\.0\.1:6443/);
  await first.press('Enter').sees(/Version +v1\.34\.\d+\nAnswers +yes/);
  await first.press('Enter').sees("What is the cluster's name?");
  await first.press('Home', 'm', 'y', '-', 'Enter').sees(/\[Answers][\s\S]*Name +my-existing[\s\S]*Ingress +Traefik/);
  await first.press(...Array(7).fill('Down')).sees('› Ingress');
  await first.press('Enter').sees(/Change an answer[\s\S]*Which ingress controller/);
  await first.press('End', 'Enter').sees(/\[Answers][\s\S]*Ingress +none/);
  await first.press('Enter').sees('What now?');
  await first.press('Up', 'Up').sees('› Apply  ');
  await first.press('Enter').sees(/Wrote the files in this folder[\s\S]*Run 2 steps on lab\?/);

  await first
    .press('y', 'Enter')
    .sees(/Step 2 of 2 .*\n. Wait until the workloads are ready \(\d+s, limit 30s\)\n +Waiting: web 0\/1/);
  // A key that is pressed during the run must not answer the menu after it.
  await first.press('Enter').sees('! The node node-1 is not Ready: KubeletNotReady: PLEG is not healthy');
  await first.resize(60, 20).sees(/❯ Retry[\s\S]*Show the full log[\s\S]*Quit/);
  const failure = await first.screen();
  expect(failure).toMatch(
    /\n✖ The node node-1 is not Ready[\s\S]*kubectl --context=lab describe node node-1[\s\S]*✖ "Wait until/,
  );
  expect(await first.screen('-J', '-S', '-')).not.toMatch(/timeouts\.step|web-other/);

  await first.resize(80, 24).press('S', 'h', 'o', 'w', ' ', 't').sees('❯ Show the full log');
  await first.press('Enter').sees(/^kubeusher +\S+\.log[\s\S]*Failed: it timed out/);
  await first.press('Escape').sees('❯ Retry');
  await first.press('Enter').sees(/Apply web\.yaml.*[\s\S]*Waiting: web 0\/1/);
  await first.press('C-c').sees(/To continue, run:\n +node \S+kubeusher\.js apply\nterminal restored\nexit code 130/);
  expect(await first.screen('-S', '-')).toContain('earlier output');

  await reportNodeReady(lab(), 'node-1', { status: 'True' });
  const second = await startInTerminal(cwd, [], lab().env);
  await second.sees(/Stopped at step 2 of 2: Wait until the workloads are ready[\s\S]*› Resume/);
  await second.press('Enter').sees('Run 2 steps on lab?');
  await withKubelet(lab(), () => second.press('y', 'Enter').sees('exit code 0'));
  expect(await second.screen()).toMatch(
    /The steps for my-existing are done[\s\S]*API +https:\/\/127\.0\.0\.1:6443\n +Installed +web\.yaml[\s\S]*kubectl --context=lab get pods/,
  );
  expect(JSON.parse(read(cwd, '.kubeusher/local/last-run.json'))).toEqual({ formatVersion: 1, command: 'apply' });
}, 240_000);

import { expect, test } from 'vitest';
import { cleanLine } from '../../src/diagnose/clean.ts';
import { diagnoseLines } from '../../src/diagnose/diagnose-lines.ts';
import { hideSecrets } from '../../src/model/secrets/detector.ts';
import { read } from '../support/folders.ts';
import { getSharedPath, readSharedRecords } from '../support/shared-data.ts';
import { buildOrdinaryLines, LOG_FORMATS } from './log-formats.ts';

type Report = { cause_id: string; log: string; distro: string };
const ORDINARY = buildOrdinaryLines(5000).join('\n');

const ALL_FORMATS = {
  ...LOG_FORMATS,
  'buried in 10,000 ordinary lines': (log: string) => `${ORDINARY}\n${log}\n${ORDINARY}`,
  'as a bundle keeps it': (log: string) => log.split('\n').map(cleanLine).map(hideSecrets).join('\n'),
};

test.for(Object.entries(ALL_FORMATS))(
  'the cause of each public bug report is ranked first: %s',
  ([, format], context) => {
    const reports = readSharedRecords<Report>(context, 'data/reports.jsonl');
    const causes = reports.map(
      ({ log }) => diagnoseLines([format(log)]).find(({ severity }) => severity === 'error')?.id,
    );
    expect(causes).toEqual(reports.map(({ cause_id }) => cause_id));
  },
);

test.for(Object.entries(ALL_FORMATS))('lines that only look alarming give no finding: %s', ([, format], context) => {
  expect(diagnoseLines([format(read(getSharedPath(context, 'data/benign.log')))])).toEqual([]);
});

test('a repeated cause is reported once, with the part of the line that shows it', () => {
  const line = `${'x'.repeat(1000)} listen tcp :6443: bind: address already in use ${'y'.repeat(1000)}`;
  expect(diagnoseLines([line, line])).toMatchObject([
    { id: 'port-in-use', count: 2, evidence: expect.stringMatching(/^….*already in use.*…$/) },
  ]);
});

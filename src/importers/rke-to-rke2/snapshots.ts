import type { NativeConfig } from '../../model/spec.ts';
import { toMilliseconds } from '../../spec/fields.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { saveServerFile } from './server-file.ts';

export const S3_KEYS: ReadonlyMap<string, string> = new Map([
  ['bucket_name', 'etcd-s3-bucket'],
  ['endpoint', 'etcd-s3-endpoint'],
  ['region', 'etcd-s3-region'],
  ['folder', 'etcd-s3-folder'],
  ['access_key', 'etcd-s3-access-key'],
  ['secret_key', 'etcd-s3-secret-key'],
]);

// Durations are in minutes. rke's defaults are from `cluster/defaults.go` of rancher/rke.
const HOUR = 60;
const [DEFAULT_INTERVAL, DEFAULT_PERIOD, DEFAULT_COUNT] = [12 * HOUR, 72 * HOUR, 6];
const EVERY_MINUTE = { interval: 1, cron: '* * * * *' };

/** The cron schedules whose runs are evenly spaced, longest first. */
const SCHEDULES = [
  { interval: 7 * 24 * HOUR, cron: '0 0 * * 0' },
  { interval: 24 * HOUR, cron: '0 0 * * *' },
  ...[12, 8, 6, 4, 3, 2, 1].map((hours) => ({ interval: hours * HOUR, cron: `0 */${hours} * * *` })),
  ...[30, 20, 15, 12, 10, 6, 5, 4, 3, 2].map((minutes) => ({ interval: minutes, cron: `*/${minutes} * * * *` })),
];

function takeDuration(job: ImportJob, entry: ConfigEntry, fallback: number): number {
  const text = entry.takeText();
  if (text === undefined) return fallback;
  if (/^(\d{1,9}[hms])+$/.test(text) && toMilliseconds(text) > 0) return toMilliseconds(text) / 60_000;
  job.drop(
    entry,
    "it is not a duration such as 6h or 1h30m, so rke's default is used",
    'Check etcd-snapshot-* in config.',
  );
  return fallback;
}

/** rke replaces a zero with its default. */
function takePositive(entry: ConfigEntry): number | undefined {
  const value = Number(entry.take());
  return value > 0 ? value : undefined;
}

/** RKE keeps snapshots for a period, and RKE2 keeps a number of them. */
function setSchedule(job: ImportJob, entry: ConfigEntry, interval: number, period: number, config: NativeConfig): void {
  const schedule = SCHEDULES.find((candidate) => candidate.interval <= interval) ?? EVERY_MINUTE;
  config['etcd-snapshot-schedule-cron'] = schedule.cron;
  config['etcd-snapshot-retention'] = Math.ceil(period / schedule.interval);
  if (schedule.interval === interval) return;
  const message = `No cron schedule has the interval of ${entry.name}, so the spec uses "${schedule.cron}", and keeps the snapshots for as long.`;
  job.reportDifference(entry, message, 'Check etcd-snapshot-schedule-cron and etcd-snapshot-retention in config.');
}

function takeS3(job: ImportJob, backup: ConfigEntry, config: NativeConfig): void {
  const s3 = backup.at('s3backupconfig');
  if (s3.at('bucket_name').exists) config['etcd-s3'] = true;
  for (const [key, name] of S3_KEYS) config[name] = s3.at(key).take();
  const authority = s3.at('custom_ca');
  if (authority.exists)
    config['etcd-s3-endpoint-ca'] = saveServerFile(job, authority, 's3-ca.pem', `${authority.take()}`);
  const timeout = backup.at('timeout');
  const seconds = takePositive(timeout);
  if (seconds === undefined) return;
  if (config['etcd-s3']) config['etcd-s3-timeout'] = `${seconds}s`;
  else job.reportNote(timeout, `Left out ${timeout.name}, because RKE2 has such a limit only for uploads to S3.`);
}

/** Converts both of RKE's forms: `backup_config`, and the older `snapshot`, `creation` and `retention`. */
export function takeSnapshots(job: ImportJob, etcd: ConfigEntry, config: NativeConfig): void {
  const [backup, creation, retention] = [etcd.at('backup_config'), etcd.at('creation'), etcd.at('retention')];
  const switches = [etcd.at('snapshot').take(), backup.at('enabled').take()];
  if (switches.includes(false)) config['etcd-disable-snapshots'] = true;
  if (backup.exists) {
    for (const unused of [creation, retention].filter((entry) => entry.take() !== undefined))
      job.reportNote(unused, `Left out ${unused.name}, because rke ignores it beside backup_config.`);
    const hours = backup.at('interval_hours');
    const interval = (takePositive(hours) ?? DEFAULT_INTERVAL / HOUR) * HOUR;
    const kept = backup.at('retention');
    const count = takePositive(kept) ?? DEFAULT_COUNT;
    setSchedule(job, hours, interval, interval * count, config);
    if (config['etcd-snapshot-retention'] !== count)
      job.reportNote(
        kept,
        `Raised ${kept.name} to ${config['etcd-snapshot-retention']}, to match the shorter interval.`,
      );
    takeS3(job, backup, config);
    const timestamp = backup.at('safe_timestamp');
    if (timestamp.take() === true)
      job.reportNote(
        timestamp,
        `Left out ${timestamp.name}, because RKE2's snapshot names have no special characters.`,
      );
  } else if (creation.exists || retention.exists || switches.includes(true)) {
    const interval = takeDuration(job, creation, DEFAULT_INTERVAL);
    setSchedule(job, creation, interval, takeDuration(job, retention, DEFAULT_PERIOD), config);
  }
}

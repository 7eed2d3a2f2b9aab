import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readInputFile } from '../edit/read-files.ts';
import { Chart, type ChartFile } from './chart.ts';

/** Subcharts are rarely nested more than twice, and a symbolic link can nest them without end. */
const MAX_SUBCHART_DEPTH = 4;

function listEntries(folder: string, recursive: boolean): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' })
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The templates of subcharts come first. They are read for their helpers. */
function listTemplates(folder: string, depth = 0): string[] {
  const subcharts = depth < MAX_SUBCHART_DEPTH ? listEntries(join(folder, 'charts'), false) : [];
  return [
    ...subcharts
      .filter((path) => existsSync(join(path, 'Chart.yaml')))
      .flatMap((path) => listTemplates(path, depth + 1)),
    ...listEntries(join(folder, 'templates'), true),
  ];
}

/**
 * Reads a chart. `known` has the files that were already read, by absolute path. Any other file that cannot be read is
 * left out: if it was given, that has been reported.
 */
export function readChart(folder: string, known: ReadonlyMap<string, ChartFile>): Chart {
  const read = (path: string): ChartFile[] => {
    try {
      const file = known.get(resolve(path)) ?? (statSync(path).isFile() ? readInputFile(path) : undefined);
      return file === undefined ? [] : [{ path, text: file.text }];
    } catch {
      return [];
    }
  };
  const [[valuesFile], [metadataFile]] = [read(join(folder, 'values.yaml')), read(join(folder, 'Chart.yaml'))];
  return Chart.parse(folder, listTemplates(folder).flatMap(read), valuesFile, metadataFile);
}

export const listArchives = (folder: string): string[] =>
  listEntries(join(folder, 'charts'), false).filter((path) => path.endsWith('.tgz'));

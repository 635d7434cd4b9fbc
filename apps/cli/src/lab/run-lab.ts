import { relative } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { LABS_PATH, type LabEvent, type LabRequest } from '@doorbuster/contracts';
import { colors } from '../colors.js';
import { askControl } from '../control.js';
import { printJson, report, textWidth } from '../output.js';
import { drawReport } from './report.js';

/** Runs a lab in control and prints its result. If this process ends first, so does the lab. */
export async function runLab(
  name: string,
  options: LabRequest['options'],
  { json = false } = {},
): Promise<void> {
  const response = await askControl(`${LABS_PATH}/${encodeURIComponent(name)}/runs`, { options });
  for await (const event of eventsOf(response)) {
    if (event.type === 'error') throw new Error(event.message);
    if (event.type === 'progress') {
      report(colors.dim(event.message));
      continue;
    }
    if (json) printJson(event.result);
    else console.log(drawReport(event.result, textWidth()));
    report(colors.dim(`Saved as ${shorter(event.savedAs)}`));
    if (!event.result.passed) process.exitCode = 1;
    return;
  }
  throw new Error('Control went away during the lab. Settings and caps come back within seconds.');
}

/** Ends, without an error, where the connection is lost. */
async function* eventsOf({ body }: Response): AsyncGenerator<LabEvent> {
  try {
    for await (const line of createInterface(Readable.fromWeb(body!))) {
      yield JSON.parse(line) as LabEvent;
    }
  } catch {
    return;
  }
}

export function shorter(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.length < path.length ? fromHere : path;
}

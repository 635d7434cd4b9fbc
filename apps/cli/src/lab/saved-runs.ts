/** Finds a saved run by its label, its id, its file, or `last` or `previous`. */
import { readFile } from 'node:fs/promises';
import { RUNS_PATH, sameWord, type LabResult, type SavedRun } from '@doorbuster/contracts';
import type { NamedRun } from '@doorbuster/formatting/labs';
import { z } from 'zod';
import { askControl } from '../shop/requests.js';

/** Enough to tell a run from any other JSON. */
const anything = z.record(z.string(), z.unknown());
const savedRun = z.looseObject({
  lab: z.string(),
  variants: z.array(z.looseObject({ name: z.string(), metrics: anything })).min(1),
  ...{ styles: anything, options: anything, settings: anything, scene: anything },
});

export async function listRuns(): Promise<SavedRun[]> {
  return (await (await askControl(RUNS_PATH)).json()) as SavedRun[];
}

/** `RUN`, or `RUN:VARIANT` for a result with only that variant. */
export async function findRun(typed: string): Promise<NamedRun> {
  const name = typed.trim();
  const [, run = name, variant] = /^(.+):([\w -]+)$/.exec(name) ?? [];
  const result = await (/\.json$/i.test(run) ? fromFile(run) : fromControl(run));
  if (variant === undefined) return { name, result };

  const variants = result.variants.filter((each) => sameWord(each.name, variant));
  if (variants.length > 0) return { name, result: { ...result, variants } };
  const known = result.variants.map((each) => each.name).join(', ');
  throw new Error(`The run ${run} has no variant "${variant}". It has: ${known}`);
}

async function fromFile(path: string): Promise<LabResult> {
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return savedRun.parse(JSON.parse(text)) as unknown as LabResult;
  } catch (cause) {
    throw new Error(`${path} is not a saved run, or it is incomplete`, { cause });
  }
}

async function fromControl(name: string): Promise<LabResult> {
  const runs = await listRuns();
  const word = name.toLowerCase();
  const listed =
    runs[['last', 'previous'].indexOf(word)] ?? runs.find(({ label }) => label === word);
  // The list has only the latest runs, but an id also finds an older one.
  const id = listed?.id ?? (/^\d{4}-[\w-]+$/.test(name) ? name : undefined);
  if (!id) throw new Error(`There is no run "${name}". ./doorbuster lab runs lists them`);
  return (await (await askControl(`${RUNS_PATH}/${id}`)).json()) as LabResult;
}

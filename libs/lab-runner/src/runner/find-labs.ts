/**
 * Labs are plugins: they import this library, and it loads them from their folder at run time.
 * A lab's code is loaded from dist/. Its k6 scripts and its README stay in the source folder.
 */
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { refuse, type LabDescription, type Refusal, type LabTraffic } from '@doorbuster/contracts';
import { REPO_ROOT } from '@doorbuster/native-stack';
import type { Lab } from '../lab.js';
import { runOptions, type RunOptions } from './run-options.js';

/** The installed npm package has this folder among its bundled dependencies. */
const LOAD_TESTS = existsSync(join(REPO_ROOT, 'load-tests'))
  ? join(REPO_ROOT, 'load-tests')
  : join(REPO_ROOT, 'node_modules/@doorbuster/load-tests');
const LABS = join(LOAD_TESTS, 'labs');
const NUMBER = /^\d+-/;

export interface FoundLab extends Lab {
  name: string;
  folder: string;
  options: Lab['options'] & RunOptions;
}

/** Builds a lab that runs the variants of `lab` under the load that a user's file describes. */
export type WithTraffic = (
  lab: FoundLab,
  file: LabTraffic,
) => FoundLab | Refusal<'invalid-request'>;

/** Returns every folder `labs/NN-name`, in order. A new lab needs no registration. */
export async function findLabs(): Promise<{ name: string; folder: string }[]> {
  const folders = (await readdir(LABS)).filter((folder) => NUMBER.test(folder)).sort();
  return folders.map((folder) => ({ name: folder.replace(NUMBER, ''), folder }));
}

/** Each lab is loaded separately, so an unfinished lab does not prevent the others from running. */
export async function loadLab(folder: string): Promise<FoundLab | Refusal<'internal-error'>> {
  try {
    const lab = await importDefault<Lab>(`labs/${folder}/lab.js`);
    return {
      ...lab,
      name: folder.replace(NUMBER, ''),
      folder: join(LABS, folder),
      options: { ...lab.options, ...runOptions(lab.variants) },
    };
  } catch (error) {
    return refuse('internal-error', `${folder}/lab.ts cannot be loaded: ${String(error)}`);
  }
}

/** Implements `--traffic`. That code shares its traffic model with k6, so it lives with the labs. */
export async function loadLabWithTraffic(
  lab: FoundLab,
  file: LabTraffic,
): Promise<ReturnType<WithTraffic>> {
  const withTraffic = await importDefault<WithTraffic>('lib/own-traffic/with-traffic.js');
  return withTraffic(lab, file);
}

async function importDefault<Value>(path: string): Promise<Value> {
  const { href } = pathToFileURL(join(LOAD_TESTS, 'dist', path));
  return ((await import(href)) as { default: Value }).default;
}

export function describeLab({ name, summary, variants, options }: FoundLab): LabDescription {
  return {
    name,
    summary,
    variants: Object.entries(variants).map(([name, { summary, optional }]) => ({
      name,
      summary,
      byDefault: !optional,
    })),
    options: Object.entries(options).map(([name, { summary, defaultText }]) => ({
      name,
      summary,
      default: defaultText,
    })),
  };
}

import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { refuse, type LabDescription, type Refusal } from '@doorbuster/contracts';
import type { Lab } from '../lab.js';
import { runOptions, type RunOptions } from './run-options.js';

// This file runs from dist/. A lab's code is built there; its k6 scripts stay in the source.
const BUILT = new URL('../../labs/', import.meta.url);
const SOURCE = new URL('../../../labs/', import.meta.url);

export interface FoundLab extends Lab {
  name: string;
  folder: string;
  options: Lab['options'] & RunOptions;
}

const NUMBER = /^\d+-/;

/** Every folder `labs/NN-name`, in order. There is no list to add a lab to. */
export async function findLabs(): Promise<{ name: string; folder: string }[]> {
  const folders = (await readdir(SOURCE)).filter((folder) => NUMBER.test(folder)).sort();
  return folders.map((folder) => ({ name: folder.replace(NUMBER, ''), folder }));
}

/** Each lab loads by itself, so that one that is half written keeps no other from running. */
export async function loadLab(folder: string): Promise<FoundLab | Refusal<'internal-error'>> {
  try {
    const built = new URL(`${folder}/lab.js`, BUILT);
    return complete(((await import(built.href)) as { default: Lab }).default, folder);
  } catch (error) {
    return refuse('internal-error', `${folder}/lab.ts cannot be loaded: ${String(error)}`);
  }
}

function complete(lab: Lab, folder: string): FoundLab {
  return {
    ...lab,
    name: folder.replace(NUMBER, ''),
    folder: fileURLToPath(new URL(folder, SOURCE)),
    options: { ...lab.options, ...runOptions(lab.variants) },
  };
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

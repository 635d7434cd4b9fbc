/**
 * A small document that is edited a field at a time, and whose every state has a name: its
 * revision. Whoever acts on a revision acts on exactly what was shown.
 *
 * Revisions are random. A counter would start again when the key is lost, and give an old name to
 * new contents.
 *
 * Keys: one hash a document, with its fields and `revision`, expiring `ttlMs` after the last edit.
 * Guarantee: edits made at the same time all apply, and no two states share a revision.
 * Not guaranteed: a crash of Redis may undo the last edits, and bring an earlier revision back.
 * When Redis is away: every call rejects.
 */
import { randomUUID } from 'node:crypto';
import type { Cluster } from 'ioredis';
import { defineScript } from '../script.js';

const edit = defineScript<string[] | null>('revised-hash/edit');
const remove = defineScript<0 | 1>('revised-hash/remove');

/** The revision of a document that does not exist. */
const NO_REVISION = '00000000-0000-0000-0000-000000000000';

export interface Revised {
  revision: string;
  fields: [name: string, value: string][];
}

export class RevisedHash {
  constructor(
    private readonly redis: Cluster,
    private readonly limits: { maxFields: number; ttlMs: number },
  ) {}

  async read(key: string): Promise<Revised> {
    // Not `hgetall()`, which makes an object of the reply. That is slow when the fields are numbers.
    return asRevised((await this.redis.call('HGETALL', key)) as string[]);
  }

  /** A `null` value removes the field. Gives `null`, and changes nothing, if the hash is full. */
  async edit(key: string, field: string, value: string | null): Promise<Revised | null> {
    const { maxFields, ttlMs } = this.limits;
    const revision = randomUUID();
    const flat = await edit(this.redis, [key], [field, value ?? '', revision, maxFields, ttlMs]);
    return flat && asRevised(flat);
  }

  async removeIfAt(key: string, revision: string): Promise<boolean> {
    return (await remove(this.redis, [key], [revision])) === 1;
  }
}

/** From name, value, name, value and so on. */
function asRevised(flat: string[]): Revised {
  const document: Revised = { revision: NO_REVISION, fields: [] };
  for (let i = 0; i < flat.length; i += 2) {
    if (flat[i] === 'revision') document.revision = flat[i + 1]!;
    else document.fields.push([flat[i]!, flat[i + 1]!]);
  }
  return document;
}

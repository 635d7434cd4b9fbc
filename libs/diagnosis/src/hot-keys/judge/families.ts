/** Groups keys that differ only in their ids: `cart:{42}:items` is in `cart:{*}:items`. */
import { groupBy } from '@doorbuster/redis-patterns';

/** An email address, or anything between two separators. */
const PART = /[^:/|#={}\s]*@[^:/|#={}\s]*|[^:/|#={}\s._]+/g;
const VERSION = /^v\d{1,2}$/;
const ID = /[\d@\\]|.{24}/;
const NUMBERED_NAME = /^([a-z-]{3,20})\d+$/i;
const PREFIX = /^[^:/|#.]*[:/|#.]/;
/** Past this many keys that are alone in their families, their names are ids too, as in `user:ann`. */
const MAX_LONE_KEYS = 10;
const MAX_CHARACTERS_READ = 256;

function familyOf(key: string): string {
  return key.slice(0, MAX_CHARACTERS_READ).replace(PART, (part) => {
    if (VERSION.test(part) || !ID.test(part)) return part;
    return `${NUMBERED_NAME.exec(part)?.[1] ?? ''}*`;
  });
}

export function groupByFamily<Key extends { key: string }>(keys: Key[]): Map<string, Key[]> {
  const families = groupBy(keys, ({ key }) => familyOf(key));
  const lone = [...families].filter(([, members]) => members.length === 1);
  for (const [prefix, group] of groupBy(lone, ([family]) => PREFIX.exec(family)?.[0] ?? '')) {
    if (group.length <= MAX_LONE_KEYS) continue;
    for (const [family] of group) families.delete(family);
    const members = group.flatMap(([, key]) => key);
    families.set(`${prefix}*`, members.concat(families.get(`${prefix}*`) ?? []));
  }
  return families;
}

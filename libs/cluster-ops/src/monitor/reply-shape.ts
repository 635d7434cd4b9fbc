/** MONITOR shows no replies. But a request tells how much of its key the reply will carry. */
import type { MonitorLine } from './monitor-line.js';

export interface ReplyShape {
  /** Replies with the whole of a string or a document. */
  values: number;
  /** Replies with every element of a collection. */
  collections: number;
  /** The elements in the replies that carry a part of a collection. */
  elements: number;
}

/** For a range whose length only the server knows, such as one between two scores. */
const ASSUMED_ELEMENTS = 10;

const WHOLE_VALUE = /^(m?get|getex|getdel|getset|dump)$/;
const WHOLE_COLLECTION = /^(hgetall|hkeys|hvals|smembers|sunion)$/;
const ONE_ELEMENT = /^(hget|lindex|b?[lrs]pop|b?lmove|b?rpoplpush|b?zpopm..|.rand(member|field))$/;
const RANGE_BY_RANK = /^(lrange|zrange|zrevrange)$/;
const OTHER_RANGE = /^([xz](rev)?range(by\w+)?|getrange|.scan|xread\w*|sort|sinter|geosearch)$/;

export function replyShapeOf(line: MonitorLine): Partial<ReplyShape> {
  const { name } = line.command;
  if (WHOLE_VALUE.test(name)) return { values: 1 };
  if (name === 'json.get') return /^[$.]?$/.test(line.word(2)) ? { values: 1 } : {};
  if (WHOLE_COLLECTION.test(name)) return { collections: 1 };
  if (ONE_ELEMENT.test(name)) return { elements: 1 };
  if (name === 'hmget') return { elements: line.words - 2 };
  if (RANGE_BY_RANK.test(name) && !/^by/i.test(line.word(4))) {
    const [first, last] = [Number(line.word(2)), Number(line.word(3))];
    if (first >= 0 && last < 0) return { collections: 1 };
    return { elements: Math.max(0, last - first + 1) || 0 };
  }
  return OTHER_RANGE.test(name) ? { elements: ASSUMED_ELEMENTS } : {};
}

/** MONITOR prints a byte outside printable ASCII as in C: `\n`, `\xc3`. */

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', a: '\x07', b: '\b' };

export function unescapeWord(printed: string): Buffer {
  const bytes = printed.replace(/\\(?:x(\w\w)|(.))/g, (_, hex?: string, letter: string = '') =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
  return Buffer.from(bytes, 'latin1');
}

export function escapeWord(bytes: Buffer): string {
  return bytes.toString('latin1').replace(/["\\]|[^ -~]/g, (byte) => {
    if (byte === '"' || byte === '\\') return `\\${byte}`;
    const letter = Object.keys(ESCAPES).find((name) => ESCAPES[name] === byte);
    return `\\${letter ?? `x${Buffer.from(byte, 'latin1').toString('hex')}`}`;
  });
}

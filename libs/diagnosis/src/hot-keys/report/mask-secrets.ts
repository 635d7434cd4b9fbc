/**
 * A key's name can be a credential: whoever reads `session:<id>` in a ticket can use that session.
 * Most long ids are harmless and are what the reader came for, so only those are masked whose key
 * says that it holds a secret.
 */
const SECRET_NAME =
  /sess|token|secret|passw|auth(?!or)|api.?key|bearer|jwt|csrf|\b(otp|sid)\b|reset/i;
const WEB_TOKEN = /eyJ[\w-]{8,}\.[\w.-]+/g;
const LONG_WORD = /[\w+/=~%\\-]{16,}/g;
const CHARACTERS_KEPT = 4;

export function maskSecrets(key: string): string {
  const masked = key.replace(WEB_TOKEN, 'eyJ…');
  if (!SECRET_NAME.test(key)) return masked;
  return masked.replace(LONG_WORD, (word) => {
    // A name such as `session_` may be joined to the id.
    const [, name = '', id = ''] = /^((?:[a-z]{1,15}[_/-])*)(.*)$/.exec(word)!;
    const isRandom = id.length >= 24 || (id.length >= 12 && /\d|[A-Z].*[A-Z].*[A-Z]/.test(id));
    return isRandom ? `${name}${id.slice(0, CHARACTERS_KEPT)}…` : word;
  });
}

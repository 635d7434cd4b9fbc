/** Controls, and marks that are invisible or change the direction of the text. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Makes text from a file safe for a terminal. Long text loses its middle, as keys differ at the end. */
export function printable(text: string, maxLength = 200): string {
  const characters = [
    ...text.replace(UNPRINTABLE, (mark) => `\\u{${mark.codePointAt(0)!.toString(16)}}`),
  ];
  if (characters.length > maxLength) {
    characters.splice(maxLength >> 1, characters.length - maxLength + 1, '…');
  }
  return characters.join('');
}

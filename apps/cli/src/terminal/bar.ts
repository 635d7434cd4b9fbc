const EIGHTHS = ' ▏▎▍▌▋▊▉';

/** A bar that fills `part` of `width` characters, and is never empty. */
export function drawBar(part: number, width: number): string {
  const eighths = Math.max(1, Math.round(part * width * 8));
  return '█'.repeat(eighths >> 3) + EIGHTHS[eighths % 8]!.trim();
}

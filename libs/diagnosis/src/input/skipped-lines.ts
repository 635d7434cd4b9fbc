/** The lines that could not be read: how many, and what was wrong with the first. */
export class SkippedLines {
  count = 0;
  first: { line: number; cause: string } | null = null;

  /** The first line of a file is number 1. */
  add(line: number, cause: string): void {
    this.count += 1;
    this.first ??= { line, cause };
  }
}

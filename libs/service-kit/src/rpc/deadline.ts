/** When the caller stops waiting. It crosses each hop as the time left, so clocks need not agree. */
export class Deadline {
  private readonly at: number;

  constructor(inMs: number) {
    this.at = performance.now() + inMs;
  }

  get leftMs(): number {
    return Math.max(0, Math.round(this.at - performance.now()));
  }

  /**
   * Stops waiting for `work` at the deadline. The work itself goes on. It is for every request, so
   * unlike p-timeout it makes no Error, with its stack trace, unless the time does run out.
   */
  within<Result>(what: string, work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${what} took too long`)), this.leftMs);
      void work.then(resolve, reject).then(() => clearTimeout(timer));
    });
  }
}

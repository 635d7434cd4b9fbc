import { Database, isBug, Log } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { explainFailure } from './explain-failure.js';

@Injectable()
export class FailuresService {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** Logs the error as it is, and returns what to tell the admin. */
  async explain(error: unknown, what = 'An action of the control room failed'): Promise<string> {
    this.log.failure(isBug(error) ? 'error' : 'warn', what, error);
    // A lost connection looks the same in every client, so ask Postgres whether it was the cause.
    const ping = await this.database.query('SELECT 1').catch(() => undefined);
    return explainFailure(error as Error, ping !== undefined);
  }
}

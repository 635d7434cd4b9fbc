/** Reads who got the units from Postgres, whatever the shoppers were told. */
import { ratio } from '@doorbuster/diagnosis';
import type { LabContext } from '@doorbuster/lab-runner';
import { withConnection } from '@doorbuster/service-kit/postgres';
import type { Buyers } from './metrics.js';

/** The sessions of one variant. Earlier orders count against a limit, so the accounts are new. */
export interface Sessions {
  bot: string[];
  /** In the order in which they join. */
  people: string[];
  /** Orders once at the opening of a waiting room, without joining it. */
  queueJumper: string;
}

const UNITS_BY_ACCOUNT = `
  SELECT account_id::float8 AS account, sum(quantity)::integer AS units
  FROM checkout.orders, unnest(product_ids, quantities) AS line (product_id, quantity)
  WHERE account_id = ANY($1) AND product_id = $2 AND status = 'confirmed' GROUP BY account_id`;

/** A session's token starts with its account's id. */
const accountOf = (token: string): number => parseInt(token);

export async function readBuyers(
  { rig }: LabContext,
  productId: number,
  { bot, people, queueJumper }: Sessions,
): Promise<Buyers> {
  const everyone = [...bot, ...people, queueJumper];
  const { rows } = await withConnection(rig.auditUrl, (database) =>
    database.query<{ account: number; units: number }>(UNITS_BY_ACCOUNT, [
      everyone.map(accountOf),
      productId,
    ]),
  );
  const unitsByAccount = new Map(rows.map(({ account, units }) => [account, units]));
  const purchasesOf = (tokens: string[]): number[] =>
    tokens.flatMap((token) => unitsByAccount.get(accountOf(token)) ?? []);
  const unitsOf = (tokens: string[]): number => purchasesOf(tokens).reduce((a, b) => a + b, 0);

  const peopleServed = purchasesOf(people).length;
  return {
    botUnits: unitsOf(bot),
    peopleUnits: unitsOf(people),
    unitsSold: unitsOf(everyone),
    peopleServed,
    accountsServed: rows.length,
    mostUnits: Math.max(0, ...unitsByAccount.values()),
    earlyShare: ratio(purchasesOf(people.slice(0, people.length / 2)).length, peopleServed),
    botShare: ratio(purchasesOf(bot).length, rows.length),
    unitsWithoutTurn: unitsOf([queueJumper]),
  };
}

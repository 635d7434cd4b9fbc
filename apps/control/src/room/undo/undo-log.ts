import { replicasOf, type ClusterName, type ClusterNode, type Move } from '@doorbuster/cluster-ops';
import type { SettingName } from '@doorbuster/contracts';
import { Database } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';

/** A null value is the setting's default. */
export interface EarlierSetting {
  name: string;
  earlier: string | null;
  current: string | null;
}

export interface EarlierOwner {
  nodeIds: string[];
  slots: number[];
}

/**
 * How things were before the control room first changed them. It is in Postgres, because the changes
 * outlive this process, and it is written before the change, so a crash in between loses nothing.
 */
@Injectable()
export class UndoLog {
  constructor(private readonly database: Database) {}

  async rememberSettings(names: SettingName[]): Promise<void> {
    await this.database.query(
      `INSERT INTO platform.earlier_settings
       SELECT name, value FROM unnest($1::text[]) AS name LEFT JOIN platform.settings USING (name)
       ON CONFLICT DO NOTHING`,
      [names],
    );
  }

  async settings(): Promise<EarlierSetting[]> {
    const { rows } = await this.database.query<EarlierSetting>(
      `SELECT name, earlier_settings.value AS earlier, settings.value AS current
       FROM platform.earlier_settings LEFT JOIN platform.settings USING (name) ORDER BY name`,
    );
    return rows;
  }

  async forgetSetting(name: string): Promise<void> {
    await this.database.query('DELETE FROM platform.earlier_settings WHERE name = $1', [name]);
  }

  async rememberOwners(cluster: ClusterName, moves: Move[], nodes: ClusterNode[]): Promise<void> {
    for (const { from, slots } of moves) {
      await this.database.query(
        `INSERT INTO platform.earlier_slot_owners SELECT $1, unnest($2::integer[]), $3
         ON CONFLICT DO NOTHING`,
        [cluster, slots, [from, ...replicasOf(nodes, from)].map(({ id }) => id)],
      );
    }
  }

  async owners(cluster: ClusterName): Promise<EarlierOwner[]> {
    const { rows } = await this.database.query<EarlierOwner>(
      `SELECT node_ids AS "nodeIds", array_agg(slot) AS slots FROM platform.earlier_slot_owners
       WHERE cluster = $1 GROUP BY node_ids`,
      [cluster],
    );
    return rows;
  }

  async forgetOwners(cluster: ClusterName, slots: number[]): Promise<void> {
    await this.database.query(
      'DELETE FROM platform.earlier_slot_owners WHERE cluster = $1 AND slot = ANY($2)',
      [cluster, slots],
    );
  }
}

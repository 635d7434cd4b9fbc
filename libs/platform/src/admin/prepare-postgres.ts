/** The one step that needs an administrator: the database, and a role for each service. */
import { createHmac } from 'node:crypto';
import { migrate, withConnection } from '@doorbuster/service-kit/postgres';
import { REGISTRY_MIGRATIONS } from '@doorbuster/service-kit/registry';
import pg from 'pg';

const DATABASE = 'doorbuster';

/** Each role and the schema that it owns, if it stores anything. No role can read another's. */
const ROLES = {
  gateway: null,
  auth: 'auth',
  catalog: 'catalog',
  checkout: 'checkout',
  payment: 'payment',
  ranking: null,
  notification: null,
  control: 'platform',
  audit: null,
} as const;

/** The exception: `audit` may read these schemas, and may write nothing. */
const AUDITED = ['checkout', 'payment'];

/** Every role but `audit` is a member. A member may register its own service in `platform.replicas`. */
const SERVICE_GROUP = 'shop_service';

/**
 * Postgres lets every role store large objects, write to the WAL and, up to version 14, create
 * tables in `public`. Only the owner of those can revoke that, and on a managed server it may be
 * the provider.
 */
const REVOKE_DEFAULT_WRITES = `DO $$
  DECLARE writer regprocedure;
  BEGIN
    IF EXISTS (SELECT FROM pg_namespace WHERE nspname = 'public' AND pg_has_role(nspowner, 'USAGE')) THEN
      REVOKE CREATE ON SCHEMA public FROM PUBLIC;
    END IF;
    FOR writer IN SELECT oid FROM pg_proc WHERE pg_has_role(proowner, 'USAGE')
      AND proname IN ('lo_creat', 'lo_create', 'lo_from_bytea', 'pg_logical_emit_message')
    LOOP
      EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', writer);
    END LOOP;
  END $$`;

/** Labs count the services' queries in pg_stat_statements. The shop needs neither of these. */
const FOR_LABS = [
  'CREATE EXTENSION IF NOT EXISTS pg_stat_statements',
  'GRANT pg_read_all_stats TO control',
];

export type Role = keyof typeof ROLES;

// All passwords are derived from one secret, but no password reveals another.
const passwordOf = (role: string, secret: string): string =>
  createHmac('sha256', secret).update(role).digest('hex');

function inDatabase(adminUrl: string, database: string): URL {
  return Object.assign(new URL(adminUrl), { pathname: database });
}

export function roleUrl(adminUrl: string, role: Role, secret: string): string {
  const login = { username: role, password: passwordOf(role, secret) };
  return Object.assign(inDatabase(adminUrl, DATABASE), login).href;
}

/** Idempotent, and safe to interrupt. `warn` hears of each optional step that Postgres refused. */
export async function preparePostgres(
  adminUrl: string,
  secret: string,
  warn: (message: string) => void = console.error,
): Promise<void> {
  await withConnection(inDatabase(adminUrl, 'postgres').href, async (server) => {
    const found = await server.query('SELECT FROM pg_database WHERE datname = $1', [DATABASE]);
    if (!found.rowCount) await server.query(`CREATE DATABASE ${DATABASE}`);
  });
  await withConnection(inDatabase(adminUrl, DATABASE).href, async (database) => {
    const { rows } = await database.query<{ rolname: string }>('SELECT rolname FROM pg_roles');
    const existing = new Set(rows.map((row) => row.rolname));
    // Statements that are sent together run as one transaction.
    await database.query(grants(existing, secret).join(';'));
    for (const statement of FOR_LABS) {
      await database.query(statement).catch((error: Error) => {
        warn(`Skipped "${statement}": ${error.message}. Only the labs need it.`);
      });
    }
  });
  await withConnection(roleUrl(adminUrl, 'control', secret), (control) =>
    migrate(control, 'platform', REGISTRY_MIGRATIONS),
  );
}

function grants(existingRoles: Set<string>, secret: string): string[] {
  const statements = [`REVOKE ALL ON DATABASE ${DATABASE} FROM PUBLIC`, REVOKE_DEFAULT_WRITES];
  if (!existingRoles.has(SERVICE_GROUP)) statements.push(`CREATE ROLE ${SERVICE_GROUP}`);
  for (const [role, schema] of Object.entries(ROLES)) {
    const password = pg.escapeLiteral(passwordOf(role, secret));
    statements.push(
      `${existingRoles.has(role) ? 'ALTER' : 'CREATE'} ROLE ${role} LOGIN PASSWORD ${password}`,
      `GRANT CONNECT ON DATABASE ${DATABASE} TO ${role}`,
    );
    if (role !== 'audit') statements.push(`GRANT ${SERVICE_GROUP} TO ${role}`);
    if (!schema) continue;
    statements.push(
      `GRANT ${role} TO CURRENT_USER`,
      `CREATE SCHEMA IF NOT EXISTS ${schema} AUTHORIZATION ${role}`,
      `ALTER ROLE ${role} SET search_path = ${schema}, public`,
    );
  }
  for (const schema of AUDITED) {
    statements.push(
      `GRANT USAGE ON SCHEMA ${schema} TO audit`,
      `ALTER DEFAULT PRIVILEGES FOR ROLE ${schema} GRANT SELECT ON TABLES TO audit`,
    );
  }
  return statements;
}

// Where the command line runs: in a checkout, in an installed package, or in the control container.
import { existsSync } from 'node:fs';

/**
 * True if the control service's environment variables are set, as in its container. There is then
 * no native stack.
 */
export const isBesideControl = (env = process.env): boolean => Boolean(env.CONTROL_CACHE_URLS);

/** Commands that manage the native stack's processes, and their equivalents under Compose. */
const ON_THE_HOST: Record<string, string> = {
  demo: 'docker compose exec control doorbuster lab celebrity',
  up: 'docker compose up --wait',
  down: 'docker compose down',
  reset: 'docker compose down --volumes, and then docker compose up --wait',
  logs: 'docker compose logs',
  dev: 'docker compose -f docker-compose.yml -f docker-compose.watch.yml watch',
  doctor: 'docker compose ps',
  bench: './doorbuster bench in the checkout',
  exercise: './doorbuster exercise in the checkout',
  chaos: './doorbuster chaos in the checkout',
};

const NEED_BUILD_TOOLS = ['bench', 'dev', 'exercise'];

export function refuseOutOfPlace(command: string): void {
  if (isBesideControl() && command in ON_THE_HOST) {
    throw new Error(`${command} is for the native stack. On the host, run ${ON_THE_HOST[command]}`);
  }
  if (NEED_BUILD_TOOLS.includes(command) && !existsSync(new URL('../../src', import.meta.url))) {
    throw new Error(
      `${command} needs development packages, so run it in a clone of the repository`,
    );
  }
}

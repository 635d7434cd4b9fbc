// What must be true before anything is installed or loaded. Otherwise the error would be obscure.
import { execSync } from 'node:child_process';

/** Node opens hundreds of modules at once, and a lab holds as many connections. */
const NEEDED_OPEN_FILES = 1024;

export function checkMachine() {
  if (process.platform === 'win32') {
    throw new Error(
      'Doorbuster needs Linux or macOS. On Windows, run it inside WSL 2 (wsl --install), or with Docker: docker compose up --wait',
    );
  }
  // Node has raised its own limit to the hard limit, and the shell inherits that.
  const openFiles = Number(execSync('ulimit -n'));
  if (openFiles < NEEDED_OPEN_FILES) {
    throw new Error(
      `A process may open only ${openFiles} files here (ulimit -Hn), and Doorbuster needs ${NEEDED_OPEN_FILES}. ` +
        'Remove the "ulimit -n" line from your shell profile, or raise "nofile" in /etc/security/limits.conf. Then log in again.',
    );
  }
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs another program on this terminal, and exits with its exit code if that is not 0. */
export async function runInForeground([file = '', ...args]: string[], env = {}): Promise<void> {
  const child = spawn(file, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  // Ctrl-C reaches the child from the terminal, so the child decides what it means.
  const [ignore, forward] = [(): void => {}, (): boolean => child.kill()];
  process.on('SIGINT', ignore).on('SIGTERM', forward);
  const [code] = (await once(child, 'exit')) as [number | null];
  process.off('SIGINT', ignore).off('SIGTERM', forward);
  if (code !== 0) process.exitCode = code ?? 1;
}

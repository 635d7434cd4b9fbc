import pidtree from 'pidtree';
import pidusage from 'pidusage';

/**
 * Starts counting the CPU time of these processes, each together with its children, such as
 * Postgres's backends. The function that it returns gives the milliseconds since, by process id.
 */
export async function countCpu(
  pids: readonly number[],
): Promise<() => Promise<Map<number, number>>> {
  const before = await usageOf(pids);
  return async () => {
    const spent = new Map(pids.map((pid) => [pid, 0]));
    for (const { pid, ppid, ctime } of (await usageOf(pids)).values()) {
      const owner = spent.has(pid) ? pid : ppid;
      spent.set(owner, (spent.get(owner) ?? 0) + ctime - (before.get(pid)?.ctime ?? 0));
    }
    return spent;
  };
}

async function usageOf(roots: readonly number[]): Promise<Map<number, pidusage.Status>> {
  const everyProcess = await pidtree(-1, { advanced: true });
  const children = everyProcess.filter(({ ppid }) => roots.includes(ppid)).map(({ pid }) => pid);
  const usage = await pidusage([...roots, ...children]);
  pidusage.clear();
  return new Map(Object.values(usage).flatMap((each) => (each ? [[each.pid, each]] : [])));
}

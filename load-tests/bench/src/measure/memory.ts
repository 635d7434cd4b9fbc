import pidusage from 'pidusage';

export async function residentMegabytes(pids: number[]): Promise<number> {
  const usage = Object.values(await pidusage(pids));
  pidusage.clear();
  return usage.reduce((sum, each) => sum + each.memory, 0) / 1e6;
}

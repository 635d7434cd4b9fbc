// Limits that let the shop start, but make it fail under a crowd.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { totalmem } from 'node:os';

/** The shop and a lab use up to 2 GB, and the system needs some too. */
const NEEDED_MEMORY_GB = 3;
/** What Node and Redis ask for. The system silently gives them less. */
const NEEDED_BACKLOG = 511;

export interface MachineLimits {
  /** In a container, this is the memory of the virtual machine around it. */
  memoryGb: number;
  /** The kernel setting that limits the connections that may wait to be accepted. */
  backlog: { setting: string; value: number };
}

export function readMachineLimits(): MachineLimits {
  const setting = process.platform === 'linux' ? 'net.core.somaxconn' : 'kern.ipc.somaxconn';
  return { memoryGb: totalmem() / 1e9, backlog: { setting, value: readKernelSetting(setting) } };
}

/** NaN in a sandbox that hides it, and then there is no warning. */
function readKernelSetting(name: string): number {
  try {
    return Number(
      process.platform === 'linux'
        ? readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`)
        : execFileSync('/usr/sbin/sysctl', ['-n', name]),
    );
  } catch {
    return NaN;
  }
}

export function machineWarnings(
  { memoryGb, backlog }: MachineLimits = readMachineLimits(),
): string[] {
  return [
    memoryGb < NEEDED_MEMORY_GB &&
      `This machine has ${memoryGb.toFixed(1)} GB of memory, so the system may kill a process during a lab. ` +
        'If it is a virtual machine, as for Docker or WSL, give it 4 GB. With Colima: colima start --memory 4',
    backlog.value < NEEDED_BACKLOG &&
      `Only ${backlog.value} connections can wait at a port, so a sudden crowd may see resets. ` +
        `To allow more, run sudo sysctl -w ${backlog.setting}=4096, and restart the shop`,
  ].filter((warning) => warning !== false);
}

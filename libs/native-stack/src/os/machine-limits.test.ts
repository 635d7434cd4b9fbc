import { machineWarnings, readMachineLimits } from './machine-limits.js';

const machine = (memoryGb, value) => ({
  memoryGb,
  backlog: { setting: 'kern.ipc.somaxconn', value },
});

test.each([
  [machine(4, 4096), []],
  [machine(2.05, 4096), [/2\.0 GB.*colima start/]],
  [machine(16, 128), [/Only 128 .*sysctl -w kern\.ipc\.somaxconn=/]],
])('%j is warned of %s', (limits, expected) => {
  expect(machineWarnings(limits)).toEqual(expected.map((text) => expect.stringMatching(text)));
});

test("this machine's limits can be read", () => {
  expect(readMachineLimits().backlog.value).toBeGreaterThan(0);
});

import { readRemedies, writeRemedies } from '@doorbuster/redis-patterns';
import { settingNames, settings } from '@doorbuster/contracts';
import type { RoomSwitch, Settings } from '@doorbuster/contracts';

/** Every setting that is either on or off. The remedies are among them, from their registries. */
const switchNames = settingNames.filter((name) => {
  const { accepts } = settings[name];
  return Array.isArray(accepts) && accepts.join() === 'on,off';
});

export function describeSwitches(current: Settings): RoomSwitch[] {
  return switchNames.map((name) => ({
    name,
    summary: settings[name].summary,
    group: name in readRemedies ? 'read' : name in writeRemedies ? 'write' : 'other',
    on: current[name] === 'on',
  }));
}

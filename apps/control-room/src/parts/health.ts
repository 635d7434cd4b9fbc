import type { Snapshot } from '@doorbuster/contracts';

export interface Health {
  /** No tone means that the state is unknown. */
  tone?: 'good' | 'warn' | 'bad';
  text: string;
}

/** The badge in the header. `now` is undefined while control does not answer. */
export function healthOf(now: Snapshot | undefined): Health {
  if (!now) return { text: 'State unknown' };
  const clusters = Object.entries(now.clusters);
  const nodes = clusters.flatMap(([, members]) => members);

  const silent = [
    ...clusters.filter(([, members]) => members.length === 0).map(([name]) => name),
    ...nodes.filter(({ answers }) => !answers).map(({ name }) => name),
    ...now.services.filter(({ answers }) => !answers).map(({ service }) => service),
    ...(now.postgresAnswers ? [] : ['Postgres']),
  ];
  if (silent.length > 0) return { tone: 'bad', text: `No answer: ${firstOf(silent)}` };

  const full = nodes.filter(({ cannotSave }) => cannotSave).map(({ name }) => name);
  if (full.length > 0) return { tone: 'bad', text: `Disk full or failing: ${firstOf(full)}` };

  const moving = nodes.filter(({ openSlots }) => openSlots.length > 0).map(({ name }) => name);
  if (moving.length > 0) return { tone: 'warn', text: `Half-moved slots: ${firstOf(moving)}` };

  const restarted = nodes.filter((node) => node.hasJustRestarted).map(({ name }) => name);
  if (restarted.length > 0) return { tone: 'warn', text: `Restarted: ${firstOf(restarted)}` };
  return { tone: 'good', text: 'All up' };
}

function firstOf([first, ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : first!;
}

import type { EndedLab, Snapshot } from '@doorbuster/contracts';
import { title } from '../format';

export interface LabNews {
  lab: string;
  tone: 'good' | 'warn' | 'bad' | 'info';
  text: string;
  hasReport?: boolean;
}

const OUTCOMES: Record<EndedLab['outcome'], Omit<LabNews, 'lab'>> = {
  passed: { tone: 'good', text: 'passed.', hasReport: true },
  failed: { tone: 'bad', text: 'failed a check.', hasReport: true },
  inconclusive: {
    tone: 'warn',
    text: 'was inconclusive, because the requested load was not delivered.',
    hasReport: true,
  },
  stopped: { tone: 'info', text: 'was stopped, and has no result.' },
  'ended-early': { tone: 'bad', text: 'has no result.' },
};

/** How the last lab ended. `watched` is the lab that this page last saw running, without an end. */
export function newsOf({ lab, endedLab }: Snapshot, watched?: string): LabNews | undefined {
  if (lab) return undefined;
  if (endedLab) {
    const { text, ...rest } = OUTCOMES[endedLab.outcome];
    const sentences = `The lab ${title(endedLab.lab)} ${text} ${endedLab.cause ?? ''}`;
    return { ...rest, lab: endedLab.lab, text: sentences.trim() };
  }
  if (!watched) return undefined;
  const text = `Control restarted during the lab ${title(watched)}, so it has no result. Run it again.`;
  return { lab: watched, tone: 'warn', text };
}

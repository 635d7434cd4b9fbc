import type { Drop } from '@doorbuster/contracts';
import { count, counted } from '../format';
import type { Stage } from './progress';

export interface Wording {
  /** It is read aloud when it changes, so it holds no figure that changes often. */
  heading: string;
  detail: string;
  tone?: 'good' | 'warn' | 'bad' | 'info';
  /** Goes before the product's name in the tab's title. */
  title?: string;
}

const SAME_CHANCE =
  'Everyone who joins before the opening has the same chance, because the order is drawn at random.';

export function wordingOf(stage: Stage, drop: Drop | undefined): Wording {
  switch (stage.name) {
    case 'loading':
      return { heading: 'This product is in a drop', detail: 'Loading…' };
    case 'unknown':
      return {
        heading: 'The line cannot be seen right now',
        detail:
          'Live updates have stopped, so this page cannot tell when it is your turn. It is trying to reconnect.',
        tone: 'warn',
        title: 'Reconnecting',
      };
    case 'not-in-line':
      return drop?.state === 'scheduled'
        ? { heading: 'The drop has not opened yet', detail: SAME_CHANCE }
        : { heading: 'The drop is open', detail: 'Join the line, and buy when it is your turn.' };
    case 'before-draw':
      return {
        heading: 'You are in the draw',
        detail: `${SAME_CHANCE} You get your place when the drop opens.`,
        tone: 'info',
        title: 'In the draw',
      };
    case 'finding-place':
      return {
        heading: 'Finding your place…',
        detail: 'In a large crowd this can take 20 seconds. There is no need to reload.',
        tone: 'info',
      };
    case 'waiting':
      return {
        heading: 'You are in line',
        detail:
          'Keep this page open: it tells you when it is your turn. A place is no promise that stock will be left.',
        tone: 'info',
        title: `Place ${count(stage.position)}`,
      };
    case 'turn':
      return {
        heading: 'It is your turn',
        detail: `You can buy ${stage.maxQuantity > 1 ? 'up to ' : ''}${counted(stage.maxQuantity, 'item')}.`,
        tone: 'good',
        title: 'Your turn!',
      };
    case 'expired':
      return {
        heading: 'Your turn is over',
        detail: 'You can join again, at the back of the line.',
        title: 'Turn over',
      };
    case 'sold-out':
      return {
        heading: 'The drop is sold out',
        detail:
          'Stock can come back, for example when a payment fails. Those in line keep their places for a short time.',
        tone: 'bad',
        title: 'Sold out',
      };
    case 'limit-reached':
      return {
        heading: 'You have ordered your share',
        detail: 'That is the limit for one account.',
      };
  }
}

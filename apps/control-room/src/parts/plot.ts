/** How uPlot draws our charts. Colours and sizes come from the page's CSS at each drawing. */
import type { Mark } from '@doorbuster/contracts';
import uPlot from 'uplot';
import { CHART_SPAN_MS } from '../api/live';

export interface LineStyle {
  colour: string;
  dashed?: boolean;
  filled?: boolean;
}

export interface PlotStyle {
  lines: LineStyle[];
  marks: Mark[];
  /** The scale reaches at least this high, so that idle noise stays small. */
  atLeast: number;
  /** Lines turn red above this. */
  alarmAbove?: number | null;
  /**
   * For two stacked charts: the upper one has the labels of the marks, and the lower one the time
   * axis.
   */
  place?: 'upper' | 'lower';
}

const LABEL_ROWS = 2;
/** The axis has no room for 1,000,000. */
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 2 });

export function createPlot(box: HTMLElement, look: () => PlotStyle): uPlot {
  // A canvas does not support var() or light-dark(), so resolve each colour on an element.
  const paint = (colour: string): string => {
    box.style.color = colour;
    return getComputedStyle(box).color;
  };
  const { fontSize, fontFamily } = getComputedStyle(box);
  const em = parseFloat(fontSize);
  const axis: uPlot.Axis = {
    font: `${Math.round(em)}px ${fontFamily}`,
    stroke: () => paint('var(--muted)'),
    ticks: { show: false },
  };

  const strokeOf = (plot: uPlot, colour: string): string | CanvasGradient => {
    const { alarmAbove } = look();
    const y = alarmAbove ? plot.valToPos(alarmAbove, 'y', true) : NaN;
    if (!Number.isFinite(y)) return paint(colour);
    const gradient = plot.ctx.createLinearGradient(0, y - 1, 0, y);
    gradient.addColorStop(0, paint('var(--hot)'));
    gradient.addColorStop(1, paint(colour));
    return gradient;
  };

  const drawMarks = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    const unit = em * uPlot.pxRatio;
    const rowEnds = Array<number>(LABEL_ROWS).fill(-Infinity);
    ctx.save();
    Object.assign(ctx, { textAlign: 'left', textBaseline: 'top', lineWidth: uPlot.pxRatio });
    ctx.font = `600 ${unit}px ${fontFamily}`;
    ctx.fillStyle = paint('var(--ink)');
    ctx.strokeStyle = paint('var(--line-strong)');
    ctx.setLineDash([]);
    for (const { at, text } of look().marks) {
      const x = Math.round(plot.valToPos(at, 'x', true));
      if (!(x >= bbox.left)) continue;
      const { width } = ctx.measureText(text);
      const fitsAfter = x + width + unit < ctx.canvas.width;
      const start = fitsAfter ? x + unit / 3 : x - width - unit / 3;
      const row = look().place === 'lower' ? -1 : rowEnds.findIndex((end) => end < start);
      const top = row < 0 ? bbox.top : row * unit * 1.25;
      ctx.beginPath();
      ctx.moveTo(x, top);
      ctx.lineTo(x, bbox.top + bbox.height);
      ctx.stroke();
      if (row < 0) continue;
      ctx.fillText(text, start, top);
      rowEnds[row] = start + width + unit / 2;
    }
    ctx.restore();
  };

  const { lines, place } = look();
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [place === 'lower' ? em / 2 : em * 1.25 * LABEL_ROWS, em, em / 2, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: (_, __, last) => [last - CHART_SPAN_MS, last] },
      y: { range: (_, __, highest) => [0, Math.max(look().atLeast, (highest ?? 0) * 1.08)] },
    },
    axes: [
      {
        ...axis,
        show: place !== 'upper',
        size: em * 1.5,
        grid: { show: false },
        splits: (_, __, first, last) =>
          (box.clientWidth < em * 20 ? [0, 4] : [0, 1, 2, 3, 4]).map(
            (n) => first + ((last - first) * n) / 4,
          ),
        values: (_, splits) =>
          splits
            .map((at) => Math.round((splits.at(-1)! - at) / 1000))
            .map((s) => (s ? `−${s} s` : 'now')),
      },
      {
        ...axis,
        size: em * 3.4,
        space: em * 2.2,
        values: (_, splits) => splits.map((value) => compact.format(value)),
        grid: { width: 1, stroke: () => paint('var(--sunken)') },
      },
    ],
    series: [
      {},
      ...lines.map(({ colour, dashed, filled }): uPlot.Series => ({
        stroke: (plot) => (dashed ? paint(colour) : strokeOf(plot, colour)),
        fill: filled ? () => paint(`color-mix(in srgb, ${colour} 12%, transparent)`) : undefined,
        width: dashed ? 1.5 : em / 4.5,
        dash: dashed ? [6, 6] : undefined,
        paths: dashed ? uPlot.paths.stepped!({ align: 1 }) : undefined,
        points: { show: false },
      })),
    ],
    hooks: { drawAxes: [drawMarks] },
  };
  return new uPlot(options, undefined, box);
}

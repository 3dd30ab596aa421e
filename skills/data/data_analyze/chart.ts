import { createRequire } from 'node:module';
import { createCanvas, GlobalFonts, type SKRSContext2D } from '@napi-rs/canvas';
import { nice, ticks } from 'd3-array';
import type { Value } from './tally.ts';
import { labelOf } from './wording.ts';

const MAX_BARS = 30;
const WIDTH = 800;
const MARGIN = 24;
const TOP = 64;
const BAR_STEP = 30;
const LINE_HEIGHT = 440;
const MAX_LABEL_WIDTH = 220;
/** Pixels to a unit, for sharp text on a phone. */
const SCALE = 2;
const COLOUR = { paper: '#ffffff', ink: '#1f2933', grid: '#d9dee3', data: '#2b6cb0' };
const FONT = 'Skillbot Sans';
/** Outside the scripts that the font has, a letter would be drawn as a box. */
const UNDRAWABLE = /[^ -\u06ff\u10a0-\u10ff\u1e00-\u2bff]+/gu;

interface Point {
  label: string;
  value: number | undefined;
  /** The value with all its digits. */
  text: string;
}

/** Each row is its labels, then its figure. */
export async function drawChart(
  kind: 'bar' | 'line',
  title: string,
  rows: Value[][],
): Promise<{ png: Buffer; notes: string[]; drawn: number }> {
  if (!GlobalFonts.has(FONT)) {
    GlobalFonts.registerFromPath(createRequire(import.meta.url).resolve('dejavu-fonts-ttf/ttf/DejaVuSans.ttf'), FONT);
  }
  const shown = kind === 'bar' ? rows.slice(0, MAX_BARS) : rows;
  const labels = shown.map((row) => labelOf(row).replace(/\s+/g, ' '));
  const isNumbered = labels.some((label) => label.match(UNDRAWABLE));
  const points = shown.map((row, at) => ({
    label: `${isNumbered ? `#${at + 1} ` : ''}${labels[at]?.replace(UNDRAWABLE, '')}`.trim(),
    value: row.at(-1) === null ? undefined : Number(row.at(-1)),
    text: `${row.at(-1) ?? ''}`,
  }));

  const height = kind === 'bar' ? TOP + points.length * BAR_STEP + MARGIN : LINE_HEIGHT;
  const canvas = createCanvas(WIDTH * SCALE, height * SCALE);
  const pen = canvas.getContext('2d');
  pen.scale(SCALE, SCALE);
  fill(pen, COLOUR.paper, [0, 0, WIDTH, height]);
  pen.textBaseline = 'middle';
  pen.font = `18px "${FONT}"`;
  write(pen, fit(pen, title.replace(UNDRAWABLE, '…'), WIDTH - 2 * MARGIN), MARGIN, 32, 'left');
  pen.font = `13px "${FONT}"`;
  (kind === 'bar' ? drawBars : drawLine)(pen, points);
  const notes = isNumbered
    ? ['The chart’s font lacks some of the letters, so it numbers the groups in the order given here.']
    : [];
  return { png: await canvas.encode('png'), notes, drawn: shown.length };
}

/** On their sides, so that long names can be read. */
function drawBars(pen: SKRSContext2D, points: Point[]): void {
  const [low, high] = range(points);
  const labels = points.map(({ label }) => fit(pen, label, MAX_LABEL_WIDTH));
  const left = MARGIN + widest(pen, labels) + 12;
  const right =
    WIDTH -
    MARGIN -
    widest(
      pen,
      points.map(({ text }) => text),
    ) -
    8;
  const x = (value: number) => left + ((value - low) / (high - low)) * (right - left);
  points.forEach(({ value = 0, text }, at) => {
    const y = TOP + (at + 0.5) * BAR_STEP;
    fill(pen, COLOUR.data, [x(Math.min(value, 0)), y - 10, Math.abs(x(value) - x(0)), 20]);
    write(pen, labels[at] ?? '', left - 12, y, 'right');
    write(pen, text, x(Math.max(value, 0)) + 8, y, 'left');
  });
  fill(pen, COLOUR.ink, [x(0), TOP, 1, points.length * BAR_STEP]);
}

function drawLine(pen: SKRSContext2D, points: Point[]): void {
  const [low, high] = nice(...range(points), 5);
  const marks = ticks(low, high, 5);
  const words = marks.map((mark) => mark.toLocaleString('en', { maximumSignificantDigits: 15 }));
  const [left, right, bottom] = [MARGIN + widest(pen, words) + 8, WIDTH - MARGIN, LINE_HEIGHT - 2 * MARGIN];
  const step = (right - left) / points.length;
  const x = (at: number) => left + (at + 0.5) * step;
  const y = (value: number) => bottom - ((value - low) / (high - low)) * (bottom - TOP);
  marks.forEach((mark, at) => {
    fill(pen, mark === 0 ? COLOUR.ink : COLOUR.grid, [left, y(mark), right - left, 1]);
    write(pen, words[at] ?? '', left - 8, y(mark), 'right');
  });

  const room = Math.min(
    widest(
      pen,
      points.map(({ label }) => label),
    ),
    MAX_LABEL_WIDTH / 2,
  );
  const every = Math.ceil((room + 12) / step);
  pen.beginPath();
  points.forEach(({ label, value }, at) => {
    const isNamed = at % every === 0 && x(at) + room / 2 < WIDTH;
    if (isNamed) write(pen, fit(pen, label, room), x(at), bottom + 20, 'center');
    if (value === undefined) return;
    // A group with no value leaves a gap, since it is not a zero.
    const isJoined = points[at - 1]?.value !== undefined;
    pen[isJoined ? 'lineTo' : 'moveTo'](x(at), y(value));
    if (step > 8 || !isJoined) fill(pen, COLOUR.data, [x(at) - 3, y(value) - 3, 6, 6]);
  });
  Object.assign(pen, { strokeStyle: COLOUR.data, lineWidth: 2, lineJoin: 'round' }).stroke();
}

/** Always with zero in it, so that a small difference looks small. */
function range(points: Point[]): [number, number] {
  const values = points.map(({ value }) => value ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  return [low, high > low ? high : 1];
}

const widest = (pen: SKRSContext2D, texts: string[]) => Math.max(...texts.map((text) => pen.measureText(text).width));

function fit(pen: SKRSContext2D, text: string, width: number): string {
  if (widest(pen, [text]) <= width) return text;
  let start = text.slice(0, 120);
  while (start && widest(pen, [`${start}…`]) > width) start = start.slice(0, -1);
  return `${start}…`;
}

function fill(pen: SKRSContext2D, fillStyle: string, box: [number, number, number, number]): void {
  Object.assign(pen, { fillStyle }).fillRect(...box);
}

function write(pen: SKRSContext2D, text: string, x: number, y: number, textAlign: 'left' | 'center' | 'right'): void {
  Object.assign(pen, { fillStyle: COLOUR.ink, textAlign }).fillText(text, x, y);
}

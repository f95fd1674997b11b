import { svg } from './dom.js';

/** @type {(x: number, y: number, r: number) => string} */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const SUN = `${circle(10, 10, 3.2)}M10 2v2M10 16v2M2 10h2M16 10h2M4.3 4.3l1.4 1.4
  M14.3 14.3l1.4 1.4M4.3 15.7l1.4-1.4M14.3 5.7l1.4-1.4`;

// Strokes on a grid of 20 by 20.
const PATHS = {
  scene: 'M10 2.5l6.5 3.6v7.8L10 17.5l-6.5-3.6V6.1zM3.5 6.1L10 9.8l6.5-3.7M10 9.8v7.7',
  camera: 'M2.5 5.5h10.5v9H2.5zM13 9l4.5-2.6v7.2L13 11',
  sun: SUN,
  directional: SUN,
  point: 'M7.6 14c0-2.2-2.4-3-2.4-6.4a4.8 4.8 0 0 1 9.6 0c0 3.4-2.4 4.2-2.4 6.4zM8.2 17h3.6',
  spot: 'M8 3h4l2.5 7h-9zM10 13v4M6.5 13L5 16.5M13.5 13l1.5 3.5',
  rectangle: 'M3 4.5h14V9H3zM6 12v3.5M10 12v3.5M14 12v3.5',
  strip: 'M2 6h16v2.5H2zM4.5 11.5v2.5M8.2 11.5v2.5M11.8 11.5v2.5M15.5 11.5v2.5',
  disc: 'M3.5 6.5a6.5 2.5 0 1 0 13 0a6.5 2.5 0 1 0-13 0M6 12l-.8 3.5M10 12.5V16M14 12l.8 3.5',
  mixer: 'M5 3v14M10 3v14M15 3v14M3 12.5h4M8 6.5h4M13 10.5h4',
  grid: 'M3 3h14v14H3zM3 7.7h14M3 12.3h14M7.7 3v14M12.3 3v14',
  material: `${circle(10, 10, 7)}M6.2 9.3a4 4 0 0 1 3.1-3.1M16.3 7A8.5 8.5 0 0 1 7 16.3`,
  sliders: `M3 6h7.5M14.5 6H17M3 14h2.5M9.5 14H17${circle(12.5, 6, 2)}${circle(7.5, 14, 2)}`,
  still: `M2.5 4h15v12h-15zM2.5 13.5L7 9l4 4 2-2 4.5 4${circle(13.3, 7.4, 0.9)}`,
  workers: 'M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.1M6 14h.1M11 6h3M11 14h3',
  orbit: `${circle(10, 10, 2.4)}M17.2 10A7.2 7.2 0 1 1 14.6 4.5M15.2 1.8v3.3h-3.3`,
  walk: `${circle(11, 3.6, 1.4)}M10.4 7l-1 5 3 2.2.6 3.6M9.4 12l-2.6 5.8M5.8 10.5
    l1.4-2.6L10.4 7l1.8 2.8 2.4.8`,
  stand: `M10 17.5s5.2-4.9 5.2-9.6a5.2 5.2 0 0 0-10.4 0c0 4.7 5.2 9.6 5.2 9.6z
    ${circle(10, 7.9, 1.8)}`,
  frame: 'M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M7.5 7.5h5v5h-5z',
  plan: 'M3 3h14v14H3zM3 10h5M11.5 10H17M11.5 3v7M8 17v-3.5',
  fit: 'M12 3h5v5M17 3l-5.5 5.5M8 17H3v-5M3 17l5.5-5.5',
  meter: `M3.5 15.5a7.5 7.5 0 1 1 13 0M11 10.8l2.6-3.2${circle(10, 12, 1.4)}`,
  aim: `${circle(10, 10, 5)}M10 2v5M10 13v5M2 10h5M13 10h5`,
  undo: 'M7 4L3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8',
  redo: 'M13 4l3.5 3.5L13 11M16.5 7.5H8A4.25 4.25 0 0 0 8 16h4',
  link: `M8 12l4-4M9 5.5l1.3-1.3a3.9 3.9 0 0 1 5.5 5.5L14.5 11M11 14.5l-1.3 1.3
    a3.9 3.9 0 0 1-5.5-5.5L5.5 9`,
  download: 'M10 3v9.5M6 9l4 4 4-4M3.5 16.5h13',
  upload: 'M10 13V3.5M6 7l4-4 4 4M3.5 16.5h13',
  keys: 'M2 5h16v10H2zM5.5 8.3h.1M8.5 8.3h.1M11.5 8.3h.1M14.5 8.3h.1M6.5 12h7',
  remove: 'M3.5 5.5h13M8 5.5V3h4v2.5M5.2 5.5L6 17h8l.8-11.5',
  history: 'M3 10a7 7 0 1 0 2.2-5.1L3 7M3 3.5V7h3.5M10 6.2V10l2.7 1.8',
  layers: 'M10 3l7.5 4-7.5 4-7.5-4zM2.5 10.3l7.5 4 7.5-4M2.5 13.5l7.5 4 7.5-4',
  compare: 'M3 4h14v12H3zM10 2v16M7.3 8.3L5.6 10l1.7 1.7M12.7 8.3l1.7 1.7-1.7 1.7',
  move: `M10 2.5v15M2.5 10h15M7.8 4.7L10 2.5l2.2 2.2M7.8 15.3l2.2 2.2 2.2-2.2M4.7 7.8L2.5 10l2.2 2.2
    M15.3 7.8l2.2 2.2-2.2 2.2`,
  eye: `M1.8 10S5 4.5 10 4.5s8.2 5.5 8.2 5.5-3.2 5.5-8.2 5.5S1.8 10 1.8 10z${circle(10, 10, 2.3)}`,
  leave: 'M8 3.5H4v13h4M8.5 10H17M13.8 6.8L17 10l-3.2 3.2',
  close: 'M5 5l10 10M15 5L5 15',
  plus: 'M10 4.5v11M4.5 10h11',
  minus: 'M4.5 10h11',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const props = { class: 'icon', viewBox: '0 0 20 20', 'aria-hidden': true };
  return svg('svg', props, svg('path', { d: PATHS[name] }));
}

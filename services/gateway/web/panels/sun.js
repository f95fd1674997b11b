// Where the sun stands: by its angles, or by place, date and time.

/** @import { Environment, Place } from '../core/types.js' */
/** @import { Options } from '../ui/controls.js' */
import { edit } from '../core/edits.js';
import { lighting } from '../core/state.js';
import { field, menu, note, segments } from '../ui/controls.js';
import { h, region } from '../ui/dom.js';
import { bindText, numberField, slider } from '../ui/inputs.js';

/** @type {Record<string, [latitude: number, longitude: number, standardOffsetH: number]>} */
const CITIES = {
  'Beijing': [39.9, 116.4, 8],
  'Berlin': [52.5, 13.4, 1],
  'Cape Town': [-33.9, 18.4, 2],
  'Delhi': [28.6, 77.2, 5.5],
  'Dubai': [25.2, 55.3, 4],
  'London': [51.5, -0.1, 0],
  'Los Angeles': [34.1, -118.2, -8],
  'Madrid': [40.4, -3.7, 1],
  'Mexico City': [19.4, -99.1, -6],
  'New York': [40.7, -74, -5],
  'São Paulo': [-23.6, -46.6, -3],
  'Singapore': [1.3, 103.8, 8],
  'Stockholm': [59.3, 18.1, 1],
  'Sydney': [-33.9, 151.2, 10],
  'Tokyo': [35.7, 139.7, 9],
};
const COMPASS = ['north', 'north-east', 'east', 'south-east', 'south', 'south-west', 'west', 'north-west'];

/** @param {string} name */
function city(name) {
  const [latitude_deg, longitude_deg, utc_offset_h] = CITIES[name];
  return { latitude_deg, longitude_deg, utc_offset_h };
}

/** @type {Place} */
const FIRST_PLACE = { ...city('London'), date: `${new Date().getFullYear()}-06-21`, time: '10:00' };

const environment = () => lighting.get().environment;
const place = () => environment().place ?? FIRST_PLACE;

/** @type {(change: Partial<Environment>, gesture?: string) => unknown} */
const changeSky = (change, gesture) => edit({ environment: { kind: 'sky', ...change } }, gesture);

/** @type {(change: Partial<Place>, gesture?: string) => unknown} */
const changePlace = (change, gesture) => changeSky({ place: { ...place(), ...change } }, gesture);

/** "8", "8:30", "8.30" and "8:30 pm", as minutes since midnight. @param {string} text */
function parseTime(text) {
  const [, hour, minute = '0', half] =
    /^\s*([01]?\d|2[0-3])(?:[:.]([0-5]\d)(?::\d\d)?)?\s*(?:([ap])m)?\s*$/i.exec(text) ?? [];
  if (!hour) throw new Error(`Time must be like 8:30 or 17:45, not “${text}”.`);
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  return 60 * hours + Number(minute);
}

/** @param {number} minutes */
function formatTime(minutes) {
  const parts = [Math.floor(minutes / 60), minutes % 60];
  return parts.map((part) => String(part).padStart(2, '0')).join(':');
}

function sunInWords() {
  const { elevation_deg: elevation, azimuth_deg: azimuth } = environment().sun;
  if (elevation < 0) return 'The sun is below the horizon.';
  return `The sun is ${Math.round(elevation)}° high, in the ${COMPASS.at(Math.round(azimuth / 45) % 8)}.`;
}

function cityMenu() {
  const names = Object.keys(CITIES);
  const isHere = (/** @type {string} */ name) =>
    CITIES[name][0] === place().latitude_deg && CITIES[name][1] === place().longitude_deg;
  const options = /** @type {Options} */ (names.map((name) => [name, name]));
  return menu('City', options, () => names.find(isHere) ?? '', (name) => changePlace(city(name)));
}

function placeControls() {
  /** @type {(label: string, name: keyof ReturnType<typeof city>, unit: string) => HTMLElement} */
  const number = (label, name, unit) =>
    numberField({
      label, unit,
      get: () => place()[name] ?? Math.round(place().longitude_deg / 15),
      set: (value) => changePlace({ [name]: value }),
    });
  const date = bindText(h('input', { type: 'date' }), () => place().date, (text) => {
    // A year that is still being typed begins with a zero.
    if (/^[1-9]/.test(text)) changePlace({ date: text });
  });
  return [
    slider({
      label: 'Time', min: 0, max: 1435, step: 5, track: 'day', format: formatTime, parse: parseTime,
      get: () => parseTime(place().time),
      set: (minutes, gesture) => changePlace({ time: formatTime(minutes) }, gesture),
    }),
    note(sunInWords),
    field('Date', date),
    cityMenu(),
    number('Latitude', 'latitude_deg', '°N'),
    number('Longitude', 'longitude_deg', '°E'),
    number('Clock ahead of UTC', 'utc_offset_h', 'h'),
  ];
}

function angleControls() {
  /** @type {(label: string, name: keyof Environment['sun'], min: number, max: number) => Node} */
  const angle = (label, name, min, max) =>
    slider({
      label, min, max, unit: '°', step: 1,
      get: () => environment().sun[name],
      set: (value, gesture) => changeSky({ sun: { ...environment().sun, [name]: value } }, gesture),
    });
  return [
    angle('Elevation', 'elevation_deg', -10, 90),
    angle('Azimuth', 'azimuth_deg', 0, 360),
    note(sunInWords),
  ];
}

export function sunControls() {
  const mode = () => (environment().place ? 'place' : 'angles');
  const chooseMode = (/** @type {string} */ wanted) =>
    changeSky(wanted === 'place' ? { place: place() } : { place: null, sun: environment().sun });
  return [
    segments('Set the sun by', [['place', 'Place and time'], ['angles', 'Angles']], mode, chooseMode),
    region(mode, (shown) => (shown === 'place' ? placeControls() : angleControls())),
    slider({
      label: 'Direction of north', unit: '°', min: 0, max: 360, step: 1,
      get: () => environment().north_deg,
      set: (north_deg, gesture) => changeSky({ north_deg }, gesture),
    }),
  ];
}

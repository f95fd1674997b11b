// Where the sun stands: by its angles, or by place, date and time.

/** @import { Environment, Place } from '../../core/types.js' */
import { request } from '../../core/api.js';
import { edit } from '../../core/edits.js';
import { signal } from '../../core/reactive.js';
import { edits, lighting, status } from '../../core/state.js';
import { field, listRow, note, segments } from '../../ui/controls.js';
import { div, fill, h, region } from '../../ui/dom.js';
import { bindText, dateField, numberField, slider } from '../../ui/inputs.js';
import { reportFailure } from '../../ui/toast.js';

/** @typedef {{name: string, country: string, zone: string, latitude_deg: number, longitude_deg: number}} City */

const COMPASS = ['north', 'north-east', 'east', 'south-east', 'south', 'south-west', 'west', 'north-west'];
const MOST_MATCHES = 6;
const LONDON = { latitude_deg: 51.51, longitude_deg: -0.13 };

const cities = signal(/** @type {City[]} */ ([]));
/** @type {Map<string, Place>} For each scene, where it was before its sun was set by angles. */
const lastPlaces = new Map();

async function loadCities() {
  if (cities.get().length === 0) cities.set((await request('GET', 'cities')).cities);
}

/** @returns {Place} Midsummer in the city of this browser's own time zone. */
function firstPlace() {
  const home = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { latitude_deg, longitude_deg } = cities.get().find(({ zone }) => zone === home) ?? LONDON;
  const date = `${new Date().getFullYear()}-${latitude_deg < 0 ? 12 : '06'}-21`;
  return { latitude_deg, longitude_deg, date, time: '10:00' };
}

const environment = () => lighting.get().environment;
const place = () => environment().place ?? lastPlaces.get(status().scene_id) ?? firstPlace();

/** @type {(change: Partial<Environment>, gesture?: string) => unknown} */
const changeSky = (change, gesture) =>
  edit({ environment: { kind: environment().kind, ...change } }, gesture);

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
  if (elevation < 0) return `The sun is ${Math.round(-elevation)}° below the horizon.`;
  return `The sun is ${Math.round(elevation)}° high, in the ${COMPASS.at(Math.round(azimuth / 45) % 8)}.`;
}

/** @param {string} text */
const folded = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().trim();

/** Those whose names begin with it come first. @param {string} query */
function citiesLike(query) {
  const rank = (/** @type {City} */ { name }) => Number(!folded(name).startsWith(query));
  return cities
    .get()
    .filter(({ name, country }) => folded(`${name}, ${country}`).includes(query))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_MATCHES);
}

function citySearch() {
  const query = signal('');
  const isHere = (/** @type {City} */ city) =>
    city.latitude_deg === place().latitude_deg && city.longitude_deg === place().longitude_deg;
  const here = () => cities.get().find(isHere)?.name;
  const look = { class: () => (here() ? 'city known' : 'city'), placeholder: () => here() ?? 'Search…' };
  /** @type {HTMLInputElement} */
  const input = h('input', { type: 'search', autocomplete: 'off', ...look });
  function choose(/** @type {City} */ { latitude_deg, longitude_deg, zone }) {
    query.set((input.value = ''));
    changePlace({ latitude_deg, longitude_deg, zone, utc_offset_h: null });
  }
  const matches = () => (query.get() ? citiesLike(query.get()) : null);
  fill(input, {
    oninput: () => query.set(folded(input.value)),
    onkeydown: (/** @type {KeyboardEvent} */ { key }) => key === 'Enter' && matches()?.slice(0, 1).map(choose),
  });
  const row = (/** @type {City} */ city) =>
    listRow({ name: city.name, detail: city.country, choose: () => choose(city) });
  const none = 'Only cities that name a time zone are listed. Try the country, or give the coordinates.';
  return [
    field('City', input),
    region(matches, (found) => (found ? [found.length > 0 ? div('list', ...found.map(row)) : note(none)] : [])),
  ];
}

function clockInWords() {
  const { zone, utc_offset_h: hours = 0 } = environment().clock ?? {};
  const offset = `UTC${hours < 0 ? '−' : '+'}${Math.abs(hours)}`;
  return zone ? `On this day its clocks show ${offset}.` : `The clock is fixed at ${offset}, with no summer time.`;
}

function placeControls() {
  /** @type {(label: string, name: 'latitude_deg' | 'longitude_deg', unit: string) => HTMLElement} */
  const coordinate = (label, name, unit) =>
    numberField({
      label, unit,
      get: () => place()[name],
      set: (value) => changePlace({ [name]: value, zone: null, utc_offset_h: null }),
    });
  const zone = bindText(
    h('input', { type: 'text', class: 'city', list: 'zones', placeholder: 'The nearest city’s' }),
    () => environment().clock?.zone ?? '',
    (text) => changePlace({ zone: text.trim() || null, utc_offset_h: null }),
  );
  const zones = region(cities.get, (all) => all.map((city) => h('option', { value: city.zone })));
  return [
    slider({
      label: 'Time', min: 0, max: 1435, step: 5, track: 'day', format: formatTime, parse: parseTime,
      get: () => parseTime(place().time),
      set: (minutes, gesture) => changePlace({ time: formatTime(minutes) }, gesture),
    }),
    note(sunInWords),
    dateField('Date', () => place().date, (date, gesture) => changePlace({ date }, gesture)),
    ...citySearch(),
    coordinate('Latitude', 'latitude_deg', '°N'),
    coordinate('Longitude', 'longitude_deg', '°E'),
    field('Time zone', zone),
    h('datalist', { id: 'zones' }, zones),
    note(clockInWords),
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
  const loading = loadCities().catch(reportFailure);
  async function chooseMode(/** @type {string} */ wanted) {
    await loading;
    if (wanted === mode()) return;
    if (wanted === 'place') return changeSky({ place: place() });
    lastPlaces.set(status().scene_id, place());
    // Angles that were set before have stayed in the edits, under the place.
    return changeSky({ place: null, sun: edits.get().environment?.sun ?? environment().sun });
  }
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

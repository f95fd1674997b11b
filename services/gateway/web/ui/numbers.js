// Numbers as people type them, with or without their unit.

const DEGREES = { '': 1, 'deg': 1, 'degrees': 1 };

/**
 * For each unit of a field, what else may follow a number, and what that multiplies it by.
 * @type {Record<string, Record<string, number> | undefined>}
 */
const SPELLINGS = {
  'm': { mm: 0.001, cm: 0.01, metres: 1, meters: 1, in: 0.0254, ft: 0.3048 },
  'lm': { lumen: 1, lumens: 1, klm: 1000 },
  'lux': { lx: 1, klx: 1000, fc: 10.764 },
  'nits': { 'nit': 1, 'cd/m2': 1, 'cd/m²': 1 },
  'K': { 'kelvin': 1, '°k': 1 },
  'W': { watt: 1, watts: 1, kw: 1000 },
  '×': { x: 1 },
  '°': DEGREES,
  '°N': { ...DEGREES, '°': 1, 'n': 1, 's': -1, '°s': -1 },
  '°E': { ...DEGREES, '°': 1, 'e': 1, 'w': -1, '°w': -1 },
};

/**
 * Takes "1.5", "1,5", "1 500" and "2700K". "1,500" could be either of two numbers, and is refused.
 * @param {string} label
 * @param {string} text
 * @param {string} [unit] What the result is in.
 */
export function parseNumber(label, text, unit = '') {
  const bare = text.replace(/\s/g, '').replace('−', '-').toLowerCase();
  const [, digits = '', suffix = ''] = /^([-+]?[\d.,]+(?:e[-+]?\d+)?)(.*)$/.exec(bare) ?? [];
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(digits)) {
    throw new Error(`${label}: write “${text}” without the comma, or with a point.`);
  }
  const grouped = /^-?\d{1,3}(,\d{3})+(\.\d*)?$/.test(digits) && !/^-?0,/.test(digits);
  const value = Number(grouped ? digits.replaceAll(',', '') : digits.replace(',', '.'));
  const factors = new Map(Object.entries({ '': 1, [unit.toLowerCase()]: 1, ...SPELLINGS[unit] }));
  const result = value * (factors.get(suffix) ?? NaN);
  if (digits && Number.isFinite(result)) return result;
  throw new Error(`${label} must be a number${unit && `, in ${unit}`}, not “${text}”.`);
}

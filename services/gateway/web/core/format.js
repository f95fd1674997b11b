// Numbers and colours as people read them.

/** @import { Vec3 } from './types.js' */
import { clamp } from './vec.js';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** @type {(value: number, digits?: number) => number} */
export const significant = (value, digits = 3) => Number(value.toPrecision(digits));

/** @type {(value: number) => string} */
export const compact = (value) => COMPACT.format(value);

/** @type {(value: number) => string} */
export const grouped = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** @type {(fraction: number) => string} */
export const percent = (fraction) => `${significant(100 * fraction, 2)}%`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(text: string) => string} */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} bytes */
export function fileSize(bytes) {
  const power = clamp(Math.floor(Math.log10(bytes) / 3), 0, 3);
  return `${significant(bytes / 1000 ** power)} ${['bytes', 'kB', 'MB', 'GB'][power]}`;
}

/** @param {number | null} seconds */
export function timeLeft(seconds) {
  if (!seconds) return '';
  if (seconds < 90) return `${Math.ceil(seconds)} s left`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min left`;
  return `${significant(seconds / 3600, 2)} h left`;
}

/** @type {(parts: unknown[]) => string} */
export const joined = (parts) => parts.filter(Boolean).join(' · ');

/**
 * The sRGB "#rrggbb" of a linear colour, dimmed if it is too bright to show.
 * @param {Vec3} color
 */
export function toHex(color) {
  const peak = Math.max(1, ...color);
  const digits = color.map((channel) => {
    const linear = Math.max(channel / peak, 0);
    const encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
    return Math.round(255 * encoded).toString(16).padStart(2, '0');
  });
  return `#${digits.join('')}`;
}

/**
 * @param {string} hex
 * @returns {Vec3}
 */
export function fromHex(hex) {
  const channelAt = (/** @type {number} */ start) => {
    const encoded = parseInt(hex.slice(start, start + 2), 16) / 255;
    return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
  };
  return [channelAt(1), channelAt(3), channelAt(5)];
}

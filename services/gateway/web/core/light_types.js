// The gateway's JSON for fittings, groups and measurements.

/** @import { Vec3 } from './types.js' */

/**
 * @typedef {object} FileReport What the importer found in a map or a photometric file.
 * @property {string[]} notes
 * @property {number} lux
 * @property {number} suggested_lux
 * @property {boolean} calibrated
 * @property {string | null} manufacturer
 * @property {string | null} luminaire
 * @property {string | null} catalog
 * @property {number} lumens
 * @property {number} peak_cd
 * @property {number | null} watts
 * @property {number | null} kelvin
 * @property {{step_deg: number, c0: number[], c90: number[]}} polar
 */

/**
 * @typedef {object} Group
 * @property {string} name
 * @property {boolean} edited
 * @property {boolean} on
 * @property {number} dimmer
 * @property {Vec3} color
 * @property {number | null} kelvin
 */

/**
 * @typedef {{name: string}
 *   & Record<'center' | 'normal' | 'along_width' | 'along_depth', Vec3>
 *   & Record<'width' | 'depth' | 'spacing' | 'rotation_deg' | 'columns' | 'rows', number>
 *   & Record<'target_lux' | 'target_uniformity', number | null>} Plane
 */

/** @typedef {Record<'mean' | 'min' | 'max', number>} Spread */

/**
 * @typedef {Plane
 *   & Record<'mean_lux' | 'mean_error_lux' | 'min_lux' | 'max_lux' | 'uniformity' | 'dark_points', number>
 *   & Partial<Record<'daylight_factor' | 'sun_hours', Spread>>
 *   & {points: Partial<Record<'lux' | 'daylight_factor' | 'sun_hours', number>>[]}} PlaneResult
 */

/**
 * @typedef {object} Measurement
 * @property {string} id
 * @property {'measuring' | 'done' | 'failed'} state
 * @property {string | null} problem
 * @property {number} progress
 * @property {Record<string, PlaneResult>} planes
 */

export {};

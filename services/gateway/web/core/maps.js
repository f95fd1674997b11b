/** @import { FileReport } from './light_types.js' */
/** @import { EditsPatch } from './types.js' */

/**
 * Shows a map at the level that the importer thinks the place had.
 * @param {string} map
 * @param {FileReport | null} [report]
 * @returns {EditsPatch}
 */
export function mapPatch(map, report) {
  const lux = report?.lux && !report.calibrated ? report.suggested_lux : null;
  return { environment: { kind: 'map', map, lux }, gains: { environment: null } };
}

// The built-in finishes, the uploaded textures, and their swatches.

/** @import { LibraryFile, Material, Vec3 } from './types.js' */
import { apiUrl, fetchOk } from './api.js';
import { signal } from './reactive.js';
import { Resource } from './resource.js';
import { changesWith, follow } from './state.js';

/**
 * @typedef {object} Finish
 * @property {string} name
 * @property {string} title
 * @property {Vec3} color
 * @property {string | null} swatch The route of a picture of its pattern.
 */

/** @typedef {'color_map' | 'roughness_map' | 'normal_map'} MapField */

/**
 * @typedef {object} Finishing What a material's description says of its maps.
 * @property {string | null} finish
 * @property {boolean} has_textures In the scene's file.
 * @property {boolean | null} textures Whether those are still on it.
 * @property {number | null} size_m Null while it has no map that a size would apply to.
 * @property {number} rotation_deg
 */

/** @typedef {Material & Finishing & Record<MapField, string | null>} Surface */
/** @typedef {Surface & {object: string}} Painted A material as one object alone has it. */

/** @type {Resource<{finishes: Finish[]}>} */
export const finishes = follow(new Resource('finishes', () => 0));
/** @type {Resource<{textures: LibraryFile[]}>} */
export const textures = follow(new Resource('textures', changesWith('library')));

/** @type {Map<string, ReturnType<typeof signal<string>>>} */
const pictures = new Map();
let loading = Promise.resolve();

/**
 * A CSS image, which is "none" until it has come. They are fetched one at a time, since a swatch
 * may wait for an import, and a browser has only a few connections.
 * @param {string} route
 */
export function swatchImage(route) {
  const picture = pictures.get(route) ?? signal('none');
  if (!pictures.has(route)) {
    pictures.set(route, picture);
    loading = loading
      .then(async () => (await fetchOk(apiUrl(route), {})).blob())
      .then((blob) => picture.set(`url(${URL.createObjectURL(blob)})`))
      .catch(() => void pictures.delete(route));
  }
  return picture.get();
}

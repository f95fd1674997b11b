// The shapes of the HTTP API's answers, as far as the viewer reads them. See openapi.json.

/** @typedef {[number, number, number]} Vec3 A point in metres, a direction or a linear colour. */

/** @import { FileReport, Group, Plane } from './light_types.js' */

/**
 * @typedef {object} Process
 * @property {string} [name]
 * @property {'direct' | 'worker'} role
 * @property {number} threads
 * @property {number} paths_per_second
 * @property {string | null} problem
 */

/**
 * @typedef {Record<'camera' | 'settings' | 'edits' | 'scene' | 'library' | 'views' | 'setups' |
 *   'stills' | 'links' | 'options' | 'workspaces', number>} Revisions
 */

/**
 * @typedef {object} Status
 * @property {string} workspace
 * @property {string} scene
 * @property {string} scene_id
 * @property {string} option
 * @property {boolean} importing
 * @property {number} epoch
 * @property {number} width
 * @property {number} height
 * @property {number} workers
 * @property {number} workers_requested
 * @property {number} workers_max
 * @property {boolean} workers_adjustable
 * @property {boolean} workers_parked
 * @property {string | null} workers_problem
 * @property {number} spp
 * @property {number} target_spp
 * @property {number} paths_per_second
 * @property {number} frames_per_second
 * @property {'starting' | 'loading' | 'waiting' | 'rendering' | 'converged' | 'failed'} state
 * @property {string | null} problem
 * @property {number} progress
 * @property {number | null} seconds_left
 * @property {number | null} noise
 * @property {number | null} exposure_stops
 * @property {number | null} white_k
 * @property {Record<'radius_px' | 'samples' | 'distance' | 'angle_deg', number> | null} gather
 * @property {{min: number, max: number} | null} legend
 * @property {number} viewers
 * @property {string | null} oidn_problem
 * @property {'full' | 'view'} access
 * @property {boolean} has_token
 * @property {Process[]} processes
 * @property {Revisions} revisions
 */

/**
 * @typedef {object} Camera
 * @property {Vec3} position
 * @property {Vec3} target
 * @property {Vec3} up
 * @property {string} projection
 * @property {number} yfov_deg
 * @property {number} ymag
 * @property {number | null} [section_height]
 * @property {number} shift_x
 * @property {number} shift_y
 * @property {boolean} level
 * @property {number | null} f_stop
 * @property {number | null} focus_m
 * @property {number | null} near_m
 * @property {number | null} far_m
 */

/**
 * @typedef {object} Settings
 * @property {number} width
 * @property {number} height
 * @property {number | null} target_spp
 * @property {number | null} samples_per_worker
 * @property {number} bounces
 * @property {string} quality
 * @property {number | null} noise_target
 * @property {string} gather
 * @property {number | null} gather_radius
 * @property {number | null} gather_samples
 * @property {number | null} gather_distance
 * @property {number | null} gather_angle
 * @property {number | 'auto'} exposure
 * @property {number} exposure_compensation
 * @property {number | null} exposure_hold
 * @property {number | 'auto'} white_balance_k
 * @property {number} highlight_recovery
 * @property {string} tone_map
 * @property {string} pass
 */

/**
 * @typedef {Pick<Settings, 'exposure' | 'exposure_compensation' | 'white_balance_k' |
 *   'highlight_recovery' | 'tone_map'>} Look
 */

/** @typedef {{option: string | null, setup: string | null}} Variant */
/** @typedef {Variant & {name: string, camera: Camera, width?: number, height?: number}} View */

/** @typedef {{min: Vec3, max: Vec3}} Bounds */

/**
 * @typedef {object} Scene
 * @property {string} name
 * @property {string} id
 * @property {string} option
 * @property {boolean} builtin
 * @property {string} format
 * @property {number} triangles
 * @property {number} materials
 * @property {number} textures
 * @property {Vec3} size_m
 * @property {string} unit
 * @property {'assumed' | 'declared' | 'guessed' | 'chosen'} unit_origin
 * @property {string} up
 * @property {string | null} model
 * @property {string[]} models
 * @property {string | null} variant
 * @property {string[]} variants
 * @property {string[]} missing
 * @property {string[]} notes
 * @property {Bounds} bounds
 * @property {(Camera & {name: string})[]} cameras
 */

/**
 * @typedef {object} Lamp
 * @property {string} name
 * @property {'point' | 'spot' | 'rectangle' | 'strip' | 'disc' | 'directional'} type
 * @property {boolean} added
 * @property {boolean} edited
 * @property {boolean} on
 * @property {number} dimmer
 * @property {Vec3} color
 * @property {number | null} kelvin
 * @property {Vec3} position
 * @property {Vec3} direction
 * @property {number} lumens
 * @property {number} lux
 * @property {number} cone_deg
 * @property {number} beam_deg
 * @property {number} spin_deg
 * @property {number} width
 * @property {number} height
 * @property {number} radius
 * @property {string | null} profile
 * @property {number | null} watts
 * @property {string} group
 */

/** @typedef {{[Key in keyof Lamp]?: Lamp[Key] | null}} LampChange */

/**
 * @typedef {object} Material
 * @property {string} name
 * @property {boolean} edited
 * @property {Vec3} color
 * @property {number} roughness
 * @property {number} metallic
 * @property {number} transmission
 * @property {boolean} textured
 * @property {boolean} emissive
 * @property {number} emission_nits
 * @property {Vec3} emission_color
 * @property {number | null} emission_kelvin
 * @property {string | null} group
 * @property {boolean} on
 * @property {number} dimmer
 */

/**
 * @typedef {object} Place
 * @property {number} latitude_deg
 * @property {number} longitude_deg
 * @property {string} date
 * @property {string} time
 * @property {string | null} [zone]
 * @property {number | null} [utc_offset_h]
 */

/**
 * @typedef {object} Environment
 * @property {string} kind
 * @property {string | null} map
 * @property {number} rotation_deg
 * @property {number} north_deg
 * @property {{elevation_deg: number, azimuth_deg: number}} sun
 * @property {Place | null} place
 * @property {{zone: string | null, utc_offset_h: number} | null} clock
 * @property {number | null} lux
 * @property {boolean} calibrated
 * @property {number} haze
 * @property {number} cloud
 */

/** @typedef {Record<'lamps' | 'emission' | 'environment', number>} Gains */

/**
 * @typedef {object} Lighting
 * @property {Lamp[]} lamps
 * @property {Material[]} materials
 * @property {import('./finishes.js').Painted[]} painted
 * @property {Environment} environment
 * @property {Gains} gains
 * @property {Group[]} groups
 * @property {Plane[]} planes
 * @property {boolean} calibrated
 * @property {Unmatched} unmatched
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 */

/** @typedef {{lamps: string[], materials: string[], objects?: string[]}} Unmatched */

/**
 * @typedef {object} Model
 * @property {string} [unit]
 * @property {string} [up]
 * @property {string} [file]
 * @property {string | null} [variant]
 * @property {boolean} [two_sided]
 * @property {boolean} [thin_glass]
 */

/**
 * @typedef {object} ObjectEdit
 * @property {boolean | null} [hidden]
 * @property {number[] | null} [matrix]
 * @property {Record<string, Partial<Material> | null>} [materials]
 */

/**
 * @typedef {object} Edits
 * @property {Model} [model]
 * @property {Partial<Environment>} [environment]
 * @property {Record<string, Partial<Plane>>} [planes]
 * @property {Record<string, LampChange>} [lamps]
 * @property {Record<string, object>} [materials]
 * @property {Record<string, ObjectEdit>} [objects]
 */

/**
 * @typedef {object} EditsPatch A null removes an edit.
 * @property {Model} [model]
 * @property {Partial<Record<keyof Gains, number | null>>} [gains]
 * @property {Partial<Environment>} [environment]
 * @property {Record<string, LampChange | null>} [lamps]
 * @property {Record<string, Partial<Group> | null>} [groups]
 * @property {Record<string, Partial<Plane> | null>} [planes]
 * @property {Record<string, Partial<Material> | null>} [materials]
 * @property {Record<string, ObjectEdit | null>} [objects]
 */

/**
 * @typedef {object} LibraryFile
 * @property {string} name
 * @property {string} id
 * @property {number} bytes
 * @property {boolean} [builtin]
 * @property {number} revisions
 * @property {FileReport | null} [report]
 * @property {string | null} [thumbnail] A route.
 * @property {string[]} [workspaces] Those that show it.
 */

/**
 * @typedef {object} Workspace
 * @property {string} name
 * @property {string} scene
 * @property {string} scene_id
 * @property {boolean} asleep
 * @property {boolean} temporary
 * @property {number} viewers
 * @property {string[]} watching The names that its viewers gave.
 */

/**
 * @typedef {Variant & {id: string, picture: string | null, view: string, x: number, y: number,
 *   text: string, author: string, time: string}} Remark A client's comment.
 */

/**
 * @typedef {object} Link
 * @property {string} id
 * @property {string} title
 * @property {string} scene
 * @property {string} scene_id
 * @property {string} path
 * @property {string} expires
 * @property {boolean} expired
 * @property {boolean} walk
 * @property {string[]} views
 * @property {string[]} options
 * @property {string[]} setups
 * @property {{state: 'rendering' | 'ready' | 'failed'}[]} pictures
 * @property {Remark[]} comments
 */

/** @typedef {Look & Variant & StillFacts} Still */

/**
 * @typedef {object} StillFacts
 * @property {string} id
 * @property {string} name
 * @property {string} scene
 * @property {string} scene_id
 * @property {string | null} view
 * @property {string} ordered
 * @property {boolean} panorama
 * @property {boolean} passes
 * @property {number} version
 * @property {number | null} exposure_stops
 * @property {number | null} white_k
 * @property {number} width
 * @property {number} height
 * @property {'queued' | 'loading' | 'waiting' | 'rendering' | 'done' | 'failed'} state
 * @property {string | null} problem
 * @property {number} spp
 * @property {number} target_spp
 * @property {number} progress
 * @property {number | null} seconds_left
 */

/** @typedef {{position: Vec3, normal: Vec3, material: string, object: string,
 *   lux: number | null, lux_error: number | null}} Surface */

/** @typedef {{x: number, y: number}} Spot In the picture, from (0, 0) at its top left to (1, 1). */

export {};

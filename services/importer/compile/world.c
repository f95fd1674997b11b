/* From the file's unit and axes to the world's, and how large the scene is there. */
#include "services/importer/compile/steps.h"
#include "shared/scene/check.h"

/* Sizes in the file's numbers. Taken as metres, no model has this length, or this much every way.
 */
static const float ABSURD_LENGTH = 1500, ABSURD_BULK = 80;
/* Coordinates beyond this come from a map, and those are in metres. */
static const double MAP_COORDINATE = 1e5;

/* A room's shortest side is its height, which tells its unit. */
static const struct {
    bn_unit unit;
    float lowest, highest;
} STOREYS[] = {{BN_UNIT_IN, 92, 145}, {BN_UNIT_CM, 190, 450}};

static bn_unit likely_unit(bn_extent extent, double unit_metres) {
    bn_vec3 size = bn_scale(bn_extent_size(extent), (float)(1 / unit_metres));
    float longest = bn_max_component(size), shortest = -bn_max_component(bn_negate(size));
    double distance = bn_length(bn_point_narrow(bn_extent_centre(extent))) / unit_metres;
    bool on_a_map = distance > fmax(MAP_COORDINATE, 100 * longest) && shortest < ABSURD_LENGTH;
    if (on_a_map || (longest < ABSURD_LENGTH && shortest < ABSURD_BULK)) return BN_UNIT_M;
    for (size_t i = 0; i < BN_COUNT(STOREYS); i++)
        if (shortest >= STOREYS[i].lowest && shortest <= STOREYS[i].highest &&
            longest < 12 * shortest)
            return STOREYS[i].unit;
    return longest < ABSURD_LENGTH / 3 ? BN_UNIT_CM : BN_UNIT_MM;
}

static bool refuse_empty(const bn_raw_scene *raw, bn_error *err) {
    const char *note = raw->notes.count ? raw->notes.items[raw->notes.count - 1] : NULL;
    return bn_fail(err, "the scene has no triangles to show%s%s", note ? ". " : "", note ?: "");
}

/* Also drops the placements that cannot be used, and measures the rest. */
static bool move_placements(bn_compiling *c, bn_affine by, bn_error *err) {
    bn_raw_scene *raw = c->raw;
    size_t kept = 0;
    for (size_t i = 0; i < raw->placements.count; i++) {
        bn_placement placement = raw->placements.items[i];
        const bn_raw_mesh *mesh = &raw->meshes.items[placement.mesh];
        if (mesh->triangle_count == 0) continue;
        placement.transform = bn_affine_multiply(&by, &placement.transform);
        bn_affine_thicken(&placement.transform);
        const double *rows = (const double *)&placement.transform;
        if (bn_transform_is_usable(rows) && bn_instance_is_in_reach(rows, mesh->box))
            raw->placements.items[kept++] = placement;
        else
            bn_raw_note(raw, "Dropped objects whose transform is zero, NaN or too large.");
    }
    raw->placements.count = kept;
    if (kept == 0) return refuse_empty(raw, err);

    bn_extent whole = bn_extent_of_scene(raw);
    c->manifest->bounds_min = bn_raw_point(raw, whole.low);
    c->manifest->bounds_max = bn_raw_point(raw, whole.high);
    bool may_guess = raw->unit_origin != BN_UNIT_DECLARED && !raw->exact;
    c->subject = bn_subject_of_scene(raw, whole, may_guess || raw->cameras.count == 0);
    return true;
}

static void restore_origins(bn_raw_scene *raw) {
    BN_LIST_EACH (p, raw->placements) {
        bn_affine shift = bn_affine_translation(raw->meshes.items[p->mesh].origin);
        p->transform = bn_affine_multiply(&p->transform, &shift);
    }
}

static void apply_choices(bn_convention *convention, const bn_import_options *options) {
    if (options->unit != BN_UNIT_AUTO) convention->unit_metres = bn_unit_metres(options->unit);
    if (options->up != BN_UP_AUTO)
        *convention = (bn_convention){convention->unit_metres, options->up};
}

bool bn_compile_world(bn_compiling *c, bn_error *err) {
    bn_raw_scene *raw = c->raw;
    raw->own_unit_metres = raw->convention.unit_metres;
    apply_choices(&raw->convention, raw->options);
    apply_choices(&raw->format_1, raw->options);
    restore_origins(raw);
    if (!move_placements(c, bn_convention_to_world(raw->convention), err)) return false;

    if (raw->unit_origin == BN_UNIT_ASSUMED && !raw->exact)
        raw->own_unit_metres =
            bn_unit_metres(likely_unit(c->subject.extent, raw->convention.unit_metres));
    if (raw->options->unit != BN_UNIT_AUTO) {
        raw->unit_origin = BN_UNIT_CHOSEN;
    } else if (raw->own_unit_metres != raw->convention.unit_metres) {
        raw->unit_origin = BN_UNIT_GUESSED;
        raw->convention.unit_metres = raw->own_unit_metres;
        bn_raw_note(raw,
                    "The file names no unit, and in metres it would be %.0f m long, so its unit is "
                    "taken to be %s. If that is wrong, choose another.",
                    bn_max_component(bn_extent_size(c->subject.extent)),
                    bn_unit_name(raw->own_unit_metres));
        bn_affine scale = bn_convention_to_world((bn_convention){raw->own_unit_metres, BN_UP_Y});
        if (!move_placements(c, scale, err)) return false;
    }
    c->to_world = bn_convention_to_world(raw->convention);
    return true;
}

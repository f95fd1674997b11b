#include "services/gateway/project/placement.h"

#include <math.h>

/* A side shorter than this share of the diagonal counts as flat. */
static const double FLAT = 0.01;

json_t *bn_placement_of(const bn_compiled *model, const char *revision) {
    const json_t *report = model->report;
    return json_pack(
        "{ss sO? sO* sO*}", "revision", revision, "model", json_object_get(report, "model"),
        "to_world", json_object_get(report, "to_world"), "size", json_object_get(report, "size_m"));
}

json_t *bn_placement_of_format_1(void) { return json_pack("{si}", "format", 1); }

static bool differ_in(const json_t *from, const json_t *to, const char *key) {
    return !bn_json_same(json_object_get(from, key), json_object_get(to, key));
}

bool bn_placement_is_reexport(const json_t *from, const json_t *to) {
    return json_object_get(from, "revision") && differ_in(from, to, "revision");
}

static void read_size(const json_t *placement, bn_transform move, double size[3]) {
    double own[3] = {0};
    json_unpack(json_object_get(placement, "size"), "[FFF]", &own[0], &own[1], &own[2]);
    bn_transform_apply(move, own, 0, size);
    double least = fmax(FLAT * hypot(hypot(size[0], size[1]), size[2]), 1e-30);
    for (size_t i = 0; i < 3; i++) size[i] = fmax(fabs(size[i]), least);
}

static double misfit_after(const json_t *from, bn_transform move, const json_t *to) {
    double a[3], b[3], misfit = 0;
    read_size(from, move, a);
    read_size(to, BN_IDENTITY, b);
    for (size_t i = 0; i < 3; i++) misfit += fabs(log(a[i] / b[i]));
    return misfit;
}

double bn_placement_misfit(const json_t *from, const json_t *to) {
    return misfit_after(from, BN_IDENTITY, to);
}

bn_transform bn_placement_move(const json_t *from, const json_t *to, const bn_compiled *model) {
    const json_t *in_format_1 = json_object_get(model->report, "to_world_format_1");
    bn_transform now = bn_transform_read(json_object_get(to, "to_world"));
    if (json_object_get(from, "format"))
        return in_format_1 ? bn_transform_between(bn_transform_read(in_format_1), now)
                           : BN_IDENTITY;
    if (!from) return BN_IDENTITY;
    bn_transform move =
        bn_transform_between(bn_transform_read(json_object_get(from, "to_world")), now);
    if (!bn_placement_is_reexport(from, to))
        return differ_in(from, to, "model") ? BN_IDENTITY : move;
    /* An export in another unit holds either the same room in other numbers, or the same numbers
     * under a corrected unit. The size tells which. */
    return misfit_after(from, move, to) < bn_placement_misfit(from, to) / 2 ? move : BN_IDENTITY;
}

#include "services/importer/photometry/unfold.h"

#include <math.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"

static const double DEGREE = M_PI / 180, SAME_PLANE_DEG = 1e-3;
/* The grid on which types A and B are sampled. Floodlights have narrow beams. */
enum { SAMPLED_PLANES = 145, SAMPLED_GAMMAS = 361 };

static Bn__Profile *create_profile(size_t planes, size_t gammas) {
    Bn__Profile *profile = bn_message_clone(&(Bn__Profile)BN__PROFILE__INIT);
    profile->c_deg = bn_alloc(profile->n_c_deg = planes, sizeof(float));
    profile->gamma_deg = bn_alloc(profile->n_gamma_deg = gammas, sizeof(float));
    profile->candela = bn_alloc(profile->n_candela = planes * gammas, sizeof(float));
    return profile;
}

static double candela_at(const bn_fitting *fitting, size_t row, size_t column) {
    double stored = bn_number_at(fitting->candela, row * fitting->vertical_deg->len + column);
    return fitting->multiplier * fmax(stored, 0);
}

typedef struct {
    double c_deg;
    size_t row;   /* Of the file's table. */
    size_t order; /* Of two at one angle the earlier stays, so a mirror image never wins. */
} plane;

static int by_angle(const void *a, const void *b) {
    const plane *p = a, *q = b;
    if (p->c_deg != q->c_deg) return p->c_deg < q->c_deg ? -1 : 1;
    return p->order < q->order ? -1 : 1;
}

static void add_planes(GArray *planes, const bn_fitting *fitting, double offset_deg, double sign) {
    for (size_t row = 0; row < fitting->horizontal_deg->len; row++) {
        double c_deg = offset_deg + sign * bn_number_at(fitting->horizontal_deg, row);
        c_deg = fmod(round(c_deg / SAME_PLANE_DEG), round(360 / SAME_PLANE_DEG)) * SAME_PLANE_DEG;
        plane added = {c_deg < 0 ? c_deg + 360 : fabs(c_deg), row, planes->len};
        g_array_append_val(planes, added);
    }
}

/* The distinct planes from 0 up to 360 degrees. */
static GArray *list_planes(const bn_fitting *fitting) {
    GArray *planes = g_array_new(false, false, sizeof(plane));
    add_planes(planes, fitting, 360, 1);
    if (fitting->mirrored_about_c0) add_planes(planes, fitting, 720, -1);
    if (fitting->mirrored_about_c90) add_planes(planes, fitting, 540, -1);
    if (fitting->mirrored_about_c0 && fitting->mirrored_about_c90)
        add_planes(planes, fitting, 540, 1);
    g_array_sort(planes, by_angle);
    plane *items = (plane *)planes->data;
    guint kept = 1;
    for (guint i = 1; i < planes->len; i++)
        if (items[i].c_deg > items[kept - 1].c_deg) items[kept++] = items[i];
    return g_array_set_size(planes, kept);
}

/* The last plane is repeated before the first, and the first after the last, to close the circle.
 */
static Bn__Profile *unfold_type_c(const bn_fitting *fitting) {
    g_autoptr(GArray) planes = list_planes(fitting);
    if (planes->len > 1) {
        plane before = g_array_index(planes, plane, planes->len - 1);
        plane after = g_array_index(planes, plane, 0);
        before.c_deg -= 360;
        after.c_deg += 360;
        if (after.c_deg > 360) g_array_prepend_val(planes, before);
        g_array_append_val(planes, after);
    }
    size_t gammas = fitting->vertical_deg->len;
    Bn__Profile *profile = create_profile(planes->len, gammas);
    for (size_t g = 0; g < gammas; g++)
        profile->gamma_deg[g] = (float)bn_number_at(fitting->vertical_deg, g);
    for (size_t c = 0; c < planes->len; c++) {
        plane source = g_array_index(planes, plane, c);
        profile->c_deg[c] = (float)source.c_deg;
        for (size_t g = 0; g < gammas; g++)
            profile->candela[c * gammas + g] = (float)candela_at(fitting, source.row, g);
    }
    return profile;
}

/* Where the angle lies in the list, as an index with a fraction; negative if it is outside. */
static double locate(const GArray *angles, double angle) {
    if (angle < bn_number_at(angles, 0) || angle > bn_last_number(angles)) return -1;
    size_t low = 0, high = angles->len - 1;
    while (high - low > 1)
        *(bn_number_at(angles, (low + high) / 2) <= angle ? &low : &high) = (low + high) / 2;
    double from = bn_number_at(angles, low), to = bn_number_at(angles, high);
    return (double)low + (to > from ? fmin((angle - from) / (to - from), 1 - 1e-9) : 0);
}

/* Types A and B look along the beam, which becomes gamma 0, with C0 up and C270 to the right.
 * Type A turns about the upright axis first, and type B about the level one. */
static double sample_beam(const bn_fitting *fitting, double c_deg, double gamma_deg) {
    double ahead = cos(gamma_deg * DEGREE), aside = sin(gamma_deg * DEGREE);
    double up = aside * cos(c_deg * DEGREE), right = -aside * sin(c_deg * DEGREE);
    bool type_a = fitting->type == BN_TYPE_A;
    double horizontal = (type_a ? atan2(right, ahead) : asin(right)) / DEGREE;
    double vertical = (type_a ? asin(up) : atan2(up, ahead)) / DEGREE;
    bool lower_half_mirrored = bn_number_at(fitting->vertical_deg, 0) == 0;
    double row =
        locate(fitting->horizontal_deg, fitting->mirrored_about_c0 ? fabs(horizontal) : horizontal);
    double column = locate(fitting->vertical_deg, lower_half_mirrored ? fabs(vertical) : vertical);
    if (row < 0 || column < 0) return 0;
    double sum = 0;
    for (size_t r = (size_t)row; r <= (size_t)row + 1; r++)
        for (size_t c = (size_t)column; c <= (size_t)column + 1; c++)
            sum += (1 - fabs(row - (double)r)) * (1 - fabs(column - (double)c)) *
                   candela_at(fitting, r, c);
    return sum;
}

static Bn__Profile *resample_beam(const bn_fitting *fitting) {
    Bn__Profile *profile = create_profile(SAMPLED_PLANES, SAMPLED_GAMMAS);
    for (size_t g = 0; g < SAMPLED_GAMMAS; g++)
        profile->gamma_deg[g] = 180.0f * (float)g / (SAMPLED_GAMMAS - 1);
    for (size_t c = 0; c < SAMPLED_PLANES; c++) {
        profile->c_deg[c] = 360.0f * (float)c / (SAMPLED_PLANES - 1);
        for (size_t g = 0; g < SAMPLED_GAMMAS; g++)
            profile->candela[c * SAMPLED_GAMMAS + g] =
                (float)sample_beam(fitting, profile->c_deg[c], profile->gamma_deg[g]);
    }
    return profile;
}

Bn__Profile *bn_fitting_unfold(const bn_fitting *fitting) {
    return fitting->type == BN_TYPE_C ? unfold_type_c(fitting) : resample_beam(fitting);
}

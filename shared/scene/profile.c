#include "shared/scene/profile.h"

#include "shared/base/message.h"
#include "shared/base/vec.h"
#include "shared/scene/texture.h"

static bool rises_within(const float *angles, size_t count, float low, float high) {
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= angles[i] >= (i ? angles[i - 1] : low) && angles[i] <= high;
    return ok;
}

bool bn_profile_check(const Bn__Profile *profile, bn_error *err) {
    size_t planes = profile->n_c_deg, gammas = profile->n_gamma_deg;
    bool ok = planes >= 1 && gammas >= 2 && profile->n_candela == planes * gammas &&
              rises_within(profile->gamma_deg, gammas, 0, 180) &&
              rises_within(profile->c_deg, planes, -360, 720) &&
              (planes == 1 || (profile->c_deg[0] <= 0 && profile->c_deg[planes - 1] >= 360));
    if (!ok) return bn_fail(err, "the angles of the lamp's profile are out of order or range");
    for (size_t i = 0; i < profile->n_candela; i++)
        ok &= profile->candela[i] >= 0 && profile->candela[i] <= BN_MAX_LIGHT;
    return ok || bn_fail(err, "an intensity of the lamp's profile is out of range");
}

Bn__Profile *bn_profile_open(const bn_blob *blob, bn_error *err) {
    Bn__Profile *profile = bn_message_unpack(&bn__profile__descriptor, blob->data, blob->size);
    if (profile ? bn_profile_check(profile, err) : bn_fail(err, "the lamp's profile is damaged"))
        return profile;
    bn_message_free(profile);
    return NULL;
}

/* The interval that holds the angle, and how far along it that is. There are two angles or more. */
static inline size_t locate(const float *angles, size_t count, float angle, float *fraction) {
    /* Most files space their angles evenly, which spares the search. */
    float place = (angle - angles[0]) * ((float)(count - 1) / (angles[count - 1] - angles[0]));
    int guess = (int)bn_clamp(place, 0, (float)(count - 2));
    if (angles[guess] <= angle && angle < angles[guess + 1]) {
        *fraction = (angle - angles[guess]) / (angles[guess + 1] - angles[guess]);
        return (size_t)guess;
    }
    size_t low = 0;
    for (size_t left = count - 1; left > 1; left -= left / 2)
        low += angles[low + left / 2] <= angle ? left / 2 : 0;
    *fraction = bn_clamp((angle - angles[low]) / (angles[low + 1] - angles[low]), 0, 1);
    return low;
}

float bn_profile_candela(const Bn__Profile *profile, float c_deg, float gamma_deg) {
    size_t gammas = profile->n_gamma_deg;
    if (!(gamma_deg >= profile->gamma_deg[0] && gamma_deg <= profile->gamma_deg[gammas - 1]))
        return 0;
    float down = 0, around = 0;
    const float *at = profile->candela + locate(profile->gamma_deg, gammas, gamma_deg, &down);
    if (profile->n_c_deg == 1) return bn_lerp(at[0], at[1], down);
    at += gammas * locate(profile->c_deg, profile->n_c_deg, c_deg, &around);
    return bn_lerp(bn_lerp(at[0], at[1], down), bn_lerp(at[gammas], at[gammas + 1], down), around);
}

/* The mean over C at the gamma with that index. The planes span a whole turn, and where they span
 * more, their first interval repeats their last. */
static double mean_around(const Bn__Profile *profile, size_t gamma) {
    const float *candela = profile->candela + gamma, *c_deg = profile->c_deg;
    size_t planes = profile->n_c_deg, stride = profile->n_gamma_deg;
    if (planes == 1) return *candela;
    double sum = 0;
    for (size_t c = c_deg[0] < 0 ? 2 : 1; c < planes; c++)
        sum += (c_deg[c] - c_deg[c - 1]) * (candela[c * stride] + candela[(c - 1) * stride]) / 2.0;
    return sum / 360;
}

double bn_profile_lumens(const Bn__Profile *profile, double from_gamma_deg, double to_gamma_deg) {
    const double degree = M_PI / 180;
    double sum = 0;
    for (size_t g = 1; g < profile->n_gamma_deg; g++) {
        double start = profile->gamma_deg[g - 1] * degree, end = profile->gamma_deg[g] * degree;
        double a = fmax(start, from_gamma_deg * degree), b = fmin(end, to_gamma_deg * degree);
        if (b <= a) continue;
        /* The integral of (at_a + slope (x - a)) sin x. */
        double slope = (mean_around(profile, g) - mean_around(profile, g - 1)) / (end - start);
        double at_a = mean_around(profile, g - 1) + slope * (a - start);
        sum += at_a * (cos(a) - cos(b)) + slope * (sin(b) - sin(a) - (b - a) * cos(b));
    }
    return 2 * M_PI * fmax(sum, 0);
}

float bn_profile_peak(const Bn__Profile *profile, size_t first, size_t end) {
    float peak = 0;
    for (size_t c = 0; c < profile->n_c_deg; c++)
        for (size_t g = first; g < end; g++)
            peak = bn_max(peak, profile->candela[c * profile->n_gamma_deg + g]);
    return peak;
}

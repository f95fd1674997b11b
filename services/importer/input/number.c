#include "services/importer/input/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Up to here a double holds a power of ten exactly. */
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *skip_blanks(const char *at) {
    while (g_ascii_isspace(*at)) at++;
    return at;
}

static double scaled(double digits, long exponent) {
    long size = labs(exponent);
    double power =
        size < (long)G_N_ELEMENTS(POWERS_OF_TEN) ? POWERS_OF_TEN[size] : pow(10, (double)size);
    return exponent < 0 || digits == 0 ? digits / power : digits * power;
}

static bool read_not_a_number(const char **at, const char *word, double *out) {
    if (*word != '#' && strncasecmp(word, "nan", 3) != 0 && strncasecmp(word, "inf", 3) != 0)
        return false;
    *at = word + strcspn(word, " \t\r\n,}");
    *out = NAN;
    return true;
}

bool bn_number_read(const char **at, bool comma_is_point, double *out) {
    const uint64_t full = 1000000000000000000; /* Further digits are too small to matter. */
    const char *start = *at + (**at == '-' || **at == '+'), *c = start;
    uint64_t digits = 0;
    long exponent = 0;
    for (; is_digit(*c); c++)
        if (digits < full)
            digits = 10 * digits + (uint64_t)(*c - '0');
        else
            exponent++;
    if (*c == '.' || (*c == ',' && comma_is_point)) {
        if (c[1] == '#' && c > start) return read_not_a_number(at, c + 1, out);
        if (c == start && !is_digit(c[1])) return false;
        for (c++; is_digit(*c); c++)
            if (digits < full) digits = 10 * digits + (uint64_t)(*c - '0'), exponent--;
    }
    if (c == start) return *c != '#' && read_not_a_number(at, c, out);
    if ((*c == 'e' || *c == 'E') && is_digit(c[1 + (c[1] == '-' || c[1] == '+')]))
        exponent += (long)fmax(-9999, fmin(9999, (double)strtol(c + 1, (char **)&c, 10)));
    *out = (**at == '-' ? -1 : 1) * scaled((double)digits, exponent);
    *at = c;
    return true;
}

size_t bn_numbers_read(const char **at, double *out, size_t most) {
    size_t count = 0;
    for (*at = skip_blanks(*at); count < most; count++) {
        const char *end = *at;
        double number = 0;
        if (!bn_number_read(&end, true, &number) || (*end && *end != '#' && !g_ascii_isspace(*end)))
            break;
        out[count] = number;
        *at = skip_blanks(end);
    }
    return count;
}

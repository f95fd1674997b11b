/* camera_flags.h: the flags of `bounce render` that place the camera and choose its lens. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdbool.h>

#define BN_PROJECTIONS "perspective|orthographic|panorama"

/* What is not given is NULL, NaN or -1. */
typedef struct {
    const char *name, *position, *target, *up, *shift;
    double focal_mm, f_stop, focus_m, near_m, far_m, height_m;
    int projection;
    bool level;
} bn_camera_flags;

#define BN_NO_CAMERA_FLAGS                                                                         \
    {                                                                                              \
        .focal_mm = NAN, .f_stop = NAN, .focus_m = NAN, .near_m = NAN, .far_m = NAN,               \
        .height_m = NAN, .projection = -1                                                          \
    }

/* Entries of a bn_flag table. */
// clang-format off
#define BN_CAMERA_FLAGS(given)                                                                     \
    {"camera", "NAME", "One of the file's cameras (its first)", .text = &(given).name},            \
    {"position", "X,Y,Z", "Where the camera is, in metres with Y up", .text = &(given).position},  \
    {"target", "X,Y,Z", "What it looks at", .text = &(given).target},                              \
    {"up", "X,Y,Z", "The way to the top of the picture", .text = &(given).up},                     \
    {"projection", BN_PROJECTIONS, "A panorama is 360 degrees, and level",                         \
     .choice = &(given).projection},                                                               \
    {"focal-length", "MM", "For film 24 mm high", .real = &(given).focal_mm, .min = 1,             \
     .max = 10000},                                                                                \
    {"view-height", "M", "What an orthographic picture covers", .real = &(given).height_m,         \
     .min = 1e-9, .max = 1e9},                                                                     \
    {"shift", "X,Y", "Moves the frame right and up, in picture heights", .text = &(given).shift},  \
    {"level", NULL, "Keep verticals upright", .on = &(given).level},                               \
    {"f-stop", "N", "Gives depth of field", .real = &(given).f_stop, .min = 0.01, .max = 1e6},     \
    {"focus", "M", "The distance that is sharp (the target's)", .real = &(given).focus_m,          \
     .min = 1e-9, .max = 1e9},                                                                     \
    {"near", "M", "Hide what is nearer", .real = &(given).near_m, .max = 1e9},                     \
    {"far", "M", "Hide what is farther", .real = &(given).far_m, .min = 1e-9, .max = 1e9}
// clang-format on

/* The changes to the camera, as the API takes them. Exits after wrong usage. */
json_t *bn_camera_flags_json(const bn_camera_flags *given);

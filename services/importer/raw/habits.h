/* habits.h: what each exporter means by what it writes, where the format leaves that open or the
 * exporter departs from it. Readers ask here, and name no program themselves. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *signature; /* As the exporter names itself in its files. */

    bool srgb_colors;         /* Colours are the 8-bit values of its colour picker, over 255. */
    bool alpha_needs_own_map; /* The alpha of a colour map cuts nothing out. */
    bool means_invisible;     /* An opacity of 0 is nothing at all, not clear glass. */

    bool obj_unit_is_stock; /* It names centimetres, whatever the modeller took a unit to be. */
    bool mtl_map_replaces_color; /* Kd beside map_Kd is only a swatch. */
    bool mtl_filter_is_opacity;  /* Tf is the opacity, and Kd has been multiplied by it. */
    bool principled_in_phong;    /* Roughness and metal are kept in the fields of a highlight. */

    bool ply_has_z_up;
    bool dae_transparency_inverted; /* 0 is opaque, whatever the mode. */
    bool dae_stock_clipping;        /* Every camera gets a znear of 1 and a zfar of 1000. */
    bool fbx_zoom_is_width;         /* OrthoZoom is in the camera's own units, not thirties. */
    bool fbx_mapping_inverted; /* A texture's scale and turn are undone, the turn in radians. */
    bool gltf_lamps_in_lumens; /* Watts became lumens for lamps, but not for emission. */
} bn_habits;

/* Those of the exporter that `statement` names first; none for a stranger. */
const bn_habits *bn_habits_of(const char *statement);
/* The length of the unit in a comment such as "File units = millimeters", or 0. */
double bn_unit_in_comment(const char *comment);

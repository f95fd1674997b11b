/* albedo.h: how much light a lobe reflects in all, by the cosine of the view and by roughness. With
 * it, layers pass on exactly what they do not reflect, and rough metal loses nothing. */
#pragma once

#include "shared/base/vec.h"

/* A GGX lobe reflects f0 * head_on + f90 * grazing, where f0 and f90 are Schlick's. */
typedef struct {
    float head_on, grazing;
} bn_ggx_albedo;

/* Integrates the tables, in a few milliseconds and once. Call it before the other two. */
void bn_albedo_prepare(void);
bn_ggx_albedo bn_albedo_of_ggx(float cosine, float roughness);
float bn_albedo_of_sheen(float cosine, float roughness);

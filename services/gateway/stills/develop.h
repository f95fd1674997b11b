/* develop.h: from the EXR that holds a still's light to the files that people ask for. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/gateway/stills/snapshot.h"

enum { BN_STILL_SIZES = 3 };

typedef struct {
    bn_bytes jpegs[BN_STILL_SIZES]; /* In the order of bn_still_sizes. */
    double exposure_stops, white_k; /* As they came out. */
} bn_still_jpegs;

void bn_still_jpegs_clear(bn_still_jpegs *jpegs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_still_jpegs, bn_still_jpegs_clear)

/* In these, the snapshot gives the look, and needs no scene. */
bool bn_develop_jpegs(const char *light_path, const bn_snapshot *snapshot, bn_still_jpegs *out,
                      bn_error *err);
/* One pass, with alpha and depth, as an open file; or -1. */
int bn_develop_exr(const char *light_path, const bn_snapshot *snapshot, Bn__Pass pass,
                   bn_error *err);
/* One pass, as a PNG, a JPEG or a PFM. */
bool bn_develop_file(const char *light_path, const bn_snapshot *snapshot,
                     const Bn__ImageRequest *request, bn_bytes *out, bn_error *err);

/* label.h: bounce.json, which says what a data folder is. */
#pragma once

#include "services/gateway/base/name.h"
#include "services/gateway/store/folder.h"

#define BN_LABEL "bounce.json"
/* Its only member, until a restore is complete. */
#define BN_LABEL_RESTORING "restoring"

/* Raise it only together with a migration from every earlier format. */
enum { BN_DATA_FORMAT = 2 };

typedef struct {
    int format;
    bn_name id; /* Random, and as old as the folder: it tells two installations apart. */
} bn_label;

/* Refuses a newer format. Fails with BN_ERR_MISSING for a folder that has no label. */
bool bn_label_read(const bn_folder *folder, bn_label *out, bn_error *err);
bool bn_label_write(const bn_folder *folder, const bn_label *label, bn_error *err);

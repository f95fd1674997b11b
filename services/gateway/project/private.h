/* private.h: a project's members, for the files of this folder. */
#pragma once

#include "services/gateway/base/locked.h"
#include "services/gateway/project/project.h"

struct bn_projects {
    bn_projects_config config;
    pthread_mutex_t lock; /* For the rest, and for each project's `users`. */
    GHashTable *by_id;
    GHashTable *leaving; /* The ids of assets that are being deleted, which no edit may choose. */
};

struct bn_project {
    bn_projects *owner;
    bn_id id;
    unsigned users;
    atomic_uint_fast64_t version;
    atomic_uint imports; /* Of this scene, that are running or waiting. */

    pthread_mutex_t lock;
    bn_design design; /* Zeroed until it has been read. */
    bn_error notice;
};

/* These need the project's lock. */

/* Gives the scene's item, and reads the design if need be. */
bool bn_project_load(bn_project *project, bn_item *item, bn_error *err);
bn_compiled *bn_project_compile(bn_project *project, const bn_item *item, const json_t *edits,
                                bn_error *err);

/* This one must not have it. Raises the version, and tells the listener. */
void bn_project_announce(bn_project *project);

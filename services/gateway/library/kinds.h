/* kinds.h: what the library holds: scenes, and the assets that their edits name. */
#pragma once

typedef enum {
    BN_ITEM_SCENE,
    BN_ITEM_ENVIRONMENT,
    BN_ITEM_PROFILE,
    BN_ITEM_TEXTURE,
    BN_ITEM_KINDS,
} bn_item_kind;

/* As the API names them, in that order. */
#define BN_ITEM_KIND_WORDS "scene|environment|profile|texture"

typedef struct {
    const char *plural; /* Its route, and the key of its list. */
    const char *noun;
    const char *folder;      /* Holds a folder for each item, named by its id. */
    const char *import_flag; /* NULL for a scene. */
} bn_item_kind_facts;

extern const bn_item_kind_facts bn_item_kinds[BN_ITEM_KINDS];

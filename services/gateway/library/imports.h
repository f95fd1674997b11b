/* imports.h: from a stored file to its compiled form: from memory, from the cache, or else by
 * running the importer. One importer runs at a time, since each may use much memory.
 *
 * A *source* is a JSON object: "file", whose extension tells the format; "original", the hash of
 * its bytes; "parts", the hashes of further originals that it names; and "files", those of the
 * files that were added to it, by name. Without "original" it is built into the importer, or is
 * the borrowed file.
 *
 * Threads: any call, from any thread. They block, for as long as imports take. */
#pragma once

#include "services/gateway/library/kinds.h"
#include "services/gateway/store/compiled.h"

typedef struct bn_imports bn_imports;

typedef struct {
    const bn_folder *folder;
    uint32_t memory_mb; /* Of a renderer, or 0 for this machine's. */
    int stop_fd;        /* Interrupts imports. */
    bool temporary;     /* The folder goes with this run, so imports need not wait for the disk. */
    /* Optional: a scene that is read where it lies, and not copied. Its source has "borrowed". */
    const char *borrowed_path;
} bn_imports_config;

bn_imports *bn_imports_create(const bn_imports_config *config);
void bn_imports_destroy(bn_imports *imports); /* Accepts NULL. */

typedef struct {
    bn_item_kind kind;
    const json_t *source;
    const char *const *flags;  /* For the importer, ending in NULL. NULL gives the kind's own. */
    const atomic_bool *cancel; /* Optional. */
} bn_import_order;

/* For as long as the result is held, its original and its blobs are not collected. */
bn_compiled *bn_imports_get(bn_imports *imports, const bn_import_order *order, bn_error *err);
/* Imports the scene at `path`, and stores as an original that file, or a zip of it and the files
 * that it needs. The order's source has no "original" yet. */
bn_compiled *bn_imports_bundle(bn_imports *imports, const bn_import_order *order, const char *path,
                               bn_error *err);

/* Has the next bn_imports_get of it check every blob again. Accepts NULL. */
void bn_imports_distrust(bn_imports *imports, const bn_compiled *compiled);
/* Lets go of what nobody else holds. It waits for no import. */
void bn_imports_prune(bn_imports *imports);
/* Removes the files that nothing refers to, if there may be any. It waits for no import. */
void bn_imports_collect(bn_imports *imports);

/* film_files.h: one picture's films on disk, a file for each band: a checkpoint, then the planes.
 * A file appears whole or not at all.
 * Threads: any. Every call blocks. */
#pragma once

#include "proto/checkpoint.pb-c.h"
#include "shared/film/film.h"

typedef struct {
    char *folder;
    uint64_t picture; /* bn_spec_samples_id */
    uint32_t band_rows;
} bn_film_files;

/* The height of the bands that the folder holds of that picture, or 0. */
uint32_t bn_film_files_band_rows(const char *folder, uint64_t picture);

/* Saving has two steps, so that the film is free again before the wait for the disk. The first
 * returns a descriptor for the second, or -1. */
int bn_film_files_write(const bn_film_files *files, uint32_t band, const Bn__Checkpoint *checkpoint,
                        const bn_film *film, bn_error *err);
bool bn_film_files_commit(const bn_film_files *files, uint32_t band, int fd, bn_error *err);

/* For bn_message_free. NULL if there is none for a film of this one's size. */
Bn__Checkpoint *bn_film_files_checkpoint(const bn_film_files *files, uint32_t band,
                                         const bn_film *film);
/* Fills the film with the picture's rows from `top` on, from as many bands as they lie in. */
bool bn_film_files_read(const bn_film_files *files, uint32_t top, const bn_film *film,
                        bn_error *err);

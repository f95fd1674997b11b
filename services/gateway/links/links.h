/* links.h: the clients' links, and their folders: links/ID/ has link.json and a copy of each
 * picture. Ownership: a call that returns a link (see link.h) gives a new reference. Threads:   any
 * call, from any thread. Those that change a link wait for the disk. */
#pragma once

#include "services/gateway/links/link.h"
#include "services/gateway/stills/stills.h"

typedef struct bn_links bn_links;

/* Fails if a link cannot be read now, since it would otherwise pass for a dead one. With a NULL
 * folder there are none. */
bn_links *bn_links_create(const bn_folder *folder, bn_stills *stills, bn_error *err);
void bn_links_destroy(bn_links *links); /* Accepts NULL. */

/* The calls in this group never wait. */
json_t *bn_links_all(bn_links *links); /* The oldest first. */
json_t *bn_links_find(bn_links *links, const char *id, bn_error *err);
/* Fails with BN_ERR_GONE alike for a link that expired, was revoked, or never was. */
json_t *bn_links_open(bn_links *links, const char *secret, bn_error *err);
/* Changes when any link does, or expires. */
uint64_t bn_links_revision(bn_links *links);
/* Opens a picture's JPEG of a size that bn_still_sizes lists. Returns -1 after a failure. */
int bn_links_open_picture(bn_links *links, const json_t *link, const char *picture_id,
                          const char *size, bn_error *err);

typedef struct {
    const json_t *members; /* They replace the link's own. */
    /* Optional: its pictures, as bn_still_order. A still that the gallery has is not ordered. */
    GPtrArray *pictures;
    uint32_t least_size; /* The longer side that such a still must have. */
} bn_link_change;

/* A NULL id makes a new link. */
json_t *bn_links_change(bn_links *links, const char *id, const bn_link_change *change,
                        bn_error *err);
bool bn_links_revoke(bn_links *links, const char *id, bn_error *err);
json_t *bn_links_add_comment(bn_links *links, const char *id, const json_t *comment, bn_error *err);
json_t *bn_links_remove_comment(bn_links *links, const char *id, const char *comment_id,
                                bn_error *err);

/* Copies into the links the stills that they await and that have ended. False if the disk
 * did not take them all. */
bool bn_links_take_stills(bn_links *links);
/* Deletes a still. One that a link awaits leaves the gallery now, and the disk once it is taken. */
bool bn_links_delete_still(bn_links *links, const char *still_id, bn_error *err);

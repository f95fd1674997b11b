/* visitors.h: the clients who are walking a link's room, each in a passing workspace.
 * Errors are in a client's words. Threads: any call, from any thread. */
#pragma once

#include "services/gateway/links/links.h"
#include "services/gateway/workspace/registry.h"

typedef struct bn_visitors bn_visitors;

/* The link has passed bn_links_open. The id is the visitor's cookie. */
typedef struct {
    const json_t *link;
    bn_id id;
} bn_visitor;

bn_visitors *bn_visitors_create(bn_workspaces *workspaces, bn_imports *imports, uint32_t most);
void bn_visitors_destroy(bn_visitors *visitors); /* Accepts NULL. */

/* These two return a reference, and may wait for an import. */

/* The visitor's workspace; a newcomer's starts as the link's first picture. */
bn_workspace *bn_visitors_workspace(bn_visitors *visitors, bn_visitor visitor, bn_error *err);
/* A new one on that picture, for a window of that width over height. Under another option or
 * set-up of the same view, the visitor keeps their place. */
bn_workspace *bn_visitors_enter(bn_visitors *visitors, bn_visitor visitor, const char *picture_id,
                                double aspect, bn_error *err);

void bn_visitors_leave(bn_visitors *visitors, bn_visitor visitor);
/* Ends the walks of those who have gone, and those that their links no longer allow. */
void bn_visitors_tend(bn_visitors *visitors, bn_links *links);
uint32_t bn_visitors_count(bn_visitors *visitors);

/* first_picture.h: what a script gets as the image of a link that offers no walk. */
#pragma once

#include "services/gateway/links/links.h"

/* The preview of its first picture, as the JPEG that it is or as a PNG. The caller frees it. */
bool bn_links_first_picture_file(bn_links *links, const json_t *link, bool as_png, bn_bytes *out,
                                 bn_error *err);

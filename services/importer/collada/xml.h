/* xml.h: reading a tree of XML. Every call takes NULL for an element that is not there. */
#pragma once

#include <libxml/tree.h>

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

/* Fetches nothing and expands no entities. The result is for xmlFreeDoc. */
xmlDoc *bn_xml_parse(const bn_blob *file, const bn_import_options *options, bn_error *err);

bool bn_xml_is(const xmlNode *element, const char *name);
xmlNode *bn_xml_child(const xmlNode *parent, const char *path); /* Such as "optics/technique". */
xmlNode *bn_xml_next(const xmlNode *element);                   /* Of the same name. */
xmlNode *bn_xml_descendant(const xmlNode *top, const char *name);
/* The element after `at` in the order of the file, as long as that is inside `top`. */
xmlNode *bn_xml_following(const xmlNode *at, const xmlNode *top);

#define BN_XML_EACH(child, parent, name)                                                           \
    for (xmlNode * (child) = bn_xml_child(parent, name); (child); (child) = bn_xml_next(child))

/* Both are "" if absent. */
const char *bn_xml_attribute(const xmlNode *element, const char *name);
const char *bn_xml_text(const xmlNode *element);

double bn_xml_number(const xmlNode *element, double absent);
bool bn_xml_numbers(const xmlNode *element, double *out,
                    size_t count); /* Whether it has so many. */
/* All of them, for free(). A word that is no number is NaN. */
double *bn_xml_array(const xmlNode *element, size_t *count);

#include "services/importer/collada/xml.h"

#include <glib.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <math.h>
#include <string.h>

#include "services/importer/input/list.h"
#include "services/importer/input/number.h"
#include "services/importer/input/text.h"

enum { LEVELS_AROUND_NODES = 16 }; /* The elements above the outermost node and in the innermost. */

typedef struct {
    const bn_import_options *options;
    bn_error *err;
    bool failed;
} parsing;

/* Exporters write names as they are, with & or < or control characters. Those do no harm. */
static bool is_forgivable(int code) {
    return code == XML_ERR_NAME_REQUIRED || code == XML_ERR_ENTITYREF_SEMICOL_MISSING ||
           code == XML_ERR_UNDECLARED_ENTITY || code == XML_ERR_INVALID_CHAR ||
           code == XML_ERR_HYPHEN_IN_COMMENT || code == XML_ERR_DOCUMENT_END ||
           code == XML_ERR_ATTRIBUTE_REDEFINED;
}

static void on_error(void *context, const xmlError *fault) {
    xmlParserCtxt *parser = context;
    parsing *p = parser->_private;
    if (fault->code == XML_ERR_NO_MEMORY) bn_exit_if_out_of_memory();
    if (p->failed || fault->level != XML_ERR_FATAL || is_forgivable(fault->code)) return;
    g_autofree char *cause = g_strchomp(g_strdup(fault->message ?: ""));
    bool at_end = parser->input && parser->input->cur == parser->input->end;
    bn_error_set(p->err, "%s: malformed XML at line %d: %.200s",
                 at_end ? "the file is truncated" : "this is not valid COLLADA", fault->line,
                 cause);
    p->failed = true;
}

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted, const xmlChar **attributes) {
    xmlParserCtxt *parser = context;
    parsing *p = parser->_private;
    p->failed = p->failed || !bn_limit_check(p->options, BN_LIMIT_NESTING,
                                             parser->nameNr - LEVELS_AROUND_NODES, p->err);
    if (p->failed)
        xmlStopParser(parser);
    else
        xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces,
                              attribute_count, defaulted, attributes);
}

/* Files often declare one encoding and have another, so text that is valid UTF-8 is taken as that.
 */
static char *utf8_of(const bn_blob *file) {
    char *text = g_strchug((char *)bn_text_of_file(file).data);
    if (g_utf8_validate(text, -1, NULL)) return text;
    g_autofree char *other = text, *declaration = g_strndup(text, strcspn(text, ">"));
    g_auto(GStrv) parts = g_regex_split_simple("encoding=.((?!UTF)[\\w-]+)", declaration,
                                               G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return bn_text_utf8(other, parts[0] && parts[1] ? parts[1] : "CP1252");
}

xmlDoc *bn_xml_parse(const bn_blob *file, const bn_import_options *options, bn_error *err) {
    g_autofree char *text = utf8_of(file);
    size_t size = strlen(text);
    if (size > INT_MAX) {
        bn_error_set(err, "a COLLADA file can have 2 GB at most; export it as glTF or FBX");
        return NULL;
    }
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parsing p = {options, err};
    parser->_private = &p;
    parser->sax->serror = (xmlStructuredErrorFunc)on_error;
    parser->sax->startElementNs = on_element;
    parser->sax->entityDecl = NULL;
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)size, NULL, "UTF-8",
                                         XML_PARSE_HUGE | XML_PARSE_NONET | XML_PARSE_RECOVER |
                                             XML_PARSE_IGNORE_ENC | XML_PARSE_NOBLANKS |
                                             XML_PARSE_NOCDATA | XML_PARSE_COMPACT);
    xmlFreeParserCtxt(parser);
    if (!document && !p.failed) bn_error_set(err, "this is not valid COLLADA: it has no XML");
    if (!p.failed) return document;
    xmlFreeDoc(document);
    return NULL;
}

bool bn_xml_is(const xmlNode *element, const char *name) {
    return element && element->type == XML_ELEMENT_NODE &&
           strcmp((const char *)element->name, name) == 0;
}

static xmlNode *first_called(xmlNode *at, const char *name, size_t length) {
    while (at && (at->type != XML_ELEMENT_NODE ||
                  strncmp((const char *)at->name, name, length) != 0 || at->name[length]))
        at = at->next;
    return at;
}

xmlNode *bn_xml_child(const xmlNode *parent, const char *path) {
    size_t length = strcspn(path, "/");
    xmlNode *child = parent ? first_called(parent->children, path, length) : NULL;
    return path[length] ? bn_xml_child(child, path + length + 1) : child;
}

xmlNode *bn_xml_next(const xmlNode *element) {
    return element ? first_called(element->next, (const char *)element->name,
                                  strlen((const char *)element->name))
                   : NULL;
}

xmlNode *bn_xml_following(const xmlNode *at, const xmlNode *top) {
    xmlNode *next = xmlFirstElementChild((xmlNode *)at);
    for (; !next && at != top; at = at->parent) next = xmlNextElementSibling((xmlNode *)at);
    return next;
}

xmlNode *bn_xml_descendant(const xmlNode *top, const char *name) {
    xmlNode *at = bn_xml_following(top, top);
    while (at && !bn_xml_is(at, name)) at = bn_xml_following(at, top);
    return at;
}

static const char *first_text(const xmlNode *at) {
    while (at && at->type != XML_TEXT_NODE) at = at->next;
    return at && at->content ? (const char *)at->content : "";
}

const char *bn_xml_attribute(const xmlNode *element, const char *name) {
    for (const xmlAttr *a = element ? element->properties : NULL; a; a = a->next)
        if (strcmp((const char *)a->name, name) == 0) return first_text(a->children);
    return "";
}

const char *bn_xml_text(const xmlNode *element) {
    return first_text(element ? element->children : NULL);
}

double bn_xml_number(const xmlNode *element, double absent) {
    bn_xml_numbers(element, &absent, 1);
    return absent;
}

bool bn_xml_numbers(const xmlNode *element, double *out, size_t count) {
    const char *text = bn_xml_text(element);
    return bn_numbers_read(&text, out, count) == count;
}

double *bn_xml_array(const xmlNode *element, size_t *count) {
    BN_LIST(double) numbers = {0};
    for (const xmlNode *piece = element ? element->children : NULL; piece; piece = piece->next)
        for (const char *at = piece->type == XML_TEXT_NODE ? first_text(piece) : ""; *at;) {
            double number = NAN;
            size_t found = bn_numbers_read(&at, &number, 1);
            if (found || *at) BN_LIST_APPEND(numbers, number);
            if (!found) at += strcspn(at, " \t\r\n");
        }
    *count = numbers.count;
    return numbers.items;
}

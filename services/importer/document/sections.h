/* sections.h: the readers of a document's entries. Materials and meshes come before objects. */
#pragma once

#include "services/importer/document/reader.h"

typedef bool bn_entry_reader(bn_document *doc, const char *name, const json_t *entry,
                             bn_error *err);

bn_entry_reader bn_document_material, bn_document_object, bn_document_lamp, bn_document_camera;
bool bn_document_environment(bn_document *doc, const json_t *entry, bn_error *err);

/* Adds the mesh of every piece of every object to the raw scene, already compiled. */
bool bn_document_meshes(bn_document *doc, const json_t *objects, bn_error *err);

#include "services/gateway/project/project.h"

#include <stdio.h>
#include <stdlib.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"

#define DESIGN "design.json"
#define CAMERA "camera.json"

static json_t *read_edits(const json_t *stored, bn_error *err) {
    return bn_edits_check(stored, err) ? json_incref((json_t *)stored) : NULL;
}

static bool check_each(json_t *named, bn_document_reader *reader, bn_error *err) {
    const char *name = NULL;
    json_t *stored = NULL;
    json_object_foreach (named, name, stored) {
        json_t *value = reader(stored, err);
        if (!value) return false;
        json_decref(value);
    }
    return true;
}

static json_t *read_design(const json_t *stored, bn_error *err) {
    static const bn_field fields[] = {{"edits", BN_FIELD_OBJECT, .required = true},
                                      {"views", BN_FIELD_OBJECT, .required = true},
                                      {"setups", BN_FIELD_OBJECT, .required = true},
                                      {0}};
    json_t *design = bn_fields_apply(fields, NULL, stored, err);
    if (design && bn_edits_check(json_object_get(design, "edits"), err) &&
        check_each(json_object_get(design, "views"), bn_camera_read, err) &&
        check_each(json_object_get(design, "setups"), read_edits, err))
        return design;
    json_decref(design);
    return NULL;
}

static json_t *load(const bn_library *library, const char *name, const char *file,
                    bn_document_reader *reader) {
    char *path = bn_library_path(library, (bn_item){BN_SCENES, name}, file);
    json_t *document = bn_document_load(path, reader);
    free(path);
    return document;
}

static bool save(const bn_library *library, const char *name, const char *file,
                 const json_t *document, bn_error *err) {
    char *path = bn_library_path(library, (bn_item){BN_SCENES, name}, file);
    bool ok = bn_document_save(path, document, err);
    free(path);
    return ok;
}

bn_project bn_project_load(const bn_library *library, const char *name) {
    json_t *design = load(library, name, DESIGN, read_design);
    if (!design) design = json_pack("{s{} s{} s{}}", "edits", "views", "setups");
    bn_project project = {0};
    snprintf(project.name, sizeof project.name, "%s", name);
    json_unpack(design, "{sO sO sO}", "edits", &project.edits, "views", &project.views, "setups",
                &project.setups);
    json_decref(design);
    return project;
}

bool bn_project_save(const bn_library *library, const bn_project *project, bn_error *err) {
    json_t *design = json_pack("{sO sO sO}", "edits", project->edits, "views", project->views,
                               "setups", project->setups);
    bool ok = save(library, project->name, DESIGN, design, err);
    json_decref(design);
    return ok;
}

bn_project bn_project_copy(const bn_project *project) {
    bn_compiled_retain(project->model);
    bn_compiled_retain(project->map);
    json_incref(project->edits);
    json_incref(project->views);
    json_incref(project->setups);
    json_incref(project->history);
    return *project;
}

void bn_project_clear(bn_project *project) {
    bn_compiled_release(project->model);
    bn_compiled_release(project->map);
    json_decref(project->edits);
    json_decref(project->views);
    json_decref(project->setups);
    json_decref(project->history);
    *project = (bn_project){0};
}

json_t *bn_project_load_camera(const bn_library *library, const char *name) {
    return load(library, name, CAMERA, bn_camera_read);
}

bool bn_project_save_camera(const bn_library *library, const char *name, const json_t *camera,
                            bn_error *err) {
    return save(library, name, CAMERA, camera, err);
}

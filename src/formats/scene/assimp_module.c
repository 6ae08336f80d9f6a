/* FBX through Assimp, which is shown a file system that holds one file. */
#include "base/error.h"
#include "formats/scene/fbx_nodes.h"
#include "formats/scene/scene_module.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "scene.fbx"
#define ROUNDING 1e-4 /* of a mesh's size: what Assimp's floats lose along a chain of bones */

typedef struct {
    struct aiFile calls;
    const char *bytes;
    size_t size, place;
} only_file;

static only_file *file_of(struct aiFile *calls) { return (only_file *)calls; }
static size_t tell_place(struct aiFile *calls) { return file_of(calls)->place; }
static size_t tell_size(struct aiFile *calls) { return file_of(calls)->size; }

static size_t read_items(struct aiFile *calls, char *bytes, size_t size, size_t count) {
    only_file *file = file_of(calls);
    if (!size || file->place >= file->size)
        return 0;
    size_t held = (file->size - file->place) / size;
    count = count < held ? count : held;
    memcpy(bytes, file->bytes + file->place, count * size);
    file->place += count * size;
    return count;
}

static enum aiReturn seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    only_file *file = file_of(calls);
    file->place = offset + (origin == aiOrigin_CUR ? file->place : origin == aiOrigin_END ? file->size : 0);
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *system, const char *name, const char *mode) {
    const only_file *model = (const only_file *)system->UserData;
    only_file *file = strcmp(name, FILE_NAME) == 0 && *mode == 'r' ? malloc(sizeof *file) : NULL;
    return file ? memcpy(file, model, sizeof *file) : NULL;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    free(file);
}

static const struct aiScene *import(const char *bytes, size_t size) {
    static const char *const unwanted[] = {
        AI_CONFIG_IMPORT_FBX_READ_MATERIALS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
        AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
        AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS};
    only_file file = {
        {.ReadProc = read_items, .TellProc = tell_place, .FileSizeProc = tell_size, .SeekProc = seek},
        .bytes = bytes,
        .size = size};
    struct aiFileIO system = {open_file, close_file, (aiUserData)&file};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        aiSetImportPropertyInteger(settings, unwanted[i], 0);
    /* Otherwise a scene without meshes is given a drawing of its nodes. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(FILE_NAME, 0, &system, settings);
    aiReleasePropertyStore(settings);
    return scene;
}

typedef struct {
    const struct aiScene *scene;
    scene_listener *to;
    fbx_nodes all;
    fbx_models detail_groups, surfaces;
    size_t first_mesh; /* its group, which the others' follow */
    bool offsets_start_from_model;
} telling;

static ssk_status refuse(scene_listener *to, ssk_status status, const char *cause) {
    snprintf(to->cause, sizeof to->cause, "%s", cause);
    return status;
}

/* A vertex where its bones put it, before it is divided by their weights. */
typedef struct {
    double sum[3], weight;
} posed_vertex;

/* `posed` may be NULL. */
static ssk_status tell_mesh(const struct aiMesh *mesh, const posed_vertex *posed, scene_listener *to,
                            size_t *group) {
    TRY(to->group(to->user, group));
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        const struct aiVector3D *p = mesh->mVertices + v;
        TRY(to->vertex(to->user, posed ? posed[v].sum : (double[]){p->x, p->y, p->z}));
    }
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        TRY(to->face(to->user, mesh->mFaces[f].mIndices, mesh->mFaces[f].mNumIndices));
    return SSK_OK;
}

/* Some releases give a bone's offset as the file has it, which starts from the model; others work it out, and
 * start from the mesh. A file that has the two differ shows which. */
static bool offsets_start_from_model(void) {
#define MATRIX(x) "*16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0," #x ",0,0,1\n}\n"
    static const char probe[] =
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\nModel: 1, \"Model::m\", \"Mesh\" {\n}\n"
        "Model: 5, \"Model::b\", \"LimbNode\" {\n}\n"
        "Geometry: 2, \"Geometry::g\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nDeformer: 3, \"Deformer::s\", \"Skin\" {\n}\n"
        "Deformer: 4, \"SubDeformer::c\", \"Cluster\" {\nIndexes: *1 {\na: 0\n}\nWeights: *1 {\na: 1\n}\n"
        "Transform: " MATRIX(1) "TransformLink: " MATRIX(
            0) "}\n}\n"
               "Connections: {\nC: \"OO\",1,0\nC: \"OO\",2,1\nC: \"OO\",3,2\nC: \"OO\",4,3\nC: "
               "\"OO\",5,4\n}\n";
    const struct aiScene *scene = import(probe, sizeof probe - 1);
    bool as_in_file = scene && scene->mNumMeshes && scene->mMeshes[0]->mNumBones &&
                      scene->mMeshes[0]->mBones[0]->mOffsetMatrix.a4 == 1;
    aiReleaseImport(scene);
    return as_in_file;
}

/* From a mesh to the world, by way of a bone. */
static placement follow_bone(const telling *job, const fbx_node *holder, const struct aiBone *bone) {
    const fbx_node *joint = fbx_node_named(&job->all, bone->mName.data);
    if (!joint)
        return holder->world;
    placement where = joint->world;
    placement_append(&where, fbx_placement(&bone->mOffsetMatrix));
    if (job->offsets_start_from_model)
        placement_append(&where, fbx_mesh_to_model(&job->all, holder));
    return where;
}

/* Returns whether the bones take the mesh anywhere that its node would not. */
static bool pose_mesh(const telling *job, const fbx_node *holder, const struct aiMesh *mesh,
                      posed_vertex *posed) {
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        placement where = follow_bone(job, holder, bone);
        for (unsigned w = 0; bone->mWeights && w < bone->mNumWeights; w++) {
            struct aiVertexWeight pull = bone->mWeights[w];
            if (pull.mVertexId >= mesh->mNumVertices || !(pull.mWeight > 0))
                continue;
            const struct aiVector3D *p = mesh->mVertices + pull.mVertexId;
            placement_add(&where, (double[]){p->x, p->y, p->z}, pull.mWeight, posed[pull.mVertexId].sum);
            posed[pull.mVertexId].weight += pull.mWeight;
        }
    }
    double farthest_move = 0, size = 0, first[3] = {0};
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        const struct aiVector3D *p = mesh->mVertices + v;
        double at_rest[3] = {0};
        placement_add(&holder->world, (double[]){p->x, p->y, p->z}, 1, at_rest);
        for (int axis = 0; axis < 3; axis++) {
            posed[v].sum[axis] = posed[v].weight > 0 ? posed[v].sum[axis] / posed[v].weight : at_rest[axis];
            first[axis] = v ? first[axis] : at_rest[axis];
            farthest_move = fmax(farthest_move, fabs(posed[v].sum[axis] - at_rest[axis]));
            size = fmax(size, fabs(at_rest[axis] - first[axis]));
        }
    }
    return farthest_move > ROUNDING * size;
}

/* Sets `group` to a posed copy, in the world's coordinates, or leaves it if there is no need for one. */
static ssk_status tell_posed(const telling *job, const fbx_node *holder, const struct aiMesh *mesh,
                             size_t *group) {
    if (!mesh->mNumBones || !mesh->mNumVertices)
        return SSK_OK;
    posed_vertex *posed = calloc(mesh->mNumVertices, sizeof *posed);
    if (!posed)
        return refuse(job->to, SSK_NO_MEMORY, "out of memory");
    ssk_status status = pose_mesh(job, holder, mesh, posed) ? tell_mesh(mesh, posed, job->to, group) : SSK_OK;
    free(posed);
    return status;
}

/* Adds a mesh to a part, which is made under `parent` if it is still 0. */
static ssk_status add_to_part(scene_listener *to, const fbx_node *named, size_t parent, size_t *part,
                              size_t mesh) {
    if (!*part) {
        TRY(to->group(to->user, part));
        TRY(to->describe(to->user, *part, named->source->mName.data, true));
        TRY(to->link(to->user, parent, *part, NULL));
    }
    return to->link(to->user, *part, mesh, NULL);
}

static size_t group_of_mesh(const telling *job, size_t mesh) {
    const char *name = job->scene->mMeshes[mesh]->mName.data;
    size_t ready =
        strncmp(name, STAND_IN, strlen(STAND_IN)) ? SIZE_MAX : strtoul(name + strlen(STAND_IN), NULL, 10);
    return ready < job->to->ready_count ? job->to->ready[ready].group : job->first_mesh + mesh;
}

/* A node has a mesh for each of its materials. */
static ssk_status tell_part(const telling *job, const fbx_node *node) {
    size_t part = 0, posed_part = 0;
    for (unsigned m = 0; m < node->source->mNumMeshes; m++) {
        size_t mesh = node->source->mMeshes[m], posed = 0;
        TRY(tell_posed(job, node, job->scene->mMeshes[mesh], &posed));
        TRY(posed ? add_to_part(job->to, node, job->all.nodes->group, &posed_part, posed)
                  : add_to_part(job->to, node, node->group, &part, group_of_mesh(job, mesh)));
    }
    return SSK_OK;
}

/* Returns the turn that makes a downward axis point up. */
static placement tell_settings(const struct aiMetadata *settings, scene_listener *to) {
    double named = fbx_setting(settings, "UpAxis", 1);
    int axis = named == 0 ? 0 : named == 2 ? 2 : 1;
    to->has_up = true;
    to->up = (ssk_up[]){SSK_UP_X, SSK_UP_Y, SSK_UP_Z}[axis];
    to->metres = fbx_setting(settings, "UnitScaleFactor", 1) / 100;
    placement upright = placement_scaling(1);
    if (fbx_setting(settings, "UpAxisSign", 1) < 0)
        upright.rows[axis][axis] = upright.rows[(axis + 1) % 3][(axis + 1) % 3] = -1;
    return upright;
}

static ssk_status tell_scene(telling *job, const char *bytes, size_t size) {
    static const char *const curved[] = {"NurbsSurface", "TrimNurbsSurface", "Nurb", "Patch"};
    scene_listener *to = job->to;
    placement upright = tell_settings(job->scene->mMetaData, to);
    if (!job->scene->mRootNode)
        return SSK_OK;
    bool has_memory = fbx_find_models(bytes, size, "LodGroup", &job->detail_groups);
    for (size_t c = 0; c < sizeof curved / sizeof *curved; c++)
        has_memory = has_memory && fbx_find_models(bytes, size, curved[c], &job->surfaces);
    if (!has_memory || !fbx_nodes_list(&job->all, job->scene->mRootNode, &job->detail_groups))
        return refuse(to, SSK_NO_MEMORY, "out of memory");
    bool has_skins = false;
    for (size_t m = 0, group; m < job->scene->mNumMeshes; m++) {
        TRY(tell_mesh(job->scene->mMeshes[m], NULL, to, &group));
        job->first_mesh = group - m;
        has_skins |= job->scene->mMeshes[m]->mNumBones > 0;
    }
    job->offsets_start_from_model = has_skins && offsets_start_from_model();
    for (fbx_node *node = job->all.nodes; node < job->all.nodes + job->all.count; node++) {
        bool is_root = node == job->all.nodes;
        if (node->role > job->all.last_shown)
            continue;
        if (fbx_has_model(&job->surfaces, node->source->mName.data))
            return refuse(to, SSK_UNSUPPORTED, "NURBS surfaces are not supported; save it as polygons");
        TRY(to->group(to->user, &node->group));
        TRY(to->link(to->user, is_root ? 0 : job->all.nodes[node->parent].group, node->group,
                     is_root ? &upright : &node->local));
        TRY(tell_part(job, node));
    }
    return SSK_OK;
}

static ssk_status refuse_unread(scene_listener *to) {
    const char *cause = aiGetErrorString();
    if (strstr(cause, "old format version"))
        return refuse(to, SSK_UNSUPPORTED, "FBX 6 and older are not supported; save it as FBX 7");
    snprintf(to->cause, sizeof to->cause,
             to->may_quote ? "Assimp cannot read it: %s" : "Assimp cannot read it as FBX", cause);
    return strstr(cause, "bad_alloc")         ? SSK_NO_MEMORY
           : strcasestr(cause, "unsupported") ? SSK_UNSUPPORTED
                                              : SSK_DAMAGED;
}

static ssk_status read_scene(scene_format format, char *bytes, size_t size, scene_listener *to) {
    (void)format;
    fbx_expose_visibility(bytes, size);
    telling job = {.scene = import(bytes, size), .to = to};
    if (!job.scene)
        return refuse_unread(to);
    ssk_status status = tell_scene(&job, bytes, size);
    aiReleaseImport(job.scene);
    fbx_nodes_free(&job.all);
    free(job.detail_groups.names);
    free(job.surfaces.names);
    return status;
}

SSK_API const scene_module ssk_module = {read_scene};

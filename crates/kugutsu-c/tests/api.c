// Calls every function of the C API. Run it in the folder of flag.fbx, whose first lines say what to expect.

#include <kugutsu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == KG_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(kg_last_error(), (words)))
#define REFUSED(call, words) FAILS(call, KG_STATUS_BAD_ARGUMENT, words)

static int checks;

static void check(bool holds, const char *condition, int line) {
    checks++;
    if (holds) return;
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, kg_last_error());
    exit(1);
}

static bool is(float value, float expected) { return fabsf(value - expected) <= 1e-3f * (1 + fabsf(expected)); }
static bool is3(const float *v, float x, float y, float z) { return is(v[0], x) && is(v[1], y) && is(v[2], z); }

typedef struct { float position[3], normal[3], uv[2]; } Vertex;
typedef struct { float position[3], normal[3]; uint32_t color; float uv[2]; } D3dVertex;
typedef struct { float position[3]; uint8_t joints[4], weights[4]; float uv[2], own; } SkinVertex;

// The nodes, and the flag's corner that is at (1, 2, 0.1) in the default pose.
static uint32_t flag, pole, tip, corner;

static KgModel *load(const KgOptions *options) {
    KgModel *model;
    OK(kg_load_file("flag.fbx", options, &model));
    return model;
}

static KgInstance *instance_of(const KgModel *model) {
    KgInstance *instance;
    OK(kg_instance_new(model, &instance));
    return instance;
}

static KgMesh mesh_on(const KgModel *model, uint32_t index) {
    KgNode node;
    KgMesh mesh;
    OK(kg_model_node(model, index, &node));
    OK(kg_model_mesh(model, node.mesh, &mesh));
    return mesh;
}

static bool corner_is(KgInstance *instance, float x, float y, float z) {
    Vertex vertices[4];
    OK(kg_instance_write_vertices(instance, flag, vertices, sizeof vertices));
    return is3(vertices[corner].position, x, y, z);
}

// Twice the signed area of a triangle, which is positive if it is counter-clockwise with X right and Y up.
static float winding(const float *a, const float *b, const float *c) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void test_contents(const KgModel *model) {
    KgModelInfo info;
    OK(kg_model_info(model, &info));
    CHECK(info.node_count == 4 && info.mesh_count == 2 && info.material_count == 2 && info.image_count == 2);
    CHECK(info.clip_count == 2 && info.morph_count == 1 && info.default_clip == 0 && !strcmp(info.format, "ASCII FBX"));

    KgNode node;
    OK(kg_model_find_node(model, "Tip", &tip));
    OK(kg_model_find_node(model, "Pole", &pole));
    OK(kg_model_find_node(model, "\xe6\x97\x97", &flag));
    OK(kg_model_node(model, tip, &node));
    CHECK(node.is_joint && node.mesh == KG_NONE && is3(&node.local.m[12], 0, 2, 0));
    OK(kg_model_node(model, node.parent, &node));
    CHECK(!strcmp(node.name, "Base") && node.parent == KG_NONE);
    OK(kg_model_node(model, flag, &node));
    CHECK(node.deforms && node.joint_count == 2);

    KgJoint joint;
    OK(kg_model_joint(model, flag, 1, &joint));
    CHECK(joint.node == tip && is3(&joint.inverse_bind.m[12], 0, -2, 0));

    KgMesh mesh = mesh_on(model, flag);
    CHECK(mesh.vertex_count == 4 && mesh.index_count == 6 && mesh.stride == sizeof(Vertex) && mesh.index_size == 4);
    const Vertex *v = mesh.vertices;
    const uint32_t *i = mesh.indices;
    while (corner < 3 && !is3(v[corner].position, 1, 2, 0.1f)) corner++;
    CHECK(is3(v[corner].position, 1, 2, 0.1f) && is3(v[corner].normal, 0, 0, 1) && is(v[corner].uv[1], 0));
    CHECK(is(winding(v[i[0]].position, v[i[1]].position, v[i[2]].position), 2));

    KgBounds bounds;
    OK(kg_model_mesh_bounds(model, node.mesh, &bounds));
    CHECK(is3(bounds.min, 0, 0, 0.1f) && is3(bounds.max, 1, 2, 0.1f));

    uint32_t index;
    KgClip clip;
    OK(kg_model_find_clip(model, "rise", &index));
    OK(kg_model_clip(model, index, &clip));
    CHECK(!strcmp(clip.name, "Rise") && is(clip.duration, 2) && is(clip.frame_rate, 30));
    OK(kg_model_clip_bounds(model, index, &bounds));
    CHECK(is(bounds.max[1], 4));

    KgMorph morph;
    OK(kg_model_find_morph(model, "Bulge", &index));
    OK(kg_model_morph(model, index, &morph));
    CHECK(!strcmp(morph.name, "Bulge") && morph.weight == 0);

    KgWarning warning;
    CHECK(info.warning_count == 1);
    OK(kg_model_warning(model, 0, &warning));
    CHECK(!strcmp(warning.kind, "missing-file") && strstr(warning.object, "lost.png") && *warning.message);
}

static void test_materials(const KgModel *model) {
    KgRange range;
    KgMaterial cloth, paint;
    OK(kg_model_range(model, flag, 0, &range));
    CHECK(range.first_index == 0 && range.index_count == 6 && range.vertex_count == 4 && !range.lines);
    OK(kg_model_material(model, range.material, &cloth));
    CHECK(!strcmp(cloth.name, "Cloth") && !cloth.blended && !cloth.normal_map.texture);

    KgPixels pixels;
    const uint8_t expected[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
    OK(kg_texture_pixels(cloth.base_color_map.texture, &pixels));
    CHECK(pixels.width == 2 && pixels.height == 2 && !memcmp(pixels.rgba, expected, sizeof expected));

    uint32_t index, image = 0;
    KgImage images[2];
    OK(kg_model_find_uv_set(model, 0, cloth.base_color_map.uv_set, &index));
    CHECK(index == 0);
    OK(kg_model_image(model, 0, &images[0]));
    OK(kg_model_image(model, 1, &images[1]));
    if (strcmp(images[0].name, "flag.png")) image = 1;
    CHECK(images[image].texture == cloth.base_color_map.texture && !images[1 - image].texture);

    OK(kg_model_find_material(model, "Paint", &index));
    OK(kg_model_material(model, index, &paint));
    CHECK(is3(paint.classic.diffuse, 0.5f, 0.25f, 1) && paint.classic.diffuse[3] == 1 && is(paint.classic.power, 20));
    CHECK(is(paint.pbr.base_color[2], 1) && paint.pbr.metallic == 0 && !paint.base_color_map.texture);

    KgInstance *instance = instance_of(model);
    KgMaterialState state;
    OK(kg_instance_material_state(instance, index, &state));
    CHECK(is3(state.tint, 1, 1, 1) && state.opacity == 1 && state.image == KG_NONE);
    state.tint[2] = 0.214f; // Half as bright on a display.
    state.opacity = 0.5f;
    state.uv_offset[0] = 0.25f;
    state.image = image;
    OK(kg_instance_set_material_state(instance, index, &state));
    OK(kg_instance_material(instance, index, &paint));
    CHECK(is3(paint.classic.diffuse, 0.5f, 0.25f, 0.5f) && is(paint.pbr.base_color[2], 0.214f));
    CHECK(paint.blended && paint.classic.diffuse[3] == 0.5f && paint.pbr.base_color[3] == 0.5f);
    CHECK(paint.base_color_map.texture == images[image].texture && paint.base_color_map.transform[4] == 0.25f);
    OK(kg_instance_material(instance, range.material, &cloth));
    CHECK(!cloth.blended);
    OK(kg_instance_set_material_state(instance, index, NULL));
    OK(kg_instance_material(instance, index, &paint));
    CHECK(!paint.blended);

    state.additive = true;
    OK(kg_instance_set_material_state(instance, KG_NONE, &state));
    OK(kg_instance_material(instance, range.material, &cloth));
    CHECK(cloth.additive);
    state.image = 2;
    REFUSED(kg_instance_set_material_state(instance, index, &state), "no image 2");
    kg_instance_free(instance);
}

static void test_playback(void) {
    KgModel *model = load(NULL);
    KgInstance *instance = instance_of(model);
    kg_model_free(model);

    KgPlayback playback;
    OK(kg_instance_advance(instance, 1.25f));
    OK(kg_instance_playback(instance, &playback));
    CHECK(playback.clip == 0 && is(playback.time, 0.25f) && !playback.finished && corner_is(instance, 1.25f, 2, 0.1f));
    OK(kg_instance_set_morph(instance, 0, 0.5f));
    CHECK(corner_is(instance, 1.25f, 2, 0.35f));

    // Halfway through the fade, Lean is at 0.75 s and Rise at 0.5 s.
    OK(kg_instance_play(instance, 1, false, 1));
    OK(kg_instance_advance(instance, 0.5f));
    CHECK(corner_is(instance, 1.375f, 2.25f, 0.1f));
    OK(kg_instance_advance(instance, 9));
    OK(kg_instance_playback(instance, &playback));
    CHECK(playback.finished && corner_is(instance, 1, 4, 0.1f));

    KgMatrix matrices[4];
    KgPosedNode posed;
    KgBounds bounds;
    OK(kg_instance_seek(instance, 1.5f));
    OK(kg_instance_matrices(instance, matrices, 4));
    CHECK(is3(&matrices[tip].m[12], 0, 3.5f, 0));
    OK(kg_instance_node(instance, pole, &posed));
    CHECK(posed.visible && posed.mirrored && posed.world.m[0] == -1 && is3(&posed.world.m[12], 0, 0, -0.3f));
    OK(kg_instance_palette(instance, pole, 0, matrices, 1));
    CHECK(!memcmp(matrices, &posed.world, sizeof posed.world));
    OK(kg_instance_bounds(instance, &bounds));
    CHECK(is3(bounds.min, -0.1f, 0, -0.3f) && is(bounds.max[1], 3.5f));

    KgCamera camera;
    OK(kg_instance_stop(instance));
    CHECK(corner_is(instance, 1, 2, 0.1f));
    OK(kg_instance_fit_camera(instance, 0, 0, 1, &camera));
    CHECK(is3(camera.up, 0, 1, 0) && is(camera.eye[0], camera.target[0]) && 0 < camera.z_near);
    CHECK(camera.eye[2] * tanf(camera.fov_y / 2) > 1.5f && camera.z_far > camera.eye[2] + 0.3f);

    REFUSED(kg_instance_matrices(instance, matrices, 3), "holds 3, and 4");
    REFUSED(kg_instance_write_vertices(instance, flag, matrices, 127), "holds 127, and 128");
    REFUSED(kg_instance_write_vertices(instance, flag, NULL, 128), "out is null");
    REFUSED(kg_instance_write_vertices(instance, tip, matrices, 128), "has no mesh");
    REFUSED(kg_instance_palette(instance, flag, 1, matrices, 4), "no range 1");
    REFUSED(kg_instance_play(instance, 2, true, 0), "no clip 2");
    REFUSED(kg_instance_advance(instance, NAN), "NaN");
    REFUSED(kg_instance_set_morph(instance, 1, 0), "no morph 1");
    REFUSED(kg_instance_fit_camera(instance, 0, 0, 0, &camera), "aspect");
    kg_instance_free(instance);
}

static void test_direct3d9_layout(void) {
    KgOptions options = {0};
    options.layout = kg_layout_direct3d9();
    KgModel *model = load(&options);
    KgInstance *instance = instance_of(model);
    KgMesh mesh = mesh_on(model, flag);
    CHECK(mesh.stride == sizeof(D3dVertex) && mesh.index_size == 2);

    D3dVertex *v = malloc(4 * sizeof *v);
    const uint16_t *i = mesh.indices;
    OK(kg_instance_seek(instance, 0.5f));
    OK(kg_instance_write_vertices(instance, flag, v, 4 * sizeof *v));
    CHECK(is3(v[corner].position, 1.5f, 2, -0.1f) && is3(v[corner].normal, 0, 0, -1) && v[corner].color == 0xffffffff);
    CHECK(is(winding(v[i[0]].position, v[i[1]].position, v[i[2]].position), -2));
    free(v);
    kg_instance_free(instance);
    kg_model_free(model);
}

static void test_own_layout(void) {
    KgOptions options = {0};
    options.layout = (KgLayout){
        .elements = {{KG_SEMANTIC_POSITION, KG_FORMAT_FLOAT32X3, offsetof(SkinVertex, position), 0},
                     {KG_SEMANTIC_JOINTS, KG_FORMAT_UINT8X4, offsetof(SkinVertex, joints), 0},
                     {KG_SEMANTIC_WEIGHTS, KG_FORMAT_UNORM8X4, offsetof(SkinVertex, weights), 0},
                     {KG_SEMANTIC_UV, KG_FORMAT_FLOAT32X2, offsetof(SkinVertex, uv), 0}},
        .element_count = 4, .stride = sizeof(SkinVertex), .units_per_metre = 100, .uv_origin_bottom_left = true};
    KgModel *model = load(&options);
    KgInstance *instance = instance_of(model);
    SkinVertex vertex = ((const SkinVertex *)mesh_on(model, flag).vertices)[corner], posed[4];
    CHECK(is3(vertex.position, 100, 200, 10) && is(vertex.uv[1], 1) && vertex.weights[0] == 255);

    KgRange range;
    KgMatrix palette[2];
    OK(kg_instance_seek(instance, 0.5f));
    OK(kg_model_range(model, flag, 0, &range));
    OK(kg_instance_palette(instance, flag, 0, palette, range.palette_size));
    CHECK(range.joints[vertex.joints[0]] == 1 && is3(&palette[vertex.joints[0]].m[12], 50, 0, 0));
    posed[corner].own = 7;
    OK(kg_instance_write_vertices(instance, flag, posed, sizeof posed));
    CHECK(is3(posed[corner].position, 150, 200, 10) && posed[corner].own == 7);
    kg_instance_free(instance);
    kg_model_free(model);

    options.layout.elements[1].offset = 8;
    REFUSED(kg_load_file("flag.fbx", &options, &model), "overlaps");
    options.layout.elements[1].format = 99;
    REFUSED(kg_load_file("flag.fbx", &options, &model), "99 is not a KgFormat");
    options.layout.element_count = KG_MAX_ELEMENTS + 1;
    REFUSED(kg_load_file("flag.fbx", &options, &model), "at most 16");
}

static const void *read_file(void *buffer, const char *name, size_t *size) {
    FILE *file = strcmp(name, "flag.png") && strcmp(name, "flag.fbx") ? NULL : fopen(name, "rb");
    if (!file) return NULL;
    *size = fread(buffer, 1, 1 << 16, file);
    fclose(file);
    return buffer;
}

static bool cancel(void *user, float done) { return user && done < 0; }

static uint32_t warnings_of(KgModel *model) {
    KgModelInfo info;
    OK(kg_model_info(model, &info));
    kg_model_free(model);
    return info.warning_count;
}

static void test_options(void) {
    static char file[1 << 16], image[1 << 16];
    size_t size = 0;
    KgModel *model;
    CHECK(read_file(file, "flag.fbx", &size));
    OK(kg_load_memory(file, size, NULL, &model));
    CHECK(warnings_of(model) == 2);
    OK(kg_load_memory(file, size, &(KgOptions){.read_file = read_file, .user = image}, &model));
    CHECK(warnings_of(model) == 1);
    OK(kg_load_memory(file, size, &(KgOptions){.texture_dir = "."}, &model));
    CHECK(warnings_of(model) == 1);
    CHECK(warnings_of(load(&(KgOptions){.skip_textures = true})) == 0);

    model = load(&(KgOptions){.source_unit = 1});
    CHECK(is3(((const Vertex *)mesh_on(model, flag).vertices)[corner].position, 100, 200, 10));
    kg_model_free(model);
    model = load(&(KgOptions){.subdivide = 1});
    CHECK(mesh_on(model, flag).vertex_count == 9);
    kg_model_free(model);

    FAILS(kg_load_memory(file, size / 2, NULL, &model), KG_STATUS_DAMAGED, "ends");
    CHECK(!model);
    FAILS(kg_load_file("flag.png", NULL, &model), KG_STATUS_UNSUPPORTED, "flag.png");
    FAILS(kg_load_file("absent.fbx", NULL, &model), KG_STATUS_IO, "absent.fbx");
    const char *clips[] = {"walk.fbx"};
    FAILS(kg_load_file("flag.fbx", &(KgOptions){.clip_files = clips, .clip_file_count = 1}, &model), KG_STATUS_IO, "walk");
    FAILS(kg_load_file("flag.fbx", &(KgOptions){.limits.keys = 1}, &model), KG_STATUS_PAST_LIMIT, "keys");
    FAILS(kg_load_file("flag.fbx", &(KgOptions){.progress = cancel}, &model), KG_STATUS_CANCELLED, "cancelled");
    REFUSED(kg_load_file("flag.fbx", &(KgOptions){.encoding = "runes"}, &model), "runes");
    REFUSED(kg_load_file("\xff.fbx", NULL, &model), "UTF-8");
}

static void test_misuse(const KgModel *model) {
    void *out = malloc(sizeof(KgMaterial));
    const KgStatus of_null_handles[] = {
        kg_load_file(NULL, NULL, out), kg_load_memory(NULL, 1, NULL, out), kg_model_info(NULL, out),
        kg_model_node(NULL, 0, out), kg_model_clip(NULL, 0, out), kg_model_clip_bounds(NULL, 0, out),
        kg_model_morph(NULL, 0, out), kg_model_warning(NULL, 0, out), kg_model_find_node(NULL, "", out),
        kg_model_find_material(NULL, "", out), kg_model_find_morph(NULL, "", out), kg_model_find_clip(NULL, "", out),
        kg_model_mesh(NULL, 0, out), kg_model_mesh_bounds(NULL, 0, out), kg_model_find_uv_set(NULL, 0, "", out),
        kg_model_range(NULL, 0, 0, out), kg_model_joint(NULL, 0, 0, out), kg_model_material(NULL, 0, out),
        kg_model_image(NULL, 0, out), kg_texture_pixels(NULL, out), kg_instance_new(NULL, out),
        kg_instance_play(NULL, 0, true, 0), kg_instance_stop(NULL), kg_instance_advance(NULL, 0),
        kg_instance_seek(NULL, 0), kg_instance_set_morph(NULL, 0, 0), kg_instance_playback(NULL, out),
        kg_instance_material_state(NULL, 0, out), kg_instance_set_material_state(NULL, 0, NULL),
        kg_instance_material(NULL, 0, out), kg_instance_node(NULL, 0, out), kg_instance_matrices(NULL, out, 1),
        kg_instance_palette(NULL, 0, 0, out, 1), kg_instance_write_vertices(NULL, 0, out, 1),
        kg_instance_bounds(NULL, out), kg_instance_fit_camera(NULL, 0, 0, 1, out)};
    for (size_t i = 0; i < sizeof of_null_handles / sizeof(KgStatus); i++) REFUSED(of_null_handles[i], "is null");
    kg_model_free(NULL);
    kg_instance_free(NULL);

    REFUSED(kg_load_file("flag.fbx", NULL, NULL), "out is null");
    REFUSED(kg_model_info(model, NULL), "out is null");
    REFUSED(kg_model_find_node(model, NULL, out), "name is null");
    REFUSED(kg_model_node(model, KG_NONE, out), "no node");
    REFUSED(kg_model_mesh(model, 2, out), "no mesh 2");
    REFUSED(kg_model_joint(model, pole, 0, out), "has no skin");
    REFUSED(kg_model_warning(model, 1, out), "no warning 1");
    FAILS(kg_model_find_clip(model, "Fall", out), KG_STATUS_NOT_FOUND, "Fall");
    free(out);
}

int main(void) {
    CHECK(!*kg_last_error() && strchr(kg_version(), '.'));
    OK(kg_set_thread_count(2));
    KgModel *model = load(NULL);
    REFUSED(kg_set_thread_count(3), "already");
    test_contents(model);
    test_materials(model);
    test_misuse(model);
    kg_model_free(model);
    test_playback();
    test_direct3d9_layout();
    test_own_layout();
    test_options();
    printf("%d checks passed\n", checks);
    return 0;
}

// Times a load, and the steps of a frame, through the C API.

#include <kugutsu.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *path;
static KgModel *model;
static KgInstance *instance;
static uint32_t node;
static void *vertices;
static size_t size;

static void check(KgStatus status) {
    if (status == KG_STATUS_OK) return;
    fprintf(stderr, "%s\n", kg_last_error());
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void report(const char *name, int repeats, void (*work)(void)) {
    double best = 1e30;
    for (double start = now(), before; (before = now()) < start + 1;) {
        for (int i = 0; i < repeats; i++) work();
        double took = now() - before;
        if (took < best) best = took;
    }
    printf("%s %f\n", name, best * 1e6 / repeats);
}

// Every mesh is asked for, since that is when it is packed.
static void load(void) {
    KgModelInfo info;
    KgMesh mesh;
    check(kg_load_file(path, NULL, &model));
    check(kg_model_info(model, &info));
    for (uint32_t i = 0; i < info.mesh_count; i++) check(kg_model_mesh(model, i, &mesh));
    kg_model_free(model);
}

static void sample(void) { check(kg_instance_advance(instance, 0.013f)); }
static void skin(void) { check(kg_instance_write_vertices(instance, node, vertices, size)); }

static void open_instance(KgLayout layout) {
    KgNode skinned;
    KgMesh mesh;
    kg_instance_free(instance);
    check(kg_load_file(path, &(KgOptions){.layout = layout}, &model));
    check(kg_instance_new(model, &instance));
    for (node = 0; check(kg_model_node(model, node, &skinned)), skinned.joint_count == 0;) node++;
    check(kg_model_mesh(model, skinned.mesh, &mesh));
    size = (size_t)mesh.vertex_count * mesh.stride;
    vertices = realloc(vertices, size);
    kg_model_free(model);
}

int main(int count, char **words) {
    path = words[count - 1];
    report("load", 1, load);
    open_instance((KgLayout){0});
    report("frame-sample", 100, sample);
    report("frame-skin", 10, skin);
    open_instance(kg_layout_direct3d9());
    report("frame-d3d9", 10, skin);
    return 0;
}

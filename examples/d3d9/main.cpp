// Draws an FBX or MQO model with fixed-function Direct3D 9, and loops its animation.
//
//   d3d9 MODEL [--scroll UVS_PER_SECOND] [--shot SECONDS OUT.ppm]

#include "platform.h"

#include <kugutsu.h>

#include <chrono>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

constexpr DWORD kFvf = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1;

static void check(KgStatus status) {
    if (status != KG_STATUS_OK) throw std::runtime_error(kg_last_error());
}

// Kugutsu's matrices and classic materials have the layout of Direct3D's.
template <class To, class From> static To same(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// A node with a mesh, and its buffers.
struct Object {
    uint32_t node;
    bool deforms;
    KgMesh mesh;
    std::vector<KgRange> ranges;
    ComPtr<IDirect3DVertexBuffer9> vertices;
    ComPtr<IDirect3DIndexBuffer9> indices;
};

class Renderer {
  public:
    const ComPtr<IDirect3DDevice9> device;

    Renderer(HWND window, const KgModel *model) : device(create_device(window)) {
        KgModelInfo info;
        check(kg_model_info(model, &info));
        for (uint32_t index = 0; index < info.node_count; index++) {
            KgNode node;
            check(kg_model_node(model, index, &node));
            if (node.mesh != KG_NONE) add_object(model, index, node);
        }
        add_light(device.Get(), 0, {0.2f, -0.5f, 0.85f}, 0.8f);
        add_light(device.Get(), 1, {-0.9f, 0.1f, 0.4f}, 0.5f);
        device->SetRenderState(D3DRS_AMBIENT, D3DCOLOR_XRGB(64, 64, 64));
        device->SetRenderState(D3DRS_NORMALIZENORMALS, TRUE);
        device->SetRenderState(D3DRS_ALPHAFUNC, D3DCMP_GREATEREQUAL);
        device->SetRenderState(D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
        device->SetSamplerState(0, D3DSAMP_MINFILTER, D3DTEXF_LINEAR);
        device->SetSamplerState(0, D3DSAMP_MIPFILTER, D3DTEXF_LINEAR);
        device->SetTextureStageState(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_COUNT2);
        device->SetFVF(kFvf);
    }

    // Draws `instance` at `placement` in the world: solid surfaces first, then blended ones.
    void draw(KgInstance *instance, const D3DMATRIX &placement) {
        for (const Object &object : objects) {
            if (!object.deforms) continue;
            void *locked;
            check_d3d(object.vertices->Lock(0, 0, &locked, D3DLOCK_DISCARD));
            size_t size = size_t{object.mesh.vertex_count} * object.mesh.stride;
            check(kg_instance_write_vertices(instance, object.node, locked, size));
            object.vertices->Unlock();
        }
        for (bool blended : {false, true}) {
            for (const Object &object : objects) draw_object(instance, object, placement, blended);
        }
    }

  private:
    std::vector<Object> objects;
    std::map<const KgTexture *, ComPtr<IDirect3DTexture9>> textures;

    void add_object(const KgModel *model, uint32_t index, const KgNode &node) {
        Object object = {index, node.deforms, {}, {}, {}, {}};
        const KgMesh &mesh = object.mesh;
        check(kg_model_mesh(model, node.mesh, &object.mesh));
        if (mesh.range_count == 0) return;
        object.ranges.resize(mesh.range_count);
        for (uint32_t i = 0; i < mesh.range_count; i++) check(kg_model_range(model, index, i, &object.ranges[i]));

        UINT vertex_bytes = mesh.vertex_count * mesh.stride, index_bytes = mesh.index_count * mesh.index_size;
        DWORD usage = D3DUSAGE_WRITEONLY | (node.deforms ? D3DUSAGE_DYNAMIC : 0);
        check_d3d(device->CreateVertexBuffer(vertex_bytes, usage, kFvf, D3DPOOL_DEFAULT, &object.vertices, nullptr));
        check_d3d(device->CreateIndexBuffer(index_bytes, 0, D3DFMT_INDEX16, D3DPOOL_MANAGED, &object.indices, nullptr));
        upload(object.vertices.Get(), mesh.vertices, vertex_bytes);
        upload(object.indices.Get(), mesh.indices, index_bytes);
        objects.push_back(std::move(object));
    }

    void draw_object(KgInstance *instance, const Object &object, const D3DMATRIX &placement, bool blended) {
        KgPosedNode posed;
        check(kg_instance_node(instance, object.node, &posed));
        if (!posed.visible) return;
        D3DMATRIX world = object.deforms ? placement : same<D3DMATRIX>(posed.world) * placement;
        device->SetTransform(D3DTS_WORLD, &world);
        device->SetStreamSource(0, object.vertices.Get(), 0, object.mesh.stride);
        device->SetIndices(object.indices.Get());
        for (const KgRange &range : object.ranges) {
            KgMaterial material;
            check(kg_instance_material(instance, range.material, &material));
            if (material.blended != blended) continue;
            set_material(material, material.vertex_colors && object.mesh.color_set_count > 0);
            D3DCULL back = posed.mirrored ? D3DCULL_CW : D3DCULL_CCW;
            device->SetRenderState(D3DRS_CULLMODE, material.double_sided ? D3DCULL_NONE : back);
            check_d3d(device->DrawIndexedPrimitive(range.lines ? D3DPT_LINELIST : D3DPT_TRIANGLELIST, range.base_vertex,
                                                   0, range.vertex_count, range.first_index,
                                                   range.index_count / (range.lines ? 2 : 3)));
        }
    }

    void set_material(const KgMaterial &material, bool vertex_colors) {
        auto classic = same<D3DMATERIAL9>(material.classic);
        device->SetMaterial(&classic);
        device->SetRenderState(D3DRS_LIGHTING, !material.unlit);
        device->SetRenderState(D3DRS_SPECULARENABLE, !material.unlit && classic.Power > 0);
        device->SetRenderState(D3DRS_ALPHATESTENABLE, material.alpha_cutoff > 0);
        device->SetRenderState(D3DRS_ALPHAREF, DWORD(material.alpha_cutoff * 255));
        device->SetRenderState(D3DRS_ALPHABLENDENABLE, material.blended);
        device->SetRenderState(D3DRS_DESTBLEND, material.additive ? D3DBLEND_ONE : D3DBLEND_INVSRCALPHA);
        device->SetRenderState(D3DRS_ZWRITEENABLE, !material.blended);

        // Vertex colours take the place of the material's, so a second stage multiplies that back in.
        device->SetRenderState(D3DRS_DIFFUSEMATERIALSOURCE, vertex_colors ? D3DMCS_COLOR1 : D3DMCS_MATERIAL);
        device->SetRenderState(D3DRS_AMBIENTMATERIALSOURCE, vertex_colors ? D3DMCS_COLOR1 : D3DMCS_MATERIAL);
        device->SetRenderState(D3DRS_TEXTUREFACTOR, to_color(classic.Diffuse));
        set_stage(device.Get(), 1, vertex_colors || material.unlit ? D3DTOP_MODULATE : D3DTOP_DISABLE, D3DTA_TFACTOR);

        const KgMap &map = material.base_color_map;
        IDirect3DTexture9 *image = texture(map.texture);
        device->SetTexture(0, image);
        set_stage(device.Get(), 0, image ? D3DTOP_MODULATE : D3DTOP_SELECTARG1, D3DTA_TEXTURE);
        const D3DTEXTUREADDRESS wraps[] = {D3DTADDRESS_WRAP, D3DTADDRESS_MIRROR, D3DTADDRESS_CLAMP};
        device->SetSamplerState(0, D3DSAMP_ADDRESSU, wraps[map.wrap_u]);
        device->SetSamplerState(0, D3DSAMP_ADDRESSV, wraps[map.wrap_v]);
        device->SetSamplerState(0, D3DSAMP_MAGFILTER, map.nearest ? D3DTEXF_POINT : D3DTEXF_LINEAR);
        const float *t = map.transform;
        D3DMATRIX uv = matrix({t[0], t[1], 0, 0, t[2], t[3], 0, 0, t[4], t[5], 1, 0, 0, 0, 0, 1});
        device->SetTransform(D3DTS_TEXTURE0, &uv);
    }

    IDirect3DTexture9 *texture(const KgTexture *source) {
        auto [entry, is_new] = textures.try_emplace(source);
        KgPixels pixels;
        if (is_new && source && kg_texture_pixels(source, &pixels) == KG_STATUS_OK) {
            entry->second = create_texture(device.Get(), pixels.width, pixels.height, pixels.rgba);
        }
        return entry->second.Get();
    }
};

// Moves every texture along U. The state is the instance's, so the model and its other instances are untouched.
static void scroll_textures(KgInstance *instance, float offset) {
    KgMaterialState state;
    check(kg_instance_material_state(instance, KG_NONE, &state));
    state.uv_offset[0] = offset;
    check(kg_instance_set_material_state(instance, KG_NONE, &state));
}

static void run(const Arguments &arguments) {
    KgOptions options = {};
    options.layout = kg_layout_direct3d9();
    KgModel *model;
    check(kg_load_file(arguments.model.u8string().c_str(), &options, &model));
    std::unique_ptr<KgModel, decltype(&kg_model_free)> model_owner(model, kg_model_free);
    KgInstance *instance;
    check(kg_instance_new(model, &instance));
    std::unique_ptr<KgInstance, decltype(&kg_instance_free)> instance_owner(instance, kg_instance_free);

    float time = arguments.shot_time;
    check(kg_instance_seek(instance, time));
    KgCamera camera;
    check(kg_instance_fit_camera(instance, 30, 15, float(kWidth) / kHeight, &camera));
    auto target = same<D3DVECTOR>(camera.target);
    D3DMATRIX view = look_at_origin(same<D3DVECTOR>(camera.eye) - target, same<D3DVECTOR>(camera.up));
    D3DMATRIX projection = perspective(camera.fov_y, float(kWidth) / kHeight, camera.z_near, camera.z_far);

    HWND window = create_window();
    std::optional<Renderer> renderer(std::in_place, window, model);
    float spin = 0;
    for (auto last = std::chrono::steady_clock::now(); pump_messages();) {
        if (renderer->device->TestCooperativeLevel() == D3DERR_DEVICENOTRESET) renderer.emplace(window, model);
        IDirect3DDevice9 *device = renderer->device.Get();
        scroll_textures(instance, time * arguments.scroll);
        device->Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, D3DCOLOR_XRGB(62, 67, 77), 1, 0);
        device->BeginScene();
        device->SetTransform(D3DTS_VIEW, &view);
        device->SetTransform(D3DTS_PROJECTION, &projection);
        renderer->draw(instance, translation(D3DVECTOR{} - target) * rotation_y(spin));
        device->EndScene();
        if (!arguments.shot.empty()) return save_back_buffer(device, arguments.shot);
        device->Present(nullptr, nullptr, nullptr, nullptr);

        auto now = std::chrono::steady_clock::now();
        float passed = std::chrono::duration<float>(now - std::exchange(last, now)).count();
        check(kg_instance_advance(instance, passed));
        time += passed;
        spin += passed / 2;
    }
}

int wmain(int count, wchar_t **words) try {
    run(Arguments(count, words));
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}

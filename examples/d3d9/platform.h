// What any Direct3D 9 program has already, and none of it Kugutsu: a window, a device, and the matrices of D3DX.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <d3d9.h>
#include <wrl/client.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

using Microsoft::WRL::ComPtr;

constexpr int kWidth = 640, kHeight = 480;

inline void check_d3d(HRESULT result) {
    if (FAILED(result)) throw std::runtime_error("Direct3D error " + std::to_string(result));
}

struct Arguments {
    std::filesystem::path model, shot;
    float scroll = 0, shot_time = 0;

    Arguments(int count, wchar_t **words) {
        const std::invalid_argument usage("usage: d3d9 MODEL [--scroll UVS_PER_SECOND] [--shot SECONDS OUT.ppm]");
        for (int at = 1; at < count; at++) {
            std::wstring word = words[at];
            if (word == L"--scroll" && at + 1 < count) {
                scroll = std::stof(words[++at]);
            } else if (word == L"--shot" && at + 2 < count) {
                shot_time = std::stof(words[++at]);
                shot = words[++at];
            } else if (model.empty()) {
                model = word;
            } else {
                throw usage;
            }
        }
        if (model.empty()) throw usage;
    }
};

inline LRESULT CALLBACK handle_message(HWND window, UINT message, WPARAM w, LPARAM l) {
    if (message != WM_CLOSE) return DefWindowProcW(window, message, w, l);
    PostQuitMessage(0);
    return 0;
}

inline HWND create_window() {
    WNDCLASSW kind = {};
    kind.lpfnWndProc = handle_message;
    kind.hCursor = LoadCursor(nullptr, IDC_ARROW);
    kind.lpszClassName = L"Kugutsu";
    RegisterClassW(&kind);
    DWORD style = WS_CAPTION | WS_SYSMENU | WS_VISIBLE;
    RECT frame = {0, 0, kWidth, kHeight};
    AdjustWindowRect(&frame, style, FALSE);
    return CreateWindowW(L"Kugutsu", L"Kugutsu on Direct3D 9", style, CW_USEDEFAULT, CW_USEDEFAULT,
                         frame.right - frame.left, frame.bottom - frame.top, nullptr, nullptr, nullptr, nullptr);
}

// Returns false once the window has been closed.
inline bool pump_messages() {
    for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE); DispatchMessageW(&message)) {
        if (message.message == WM_QUIT) return false;
    }
    return true;
}

inline ComPtr<IDirect3DDevice9> create_device(HWND window) {
    ComPtr<IDirect3D9> direct3d;
    direct3d.Attach(Direct3DCreate9(D3D_SDK_VERSION));
    if (!direct3d.Get()) throw std::runtime_error("Direct3D 9 is not available");
    D3DPRESENT_PARAMETERS present = {};
    present.BackBufferWidth = kWidth;
    present.BackBufferHeight = kHeight;
    present.BackBufferFormat = D3DFMT_X8R8G8B8;
    present.SwapEffect = D3DSWAPEFFECT_DISCARD;
    present.Windowed = TRUE;
    present.EnableAutoDepthStencil = TRUE;
    present.AutoDepthStencilFormat = D3DFMT_D24X8;
    ComPtr<IDirect3DDevice9> device;
    DWORD behavior = D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_FPU_PRESERVE;
    check_d3d(direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, behavior, &present, &device));
    return device;
}

template <class Buffer> void upload(Buffer *buffer, const void *data, size_t size) {
    void *locked;
    check_d3d(buffer->Lock(0, 0, &locked, 0));
    std::memcpy(locked, data, size);
    buffer->Unlock();
}

inline ComPtr<IDirect3DTexture9> create_texture(IDirect3DDevice9 *device, UINT width, UINT height, const BYTE *rgba) {
    ComPtr<IDirect3DTexture9> texture;
    check_d3d(device->CreateTexture(width, height, 0, D3DUSAGE_AUTOGENMIPMAP, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED,
                                    &texture, nullptr));
    D3DLOCKED_RECT locked;
    check_d3d(texture->LockRect(0, &locked, nullptr, 0));
    for (size_t y = 0; y < height; y++) {
        auto *row = reinterpret_cast<D3DCOLOR *>(static_cast<BYTE *>(locked.pBits) + y * locked.Pitch);
        for (UINT x = 0; x < width; x++, rgba += 4) row[x] = D3DCOLOR_RGBA(rgba[0], rgba[1], rgba[2], rgba[3]);
    }
    texture->UnlockRect(0);
    return texture;
}

inline void add_light(IDirect3DDevice9 *device, DWORD index, const D3DVECTOR &direction, float brightness) {
    D3DLIGHT9 light = {};
    light.Type = D3DLIGHT_DIRECTIONAL;
    light.Diffuse = light.Specular = {brightness, brightness, brightness, 1};
    light.Direction = direction;
    device->SetLight(index, &light);
    device->LightEnable(index, TRUE);
}

// Makes a texture stage combine the colour and alpha so far with `other`.
inline void set_stage(IDirect3DDevice9 *device, DWORD stage, D3DTEXTUREOP operation, DWORD other) {
    for (auto state : {D3DTSS_COLOROP, D3DTSS_ALPHAOP}) device->SetTextureStageState(stage, state, operation);
    for (auto state : {D3DTSS_COLORARG1, D3DTSS_ALPHAARG1}) device->SetTextureStageState(stage, state, D3DTA_CURRENT);
    for (auto state : {D3DTSS_COLORARG2, D3DTSS_ALPHAARG2}) device->SetTextureStageState(stage, state, other);
}

inline D3DCOLOR to_color(const D3DCOLORVALUE &color) {
    auto unit = [](float value) { return std::clamp(value, 0.0f, 1.0f); };
    return D3DCOLOR_COLORVALUE(unit(color.r), unit(color.g), unit(color.b), unit(color.a));
}

inline void save_back_buffer(IDirect3DDevice9 *device, const std::filesystem::path &path) {
    ComPtr<IDirect3DSurface9> back, copy;
    check_d3d(device->GetRenderTarget(0, &back));
    check_d3d(device->CreateOffscreenPlainSurface(kWidth, kHeight, D3DFMT_X8R8G8B8, D3DPOOL_SYSTEMMEM, &copy, nullptr));
    check_d3d(device->GetRenderTargetData(back.Get(), copy.Get()));
    D3DLOCKED_RECT locked;
    check_d3d(copy->LockRect(&locked, nullptr, D3DLOCK_READONLY));
    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << kWidth << ' ' << kHeight << "\n255\n";
    for (int y = 0; y < kHeight; y++) {
        const char *bgra = static_cast<const char *>(locked.pBits) + y * locked.Pitch;
        for (int x = 0; x < kWidth; x++, bgra += 4) file << bgra[2] << bgra[1] << bgra[0];
    }
    copy->UnlockRect();
    if (!file.flush()) throw std::runtime_error("cannot write " + path.u8string());
}

inline D3DVECTOR operator-(const D3DVECTOR &a, const D3DVECTOR &b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

inline D3DMATRIX matrix(const float (&rows)[16]) {
    D3DMATRIX result;
    std::memcpy(&result, rows, sizeof result);
    return result;
}

inline D3DMATRIX operator*(const D3DMATRIX &a, const D3DMATRIX &b) {
    D3DMATRIX product = {};
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            for (int k = 0; k < 4; k++) product.m[row][column] += a.m[row][k] * b.m[k][column];
        }
    }
    return product;
}

inline D3DMATRIX translation(const D3DVECTOR &by) {
    return matrix({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by.x, by.y, by.z, 1});
}

inline D3DMATRIX rotation_y(float angle) {
    float c = std::cos(angle), s = std::sin(angle);
    return matrix({c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, 0, 0, 1});
}

// A left-handed view. `up` is of unit length, and at right angles to the line of sight.
inline D3DMATRIX look_at_origin(const D3DVECTOR &eye, const D3DVECTOR &up) {
    float distance = std::hypot(eye.x, eye.y, eye.z);
    D3DVECTOR y = up, z = {-eye.x / distance, -eye.y / distance, -eye.z / distance};
    D3DVECTOR x = {y.y * z.z - y.z * z.y, y.z * z.x - y.x * z.z, y.x * z.y - y.y * z.x};
    return matrix({x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0, 0, 0, distance, 1});
}

inline D3DMATRIX perspective(float fov_y, float aspect, float z_near, float z_far) {
    float height = 1 / std::tan(fov_y / 2), depth = z_far / (z_far - z_near);
    return matrix({height / aspect, 0, 0, 0, 0, height, 0, 0, 0, 0, depth, 1, 0, 0, -z_near * depth, 0});
}

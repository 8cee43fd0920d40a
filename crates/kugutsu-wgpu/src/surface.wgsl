// Triangles and lines. `Look` states what happens at each pixel, and `Lights::shade` is the same formula on the CPU.

// Pixels below the cut-off are discarded. Pipelines without it keep the early depth test.
override CUTS = false;
override ADDS = false;
override SOLID = true;
// The target holds sRGB, but does not encode it by itself.
override ENCODES = false;
override LOD_BIAS = 0.0;

const MIN_ROUGHNESS = 0.35;

// `renderer::Globals`.
struct Globals {
    clip_from_world: mat4x4f,
    line_clip_from_world: mat4x4f,
    directions: array<vec4f, 3>,
    halfways: array<vec4f, 3>,
    colors: array<vec4f, 3>,
    up: vec4f,
    sky: vec4f,
    ground: vec4f,
}

// `batches::GpuLook`.
struct Look {
    color: vec4f,
    emissive: vec3f,
    opacity: f32,
    // Metallic, roughness, normal scale and occlusion strength.
    factors: vec4f,
    uv_offset: vec2f,
    flags: u32,
}

const BLENDS = 1u;
const UNLIT = 2u;
const VERTEX_COLORS = 4u;

// `model::MapPlace`.
struct MapPlace {
    linear: vec4f,
    shift: vec2f,
    uvs: u32,
    is_present: u32,
}

// `model::PartData`.
struct Part {
    maps: array<MapPlace, 5>,
    arrays: Layout,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(2) var<storage> looks: array<Look>;
@group(1) @binding(0) var<uniform> part: Part;
@group(2) @binding(0) var base_map: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var normal_sampler: sampler;
@group(2) @binding(4) var emissive_map: texture_2d<f32>;
@group(2) @binding(5) var emissive_sampler: sampler;
@group(2) @binding(6) var metal_rough_map: texture_2d<f32>;
@group(2) @binding(7) var metal_rough_sampler: sampler;
@group(2) @binding(8) var occlusion_map: texture_2d<f32>;
@group(2) @binding(9) var occlusion_sampler: sampler;

struct Corner {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // `batches::Item`: where the placement, the joints, the shape weights and the look are.
    @location(3) item: vec4u,
    @location(4) cutoff: f32,
}

struct Varying {
    // A surface can be drawn twice, and the second pass must meet the first one's depth exactly.
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) tangent: vec4f,
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    @location(4) base_and_normal_uv: vec4f,
    @location(5) emissive_and_metal_rough_uv: vec4f,
    @location(6) occlusion_uv: vec2f,
    @location(7) @interpolate(flat, either) emissive_and_opacity: vec4f,
    @location(8) @interpolate(flat, either) factors: vec4f,
    @location(9) @interpolate(flat, either) uv_offset_and_cutoff: vec3f,
    @location(10) @interpolate(flat, either) flags: u32,
}

fn uv_of(place: MapPlace, corner: Corner) -> vec2f {
    if place.uvs == ABSENT {
        return corner.uv;
    }
    return word_vec2(place.uvs + corner.index * 2);
}

@vertex
fn surface_vertex(corner: Corner) -> Varying {
    let shaped = add_shapes(part.arrays, corner.index, corner.item.z, Shaped(corner.position, corner.normal));
    let posed = vertex_rows(part.arrays, corner.index, corner.item.y);
    let placement = rows_at(corner.item.x);
    let turn = directions(placement, posed);
    let handedness = select(1.0, -1.0, determinant(turn) < 0.0);
    let look = looks[corner.item.w];

    var out: Varying;
    out.position = vec4f(vec4f(shaped.position, 1.0) * posed, 1.0) * placement;
    out.clip = globals.clip_from_world * vec4f(out.position, 1.0);
    let side = handedness * part.arrays.normal_side;
    out.normal = normalize_or(shaped.normal * cofactors(turn) * side, vec3f(0.0, 1.0, 0.0));
    if part.arrays.tangents != ABSENT {
        let tangent = word_vec4(part.arrays.tangents + corner.index * 4);
        out.tangent = vec4f(normalize_or(tangent.xyz * turn, vec3f(1.0, 0.0, 0.0)), tangent.w * handedness);
    }
    out.color = look.color;
    if part.arrays.colors != ABSENT && (look.flags & VERTEX_COLORS) != 0 {
        out.color *= word_vec4(part.arrays.colors + corner.index * 4);
    }
    out.base_and_normal_uv = vec4f(uv_of(part.maps[0], corner), uv_of(part.maps[1], corner));
    out.emissive_and_metal_rough_uv = vec4f(uv_of(part.maps[2], corner), uv_of(part.maps[3], corner));
    out.occlusion_uv = uv_of(part.maps[4], corner);
    out.emissive_and_opacity = vec4f(look.emissive, look.opacity);
    out.factors = look.factors;
    out.uv_offset_and_cutoff = vec3f(look.uv_offset, corner.cutoff);
    out.flags = look.flags;
    return out;
}

fn read(map: texture_2d<f32>, filtering: sampler, place: MapPlace, uv: vec2f, offset: vec2f) -> vec4f {
    if place.is_present == 0 {
        return vec4f(1.0);
    }
    let placed = place.linear.xy * uv.x + place.linear.zw * uv.y + place.shift + offset;
    return textureSampleBias(map, filtering, placed, LOD_BIAS);
}

// The direction in which U grows across the triangle, and its handedness.
fn tangent_from_uvs(position: vec3f, uv: vec2f, normal: vec3f) -> vec4f {
    let size = max(dot(fwidth(position), vec3f(1.0)), 1e-30);
    let across = dpdx(position) / size;
    let down = dpdy(position) / size;
    let uv_across = dpdx(uv);
    let uv_down = dpdy(uv);
    let sense = select(1.0, -1.0, uv_across.x * uv_down.y < uv_across.y * uv_down.x);
    // V points down the image, and a normal map's green points up.
    let along_u = (across * uv_down.y - down * uv_across.y) * sense;
    let up = (across * uv_down.x - down * uv_across.x) * sense;
    return vec4f(along_u, dot(cross(normal, along_u), up));
}

fn bent_normal(in: Varying) -> vec3f {
    let normal = normalize_or(in.normal, vec3f(0.0, 1.0, 0.0));
    if part.maps[1].is_present == 0 {
        return normal;
    }
    let uv = in.base_and_normal_uv.zw;
    var frame = in.tangent;
    if part.arrays.tangents == ABSENT {
        frame = tangent_from_uvs(in.position, uv, normal);
    }
    let bend = read(normal_map, normal_sampler, part.maps[1], uv, in.uv_offset_and_cutoff.xy).xyz * 2.0 - 1.0;
    let tangent = normalize_or(frame.xyz - normal * dot(frame.xyz, normal), vec3f());
    let sideways = tangent * bend.x + cross(normal, tangent) * select(bend.y, -bend.y, frame.w < 0.0);
    return normalize_or(sideways * in.factors.z + normal * bend.z, normal);
}

fn shade(base: vec3f, normal: vec3f, metallic: f32, roughness: f32, occlusion: f32) -> vec3f {
    let rough = max(roughness, MIN_ROUGHNESS);
    let width = rough * rough * rough * rough;
    var diffuse = vec3f();
    var highlight = vec3f();
    for (var lamp = 0; lamp < 3; lamp++) {
        let light = globals.colors[lamp].xyz * max(dot(normal, globals.directions[lamp].xyz), 0.0);
        let aligned = dot(normal, globals.halfways[lamp].xyz);
        let falloff = aligned * aligned * (width - 1.0) + 1.0;
        diffuse += light;
        highlight += light * (0.25 * width / (falloff * falloff));
    }
    let ambient = mix(globals.ground.xyz, globals.sky.xyz, dot(normal, globals.up.xyz) * 0.5 + 0.5) * occlusion;
    let mirror = mix(vec3f(0.04), base * 0.5, metallic);
    return base * (ambient + diffuse * (1.0 - 0.45 * metallic)) + mirror * highlight;
}

// Premultiplied, as the target takes it.
fn finish(color: vec3f, alpha: f32) -> vec4f {
    var light = saturate(color);
    if ENCODES {
        light = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    }
    light *= alpha;
    return vec4f(light, select(alpha, max(light.r, max(light.g, light.b)), ADDS));
}

@fragment
fn surface_fragment(in: Varying, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let offset = in.uv_offset_and_cutoff.xy;
    let more_uvs = in.emissive_and_metal_rough_uv;
    let base = in.color * read(base_map, base_sampler, part.maps[0], in.base_and_normal_uv.xy, offset);
    let emitted = read(emissive_map, emissive_sampler, part.maps[2], more_uvs.xy, offset).rgb;
    let material = read(metal_rough_map, metal_rough_sampler, part.maps[3], more_uvs.zw, offset).bg * in.factors.xy;
    let open = read(occlusion_map, occlusion_sampler, part.maps[4], in.occlusion_uv, offset).r;
    let normal = bent_normal(in) * select(-1.0, 1.0, is_front);
    if CUTS && base.a < in.uv_offset_and_cutoff.z {
        discard;
    }
    let lit = shade(base.rgb, normal, material.x, material.y, mix(1.0, open, in.factors.w));
    let color = select(lit, base.rgb, (in.flags & UNLIT) != 0) + in.emissive_and_opacity.rgb * emitted;
    let alpha = in.emissive_and_opacity.a * select(1.0, saturate(base.a), (in.flags & BLENDS) != 0);
    return finish(color, select(alpha, 1.0, SOLID));
}

struct LineVarying {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec4f,
}

@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> LineVarying {
    return LineVarying(globals.line_clip_from_world * vec4f(position, 1.0), color);
}

@fragment
fn line_fragment(in: LineVarying) -> @location(0) vec4f {
    return finish(in.color.rgb, saturate(in.color.a));
}

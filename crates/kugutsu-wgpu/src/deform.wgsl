// Takes a vertex to where a pose puts it, as `Deformer` does on the CPU: blend shapes first, then the skin or the node.

const ABSENT = 0xffffffffu;

// `mesh::Layout`: where each array starts in `words`.
struct Layout {
    tangents: u32,
    colors: u32,
    influences: u32,
    dual_shares: u32,
    shapes: u32,
    normal_side: f32,
}

// What `poses::PoseLayout` writes: matrices as three rows, dual joints, and the weights of shapes.
@group(0) @binding(1) var<storage> poses: array<vec4f>;
@group(1) @binding(1) var<storage> words: array<u32>;

fn word_f32(at: u32) -> f32 {
    return bitcast<f32>(words[at]);
}

fn word_vec2(at: u32) -> vec2f {
    return vec2f(word_f32(at), word_f32(at + 1));
}

fn word_vec3(at: u32) -> vec3f {
    return vec3f(word_vec2(at), word_f32(at + 2));
}

fn word_vec4(at: u32) -> vec4f {
    return vec4f(word_vec3(at), word_f32(at + 3));
}

// Its columns are the rows of an affine matrix, so `vec4f(point, 1) * rows` moves a point.
fn rows_at(at: u32) -> mat3x4f {
    return mat3x4f(poses[at], poses[at + 1], poses[at + 2]);
}

struct Shaped {
    position: vec3f,
    normal: vec3f,
}

fn add_shapes(arrays: Layout, vertex: u32, weights: u32, rest: Shaped) -> Shaped {
    var shaped = rest;
    if arrays.shapes != ABSENT {
        let end = words[arrays.shapes + vertex + 1];
        for (var at = words[arrays.shapes + vertex]; at < end; at += 7) {
            let weight = poses[weights + words[at] / 4][words[at] % 4];
            if weight != 0.0 {
                shaped.position += word_vec3(at + 1) * weight;
                shaped.normal += word_vec3(at + 4) * weight;
            }
        }
    }
    return shaped;
}

fn mix_linear(start: u32, end: u32, joints: u32, stride: u32) -> mat3x4f {
    var sum = mat3x4f();
    for (var at = start; at < end; at += 2) {
        sum += rows_at(joints + words[at] * stride) * word_f32(at + 1);
    }
    return sum;
}

// Each joint is its matrix, then its `DualJoint`.
fn mix_dual(start: u32, end: u32, joints: u32) -> mat3x4f {
    let lead = poses[joints + words[start] * 6 + 3];
    var real = vec4f();
    var dual = vec4f();
    var scale = vec3f();
    for (var at = start; at < end; at += 2) {
        let joint = joints + words[at] * 6 + 3;
        let weight = word_f32(at + 1);
        let nearest = select(weight, -weight, dot(poses[joint], lead) < 0.0);
        real += poses[joint] * nearest;
        dual += poses[joint + 1] * nearest;
        scale += poses[joint + 2].xyz * weight;
    }
    let unit = inverseSqrt(dot(real, real));
    let q = real * unit;
    let shift = 2.0 * unit * (q.w * dual.xyz - dual.w * q.xyz + cross(q.xyz, dual.xyz));
    let square = q.w * q.w - 0.5;
    let turn = q.xyz * q.w;
    return mat3x4f(
        vec4f(2.0 * (q.xyz * q.x + vec3f(square, -turn.z, turn.y)) * scale, shift.x),
        vec4f(2.0 * (q.xyz * q.y + vec3f(turn.z, square, -turn.x)) * scale, shift.y),
        vec4f(2.0 * (q.xyz * q.z + vec3f(-turn.y, turn.x, square)) * scale, shift.z),
    );
}

fn vertex_rows(arrays: Layout, vertex: u32, joints: u32) -> mat3x4f {
    if arrays.influences == ABSENT {
        return rows_at(joints);
    }
    let start = words[arrays.influences + vertex];
    let end = words[arrays.influences + vertex + 1];
    if arrays.dual_shares == ABSENT {
        return mix_linear(start, end, joints, 3);
    }
    let share = word_f32(arrays.dual_shares + vertex);
    return mix_dual(start, end, joints) * share + mix_linear(start, end, joints, 6) * (1.0 - share);
}

// The linear part of `outer` after `inner`, transposed, and scaled to about 1 so that its products stay in range.
fn directions(outer: mat3x4f, inner: mat3x4f) -> mat3x3f {
    let m = mat3x3f(inner[0].xyz, inner[1].xyz, inner[2].xyz) * mat3x3f(outer[0].xyz, outer[1].xyz, outer[2].xyz);
    let size = dot(abs(m[0]) + abs(m[1]) + abs(m[2]), vec3f(1.0));
    return m * (1.0 / max(size, 1e-30));
}

fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let square = dot(v, v);
    return select(fallback, v * inverseSqrt(square), square > 1e-36);
}

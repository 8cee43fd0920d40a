use super::*;
use crate::Model;
use crate::animation::{Deformer, Pose};
use crate::geometry::Part;
use crate::scene::{Attribute, Id, Influence, Mesh, MeshInstance, Node, Scene, Skin, Transform, Weights};
use glam::{Affine2, Mat4, Quat, Vec3, vec2, vec3, vec4};

/// One triangle in the plane z = 2, counter-clockwise from +Z.
fn triangle() -> DrawMesh {
    let vertex = |x, y| Vertex { position: vec3(x, y, 2.0), normal: Vec3::Z, uv: vec2(x, 0.25) };
    DrawMesh {
        vertices: vec![vertex(1.0, 0.5), vertex(0.0, 1.0), vertex(0.0, 0.0)],
        colors: vec![vec![vec4(1.0, 0.216, 0.0, 0.2); 3]],
        tangents: vec![vec4(1.0, 0.0, 0.0, 1.0); 3],
        joints: vec![[2, 1, 0, 0]; 3],
        weights: vec![[0.3354, 0.3323, 0.3323, 0.0]; 3],
        indices: vec![0, 1, 2],
        parts: vec![Part { slot: 0, indices: 0..3 }],
        lines: 3..3,
        ..DrawMesh::default()
    }
}

/// A ribbon of `quads` in two materials, with a line, along a chain of `joints` that are all bent.
fn ribbon(quads: u32, joints: u32) -> Model {
    let count = 2 * quads + 2;
    let mut corners: Vec<u32> = (0..quads).flat_map(|quad| [0, 2, 3, 1].map(|corner| 2 * quad + corner)).collect();
    corners.extend([0, 1]);
    let pulls = (0..count).flat_map(|vertex| {
        let joint = vertex / 2 * (joints - 1) / (quads + 1);
        [(vertex, Influence { joint, weight: 0.75 }), (vertex, Influence { joint: joint + 1, weight: 0.25 })]
    });
    let mesh = Mesh {
        positions: (0..count).map(|at| vec3((at / 2) as f32 / quads as f32, (at % 2) as f32, 0.5)).collect(),
        face_ends: (1..=quads).map(|quad| 4 * quad).chain([4 * quads + 2]).collect(),
        face_slots: (0..=quads).map(|quad| u32::from(quad > quads / 3)).collect(),
        normals: Attribute::per_corner(vec![Vec3::Z; corners.len()]),
        weights: Some(Weights::gather(count as usize, pulls, 0)),
        corners,
        ..Mesh::default()
    };
    let bent = Transform { rotation: Quat::from_rotation_y(0.02), ..Transform::from_translation(Vec3::Z * 0.01) };
    let shown = MeshInstance { mesh: Id::new(0), materials: Vec::new(), skin: Some(Id::new(0)) };
    let mut nodes = vec![Node { mesh: Some(shown), ..Node::default() }];
    nodes.extend((0..joints as usize).map(|at| Node { parent: Some(Id::new(at)), transform: bent, ..Node::default() }));
    let skin = Skin {
        joints: (1..=joints as usize).map(Id::new).collect(),
        inverse_binds: vec![Mat4::IDENTITY; joints as usize],
    };
    Model::new(Scene { nodes, meshes: vec![mesh], skins: vec![skin], ..Scene::default() })
}

fn first_vertex(semantic: Semantic, format: Format) -> Vec<u8> {
    PackedMesh::new(&triangle(), &Layout::new([(semantic, format)])).unwrap().vertices()[..format.size() as usize]
        .into()
}

fn read<T: bytemuck::Pod>(bytes: &[u8], offset: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes[offset..offset + size_of::<T>()])
}

/// The vertex buffer's position of every index that `range` draws.
fn drawn(packed: &PackedMesh, range: &DrawRange) -> Vec<usize> {
    let index = |at: u32| match packed.indices() {
        Indices::U16(indices) => u32::from(indices[at as usize]),
        Indices::U32(indices) => indices[at as usize],
    };
    let vertices = range.indices.clone().map(|at| range.vertices.start + index(at));
    vertices.inspect(|vertex| assert!(range.vertices.contains(vertex))).map(|vertex| vertex as usize).collect()
}

/// Every triangle and line as its material and draw vertices, sorted.
fn shapes(packed: &PackedMesh) -> Vec<(Option<u32>, Vec<u32>)> {
    let mut shapes = Vec::new();
    for range in packed.ranges() {
        let (slot, corners) = match range.primitive {
            Primitive::Triangles { slot } => (Some(slot), 3),
            Primitive::Lines => (None, 2),
        };
        let sources: Vec<u32> = drawn(packed, range).into_iter().map(|at| packed.sources()[at]).collect();
        shapes.extend(sources.chunks(corners).map(|shape| (slot, shape.to_vec())));
    }
    shapes.sort();
    shapes
}

#[test]
fn the_default_layout_is_the_draw_mesh() {
    let packed = PackedMesh::new(&triangle(), &Layout::default()).unwrap();
    assert_eq!(packed.vertices(), bytemuck::cast_slice::<_, u8>(&triangle().vertices));
    assert_eq!(packed.indices(), &Indices::U32(vec![0, 1, 2]));
}

#[test]
fn direct3d9_vertices_are_mirrored_clockwise_and_in_display_colours() {
    let packed = PackedMesh::new(&triangle(), &Layout::direct3d9()).unwrap();
    let bytes = packed.vertices();
    assert_eq!(bytes.len(), 3 * 36);
    assert_eq!(read::<[f32; 6]>(bytes, 0), [1.0, 0.5, -2.0, 0.0, 0.0, -1.0]);
    // A linear 0.216 is 128 in sRGB, and alpha is not a colour.
    assert_eq!(read::<u32>(bytes, 24), 0x33_ff_80_00);
    assert_eq!(read::<[f32; 2]>(bytes, 28), [1.0, 0.25]);
    assert_eq!(packed.indices(), &Indices::U16(vec![0, 2, 1]));
}

#[test]
fn formats_store_the_numbers_that_graphics_interfaces_define() {
    assert_eq!(
        read::<[u16; 4]>(&first_vertex(Semantic::Position, Format::Float16x4), 0),
        [0x3c00, 0x3800, 0x4000, 0x3c00]
    );
    assert_eq!(read::<[u16; 2]>(&first_vertex(Semantic::Uv(0), Format::Float16x2), 0), [0x3c00, 0x3400]);
    assert_eq!(read::<[i16; 4]>(&first_vertex(Semantic::Tangent, Format::Snorm16x4), 0), [32767, 0, 0, 32767]);
    assert_eq!(read::<[u16; 4]>(&first_vertex(Semantic::Color(0), Format::Unorm16x4), 0), [65535, 14156, 0, 13107]);
    assert_eq!(read::<[u16; 4]>(&first_vertex(Semantic::Joints, Format::Uint16x4), 0), [2, 1, 0, 0]);
    assert_eq!(read::<[f32; 4]>(&first_vertex(Semantic::Joints, Format::Float32x4), 0), [2.0, 1.0, 0.0, 0.0]);
    assert_eq!(first_vertex(Semantic::Normal, Format::Snorm8x4), [0, 0, 127, 0]);
    assert_eq!(first_vertex(Semantic::Normal, Format::Unorm8x4), [128, 128, 255, 128]);
    assert_eq!(first_vertex(Semantic::Color(0), Format::Unorm8x4), [255, 55, 0, 51]);
}

#[test]
fn byte_weights_sum_to_one() {
    // Rounded one by one they would be 86, 85 and 85.
    assert_eq!(first_vertex(Semantic::Weights, Format::Unorm8x4), [85, 85, 85, 0]);
}

#[test]
fn sets_that_the_mesh_lacks_change_nothing() {
    assert_eq!(first_vertex(Semantic::Color(1), Format::D3dColor), [255; 4]);
    assert_eq!(first_vertex(Semantic::Uv(3), Format::Float32x2), [0; 8]);
}

#[test]
fn a_space_converts_matrices_as_it_converts_what_they_move() {
    let space = Space { handedness: Handedness::Left, uv_origin: UvOrigin::BottomLeft, units_per_metre: 100.0 };
    let (point, uv) = (vec3(1.0, 2.0, 3.0), vec2(0.5, 0.25));
    assert_eq!((space.point(point), space.uv(uv)), (vec3(100.0, 200.0, -300.0), vec2(0.5, 0.75)));

    let rotation = Quat::from_scaled_axis(vec3(0.3, -0.8, 0.5));
    let matrix = Mat4::from_scale_rotation_translation(vec3(1.0, 2.0, 0.5), rotation, vec3(4.0, 5.0, 6.0));
    let moved = space.matrix(matrix).transform_point3(space.point(point));
    assert!(moved.abs_diff_eq(space.point(matrix.transform_point3(point)), 1e-3));

    let matrix = Affine2::from_scale_angle_translation(vec2(2.0, 3.0), 0.4, vec2(0.1, 0.2));
    let moved = space.uv_matrix(matrix).transform_point2(space.uv(uv));
    assert!(moved.abs_diff_eq(space.uv(matrix.transform_point2(uv)), 1e-5));

    let (normal, tangent) = (rotation * Vec3::Z, (rotation * Vec3::X).extend(-1.0));
    let bitangent = |normal: Vec3, tangent: Vec4| normal.cross(tangent.truncate()) * tangent.w;
    let converted = bitangent(space.direction(normal), space.tangent(tangent));
    assert!(converted.abs_diff_eq(space.direction(bitangent(normal, tangent)), 1e-6));
}

#[test]
fn faulty_layouts_are_named() {
    let fault = |change: fn(&mut Layout)| {
        let mut layout = Layout::default();
        change(&mut layout);
        PackedMesh::new(&triangle(), &layout).unwrap_err().to_string()
    };
    assert_eq!(fault(|it| it.stride = 34), "the stride must be a multiple of 4 from 4 to 2048, not 34");
    assert_eq!(fault(|it| it.elements[0].format = Format::Unorm8x4), "Position cannot be stored as Unorm8x4");
    assert_eq!(fault(|it| it.elements[1].offset = 8), "Normal at offset 8 overlaps Position at offset 0");
    assert!(fault(|it| it.elements[2].offset = u32::MAX - 3).ends_with("end within the stride"));
    assert!(fault(|it| it.space.units_per_metre = f32::NAN).contains("positive number"));
}

#[test]
fn sixteen_bit_indices_split_a_large_mesh_and_lose_nothing() {
    let model = ribbon(40_000, 2);
    let draw = &model.draw_meshes()[0];
    let packed = PackedMesh::new(draw, &Layout { indices: IndexFormat::U16, ..Layout::default() }).unwrap();
    assert!(packed.ranges().iter().all(|range| range.vertices.len() <= 65_535));
    assert!((80_002..80_020).contains(&packed.sources().len()), "only the seams are repeated");
    assert_eq!(shapes(&packed), shapes(&PackedMesh::new(draw, &Layout::default()).unwrap()));
    let vertices: &[Vertex] = bytemuck::cast_slice(packed.vertices());
    assert!(vertices.iter().zip(packed.sources()).all(|(vertex, &source)| *vertex == draw.vertices[source as usize]));
}

#[test]
fn a_shader_with_a_small_palette_gets_the_vertices_of_the_deformer() {
    let elements = [
        (Semantic::Position, Format::Float32x3),
        (Semantic::Weights, Format::Float32x4),
        (Semantic::Joints, Format::Uint8x4),
    ];
    let model = ribbon(3000, 300);
    let (draw, pose, mut expected) = (&model.draw_meshes()[0], Pose::new(&model), Vec::new());
    Deformer::default().deform(&model, &pose, Id::new(0), &mut expected);
    for (max_joints, size, most_ranges) in [(Some(20), 20, 20), (None, 256, 4)] {
        let packed = PackedMesh::new(draw, &Layout { max_joints, ..Layout::new(elements) }).unwrap();
        assert_eq!(shapes(&packed), shapes(&PackedMesh::new(draw, &Layout::default()).unwrap()));
        assert!(packed.ranges().len() <= most_ranges);
        for range in packed.ranges() {
            let palette: Vec<Mat4> = packed.matrices(&model, &pose, Id::new(0), range).collect();
            assert!(palette.len() <= size);
            for at in drawn(&packed, range) {
                let bytes = &packed.vertices()[at * 32..];
                let pulls = read::<[u8; 4]>(bytes, 28).into_iter().zip(read::<[f32; 4]>(bytes, 12));
                let matrix: Mat4 = pulls.map(|(joint, weight)| palette[joint as usize] * weight).sum();
                let wanted = expected[packed.sources()[at] as usize].position;
                assert!(matrix.transform_point3(read(bytes, 0)).abs_diff_eq(wanted, 1e-5));
            }
        }
    }
    let tiny = Layout { max_joints: Some(2), ..Layout::new(elements) };
    assert_eq!(PackedMesh::new(&triangle(), &tiny).unwrap_err(), PackError::Palette { needed: 3, size: 2 });
}

#[test]
fn posed_vertices_fill_their_elements_and_nothing_else() {
    let model = ribbon(500, 10);
    let (node, pose, mut expected) = (Id::new(0), Pose::new(&model), Vec::new());
    Deformer::default().deform(&model, &pose, node, &mut expected);
    let mut writer = VertexWriter::default();
    for (stride, mut layout) in [(32, Layout::default()), (36, Layout::direct3d9()), (44, Layout::direct3d9())] {
        layout.stride = stride as u32;
        let packed = PackedMesh::new(&model.draw_meshes()[0], &layout).unwrap();
        let size = packed.vertices().len();
        for misalignment in [0, 1] {
            let mut buffer = vec![0xaa; size + 8];
            let out = &mut buffer[misalignment..];
            writer.write(&model, &pose, node, &packed, out).unwrap();
            assert!(out[size..].iter().all(|&byte| byte == 0xaa));
            for (bytes, vertex) in out.chunks(stride).zip(&expected) {
                let flip = vec3(1.0, 1.0, if stride == 32 { 1.0 } else { -1.0 });
                assert_eq!(read::<[Vec3; 2]>(bytes, 0), [vertex.position * flip, vertex.normal * flip]);
                assert!(stride == 32 || bytes[24..28] == [0xff; 4] && bytes[36..].iter().all(|&byte| byte == 0xaa));
            }
        }
        let short = writer.write(&model, &pose, node, &packed, &mut [0; 40]);
        assert_eq!(short, Err(PackError::Buffer { needed: size, actual: 40 }));
        assert_eq!(writer.write(&model, &pose, Id::new(1), &packed, &mut []), Err(PackError::WrongMesh));
    }
}

use crate::file::*;
use kugutsu_core::Model;
use kugutsu_core::glam::{Vec2, Vec3, Vec4};
use kugutsu_core::scene::{Crease, Role};

fn mesh(geometry: &str) -> Model {
    let mut file = File::new();
    file.mesh(0, "m", "", geometry);
    file.load()
}

#[test]
fn every_mapping_and_reference_reaches_the_corners() {
    let cases = [
        ("ByPolygonVertex", vec![0, 1, 2, 3, 4, 5, 6, 7], vec![], [0, 1, 2, 3, 4, 5, 6, 7], 8),
        ("ByPolygonVertex", vec![5, 6], vec![0, 1, 1, 0, 1, 0, 0, 1], [5, 6, 6, 5, 6, 5, 5, 6], 6),
        ("ByVertice", vec![10, 11, 12, 13, 14, 15], vec![], [10, 11, 14, 13, 11, 12, 15, 14], 6),
        ("ByVertex", vec![5, 6], vec![0, 0, 0, 1, 1, 1], [5, 5, 6, 6, 5, 5, 6, 6], 6),
        ("ByPolygon", vec![5, 6], vec![], [5, 5, 5, 5, 6, 6, 6, 6], 8),
        ("ByPolygon", vec![5, 6], vec![1, 0], [6, 6, 6, 6, 5, 5, 5, 5], 8),
        ("AllSame", vec![5], vec![], [5; 8], 6),
    ];
    for (mapping, us, indices, expected, draw_vertices) in cases {
        let indices = if indices.is_empty() { String::new() } else { array("UVIndex", indices) };
        let uvs = array("UV", us.iter().flat_map(|&u| [f64::from(u), 0.25])) + &indices;
        let model = mesh(&(TWO_QUADS.to_owned() + &layer("UV", "map", mapping, &uvs)));
        let mesh = &model.meshes[0];
        let found: Vec<Vec2> = (0..8).map(|corner| mesh.uv_sets[0].uvs.at(corner, mesh.corners[corner])).collect();
        assert_eq!(found, expected.map(|u| Vec2::new(u as f32, 0.75)), "{mapping}");
        assert_eq!(model.draw_meshes()[0].vertices.len(), draw_vertices, "seams split, and nothing else: {mapping}");
    }
}

#[test]
fn further_uv_and_colour_sets_are_kept_and_split_vertices() {
    let first = layer("UV", "first", "AllSame", "UV: *2 { a: 0,0 }");
    let second = layer("UV", "second", "ByPolygon", "UV: *4 { a: 0,0, 1,1 }").replace("UV: 0", "UV: 1");
    let colors = layer("Color", "paint", "AllSame", "Colors: *4 { a: 1,0.5,0,0.25 }");
    let model = mesh(&[TWO_QUADS, &second, &first, &colors].concat());
    assert_eq!((model.meshes[0].uv_set("second"), model.meshes[0].uv_set("default")), (1, 0));
    assert_eq!(model.draw_meshes()[0].colors, [vec![Vec4::new(1.0, 0.5, 0.0, 0.25); 8]]);
}

#[test]
fn missing_normals_follow_smoothing_groups_and_hard_edges() {
    // A floor and a wall, which share their second edge.
    let fold = "Vertices: *18 { a: 0,0,0, 1,0,0, 1,0,1, 0,1,0, 1,1,0, 1,1,1 }
        PolygonVertexIndex: *8 { a: 0,1,4,-4, 1,2,5,-5 }\nEdges: *7 { a: 0,1,2,3,4,5,6 }\n";
    let cases = [
        ("ByPolygon", "1,3", true),
        ("ByPolygon", "1,2", false),
        ("ByEdge", "0,1,0,0,0,0,0", true),
        ("ByEdge", "1,0,1,1,1,1,1", false),
    ];
    for (mapping, values, is_smooth) in cases {
        let model = mesh(&(fold.to_owned() + &layer("Smoothing", "", mapping, &array("Smoothing", values.split(',')))));
        let expected = if is_smooth { Vec3::new(-1.0, 0.0, 1.0).normalize() } else { Vec3::Z };
        assert_near(model.meshes[0].normals.at(1, 1), expected.into());
    }
}

#[test]
fn materials_go_by_polygon_and_by_instance() {
    let mut file = File::new();
    let (first, geometry) = file.mesh(
        0,
        "a",
        "",
        &(TWO_QUADS.to_owned() + &layer("Material", "", "ByPolygon", "Materials: *2 { a: 1,0 }")),
    );
    let second = file.member(0, "Model", "b", "Mesh", "");
    file.link(geometry, second);
    for (model, name) in [(first, "red"), (first, "green"), (second, "blue"), (second, "gold")] {
        file.member(model, "Material", name, "", "");
    }
    let model = file.load();
    let of_first_face =
        |name| &model[model[node(&model, name)].mesh.as_ref().unwrap().material(model.meshes[0].slot(0)).unwrap()].name;
    assert_eq!([of_first_face("a"), of_first_face("b")], ["green", "gold"]);
    assert_eq!(model.draw_meshes()[0].parts.iter().map(|part| part.indices.clone()).collect::<Vec<_>>(), [0..6, 6..12]);
}

#[test]
fn holes_creases_and_stored_tangents_are_read() {
    let layers = [
        layer("Hole", "", "ByPolygon", "Hole: *2 { a: 0,1 }"),
        layer("EdgeCrease", "", "ByEdge", "EdgeCrease: *2 { a: 0,0.25 }"),
        layer("Tangent", "", "AllSame", "Tangents: *3 { a: 1,0,0 }"),
        layer("Binormal", "", "AllSame", "Binormals: *3 { a: 0,-1,0 }"),
    ];
    let model = mesh(&[TWO_QUADS, "Edges: *2 { a: 0,1 }\n", &layers.concat()].concat());
    assert_eq!(model.draw_meshes()[0].triangles().len(), 2);
    assert_eq!(model.meshes[0].subdivision.creases, [Crease { vertices: [1, 4], sharpness: 2.5 }]);
    assert_eq!(model.meshes[0].tangents.as_ref().unwrap().at(0, 0), Vec4::new(1.0, 0.0, 0.0, -1.0));
}

#[test]
fn a_rational_nurbs_arc_lies_on_its_circle() {
    let mut file = File::new();
    let model = file.member(0, "Model", "arc", "NurbsCurve", "");
    let points = array("Points", [1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.5_f64.sqrt(), 0.0, 1.0, 0.0, 1.0]);
    file.member(
        model,
        "Geometry",
        "",
        "NurbsCurve",
        &format!("Order: 3\nForm: \"Open\"\n{points}KnotVector: *6 {{ a: 0,0,0,1,1,1 }}"),
    );
    let model = file.load();
    assert_eq!((model.nodes[0].role, model.nodes[0].visible), (Role::RigControl, false));
    assert!(model.draw_meshes()[0].line_segments().len() >= 4);
    assert!(model.meshes[0].positions.iter().all(|point| (point.length() - 1.0).abs() < 1e-6));
}

#[test]
fn arrays_longer_than_one_piece_arrive_whole() {
    let count = 60_000;
    let coordinates = array("Vertices", (0..count * 3).map(|index| f64::from(index) * 0.25));
    let model =
        mesh(&(coordinates + &array("PolygonVertexIndex", (0..count).map(|it| if it % 3 == 2 { !it } else { it }))));
    let numbers = model.meshes[0].positions.iter().flat_map(|position| position.to_array());
    assert!(numbers.eq((0..count * 3).map(|index| index as f32 * 0.25)));
    assert_eq!(model.meshes[0].face_ends.len(), 20_000);
}

#[test]
fn many_nodes_of_one_name_in_one_chain_all_load() {
    let mut file = File::new();
    (0..20_000).fold(0, |parent, _| file.node(parent, "part", ""));
    assert_eq!(read(file.text().as_bytes()).nodes.len(), 20_000);
}

#[test]
fn layers_on_a_mesh_without_polygons_are_harmless() {
    let uvs = layer("UV", "map", "ByPolygonVertex", "UV: *2 { a: 0,0 }\nUVIndex: *1 { a: 0 }");
    assert_eq!(mesh(&format!("Vertices: *3 {{ a: 1,2,3 }}\n{uvs}")).meshes[0].positions, [Vec3::new(1.0, 2.0, 3.0)]);
}

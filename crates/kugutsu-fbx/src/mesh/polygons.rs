//! A polygon mesh with its layers, still in the file's space.

use super::layer::{Domain, Stored, elements, group, is_large, per_face};
use super::{edges, texture_layers};
use crate::import::Import;
use crate::material::Slot;
use crate::record::{DECIMAL_COMMAS, Record};
use crate::settings::Exporter;
use glam::{Vec2, Vec3, Vec4};
use kugutsu_core::WarningKind;
use kugutsu_core::scene::{Attribute, ColorSet, Mapping, Mesh, UvSet, srgb_to_linear};

/// `slots` is filled if an old file lays textures on the polygons.
pub fn read(import: &Import<'_>, geometry: Record<'_>, name: String, slots: &mut Vec<Slot>) -> Option<Mesh> {
    let children: Vec<Record<'_>> = geometry.children().collect();
    let first = |name: &str| children.iter().find(|child| child.is(name)).copied();
    first("Vertices")?;
    let uv_elements = uv_elements(&children);
    let read_faces = || topology(import, geometry, name);
    let read_normals =
        || first("LayerElementNormal").map(|it| Stored::<Vec3>::read(import, it, "Normals", "NormalsIndex"));
    let read_uvs = || uv_elements.iter().map(|&element| uvs(import, element)).collect::<Vec<_>>();
    let (normals, (mut mesh, uvs)) = match is_large(geometry, "PolygonVertexIndex") {
        true => import.join(read_normals, || import.join(read_faces, read_uvs)),
        false => (read_normals(), (read_faces(), read_uvs())),
    };

    let normals = normals.or_else(|| old_normals(import, first("Normals")?, &mesh));
    mesh.normals = match normals.and_then(|normals| normals.fit(import, &mesh, "normals")) {
        Some(normals) => normals,
        None => edges::normals_from_smoothing(geometry, &mesh),
    };
    for (element, stored) in uv_elements.iter().zip(uvs) {
        let set = stored.fit(import, &mesh, "UVs").map(|uvs| UvSet { name: import.text(element.string("Name")), uvs });
        mesh.uv_sets.extend(set);
    }
    for element in elements(&children, "LayerElementColor") {
        let set =
            colors(import, element, &mesh).map(|colors| ColorSet { name: import.text(element.string("Name")), colors });
        mesh.color_sets.extend(set);
    }
    mesh.tangents = tangents(import, &children, &mesh);

    let (holder, domain) = match first("LayerElementMaterial") {
        Some(element) => (element, Domain::of(element)),
        None => (geometry, Domain::named(geometry.string("MaterialAssignation"))),
    };
    // Exporters write -1 for polygons that have no material of their own.
    let slots_of_faces =
        holder.array::<u32>("Materials").into_iter().map(|slot| slot.cast_signed().max(0).cast_unsigned());
    mesh.face_slots = per_face(slots_of_faces.collect(), domain, mesh.face_ends.len());
    if let Some(element) = first("LayerElementHole") {
        let flags = per_face(element.array("Hole"), Domain::of(element), mesh.face_ends.len());
        mesh.holes = (0..).zip(flags).filter(|&(_, is_hole)| is_hole != 0).map(|(face, _)| face).collect();
    }
    mesh.subdivision = edges::subdivision(geometry, &children, &mesh);
    if import.document.version < 7000 {
        *slots = texture_layers::split_slots(&children, &mut mesh);
    }
    Some(mesh)
}

/// A `Line` geometry: strips through `Points`, each ended as a polygon is.
pub fn lines(import: &Import<'_>, geometry: Record<'_>, name: String) -> Mesh {
    let strips = faces(import, name, geometry.array("Points"), geometry.array("PointsIndex"));
    let segments = strips.faces().flat_map(|strip| strips.corners[strip].array_windows::<2>()).copied().collect();
    line_mesh(strips.name, strips.positions, segments)
}

pub fn line_mesh(name: String, positions: Vec<Vec3>, segments: Vec<[u32; 2]>) -> Mesh {
    let face_ends = (1..=segments.len() as u32).map(|segment| segment * 2).collect();
    let normals = Attribute { values: vec![Vec3::ZERO; positions.len()], mapping: Mapping::PerVertex };
    Mesh { name, positions, corners: segments.into_flattened(), face_ends, normals, ..Mesh::default() }
}

fn topology(import: &Import<'_>, geometry: Record<'_>, name: String) -> Mesh {
    let coordinates: Vec<f32> = geometry.array("Vertices");
    if let Some(record) = geometry.child("Vertices").filter(|it| it.is_split_at_decimal_commas(coordinates.len())) {
        record.malformed(DECIMAL_COMMAS);
    }
    faces(import, name, coordinates, geometry.array("PolygonVertexIndex"))
}

/// In `corners`, the last of each face has its bits inverted.
fn faces(import: &Import<'_>, name: String, coordinates: Vec<f32>, mut corners: Vec<u32>) -> Mesh {
    let positions: Vec<Vec3> = group(coordinates);
    if let Some(last) = corners.last_mut().filter(|last| last.cast_signed() >= 0) {
        *last = !*last;
    }
    let mut face_ends = vec![0; corners.iter().map(|corner| corner >> 31).sum::<u32>() as usize];
    let (mut faces, mut highest) = (0, 0);
    for (corner, end) in corners.iter_mut().zip(1..) {
        // Written at every corner and kept at the last, which needs no branch.
        face_ends[faces] = end;
        faces += (*corner >> 31) as usize;
        *corner ^= (corner.cast_signed() >> 31).cast_unsigned();
        highest = highest.max(*corner);
    }
    if !corners.is_empty() && highest as usize >= positions.len() {
        import.warn(
            WarningKind::Repaired,
            &name,
            "some corners name vertices that do not exist, and take the last one",
        );
        match positions.len().checked_sub(1) {
            Some(last) => corners.iter_mut().for_each(|corner| *corner = (last as u32).min(*corner)),
            None => (corners, face_ends) = Default::default(),
        }
    }
    Mesh { name, positions, corners, face_ends, ..Mesh::default() }
}

/// Before version 6, only the number of normals tells what they belong to.
fn old_normals(import: &Import<'_>, record: Record<'_>, mesh: &Mesh) -> Option<Stored<Vec3>> {
    let values: Vec<Vec3> = group(record.numbers());
    let (per_corner, per_vertex) = (values.len() == mesh.corners.len(), values.len() == mesh.positions.len());
    let domain =
        if per_vertex && (!per_corner || import.document.version <= 5000) { Domain::Vertex } else { Domain::Corner };
    (per_corner || per_vertex).then_some(Stored { domain: Some(domain), values, indices: Vec::new(), is_finite: true })
}

/// Version 6 keeps a UV set that only, say, the bump map uses in an element of its own kind.
fn uv_elements<'a>(children: &[Record<'a>]) -> Vec<Record<'a>> {
    let mut found = elements(children, "LayerElementUV");
    for &child in children {
        let is_other_set = child.name.starts_with(b"LayerElement") && child.name.ends_with(b"UV");
        if child.is("GeometryUVInfo")
            || (is_other_set && found.iter().all(|it| it.string("Name") != child.string("Name")))
        {
            found.push(child);
        }
    }
    found
}

fn uvs(import: &Import<'_>, element: Record<'_>) -> Stored<Vec2> {
    let (values, indices) =
        if element.is("GeometryUVInfo") { ("TextureUV", "TextureUVVerticeIndex") } else { ("UV", "UVIndex") };
    let mut stored = Stored::<Vec2>::read(import, element, values, indices);
    stored.values.iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
    stored
}

fn colors(import: &Import<'_>, element: Record<'_>, mesh: &Mesh) -> Option<Attribute<Vec4>> {
    let mut stored = Stored::<Vec4>::read(import, element, "Colors", "ColorIndex");
    if matches!(import.settings.exporter, Exporter::Blender(_) | Exporter::ZBrush | Exporter::Max) {
        // These store what the screen shows. Neighbours are often equal, which saves the conversion.
        let mut last = (Vec4::ZERO, Vec4::ZERO);
        for color in &mut stored.values {
            if *color != last.0 {
                last = (*color, color.truncate().map(|it| srgb_to_linear(it.min(1e6))).extend(color.w));
            }
            *color = last.1;
        }
    }
    stored.fit(import, mesh, "colours")
}

/// The tangents of the first UV set. Their handedness is the side on which the stored binormal lies.
fn tangents(import: &Import<'_>, children: &[Record<'_>], mesh: &Mesh) -> Option<Attribute<Vec4>> {
    let (tangent, binormal) =
        (*elements(children, "LayerElementTangent").first()?, *elements(children, "LayerElementBinormal").first()?);
    let read =
        |element, values, indices| Stored::<Vec3>::read(import, element, values, indices).fit(import, mesh, "tangents");
    let (tangents, binormals) =
        import.join(|| read(tangent, "Tangents", "TangentsIndex"), || read(binormal, "Binormals", "BinormalsIndex"));
    let (tangents, binormals) = (tangents?, binormals?);
    let values = mesh.corners.iter().enumerate().map(|(corner, &vertex)| {
        let tangent = tangents.at(corner, vertex);
        let side = mesh.normals.at(corner, vertex).cross(tangent).dot(binormals.at(corner, vertex));
        tangent.extend(if side < 0.0 { -1.0 } else { 1.0 })
    });
    Some(Attribute::per_corner(values.collect()))
}

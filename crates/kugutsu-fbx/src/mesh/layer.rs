//! Layer elements: values per corner, vertex, polygon or mesh, stored directly or through indices.

use crate::import::Import;
use crate::record::Record;
use bytemuck::Pod;
use kugutsu_core::WarningKind;
use kugutsu_core::scene::{Attribute, Mapping, Mesh};

/// What a layer element has one entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Corner,
    Vertex,
    Polygon,
    Edge,
    Mesh,
}

impl Domain {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"ByPolygonVertex" => Self::Corner,
            b"ByVertice" | b"ByVertex" | b"ByControlPoint" => Self::Vertex,
            b"ByPolygon" => Self::Polygon,
            b"ByEdge" => Self::Edge,
            b"AllSame" => Self::Mesh,
            _ => return None,
        })
    }

    pub fn of(element: Record<'_>) -> Option<Self> {
        Self::named(element.string("MappingInformationType"))
    }
}

/// A layer element as it is stored, before it is fitted to the polygons.
pub struct Stored<T> {
    pub domain: Option<Domain>,
    pub values: Vec<T>,
    pub indices: Vec<u32>,
    /// No value had to be replaced by zero.
    pub is_finite: bool,
}

impl<T: Pod> Stored<T> {
    /// `T` is a group of `f32`s.
    pub fn read(import: &Import<'_>, element: Record<'_>, values: &str, indices: &str) -> Self {
        let (mut numbers, indices): (Vec<f32>, _) = match element.string("ReferenceInformationType") {
            b"Direct" => (element.array(values), Vec::new()),
            _ if is_large(element, indices) => import.join(|| element.array(values), || element.array(indices)),
            _ => (element.array(values), element.array(indices)),
        };
        let is_finite = zero_unless_finite(&mut numbers);
        Self { domain: Domain::of(element), values: group(numbers), indices, is_finite }
    }

    /// The attribute, or `None` if the element is empty or maps to nothing that corners have.
    pub fn fit(self, import: &Import<'_>, mesh: &Mesh, what: &str) -> Option<Attribute<T>> {
        let Self { domain, mut values, mut indices, is_finite } = self;
        if !is_finite {
            import.warn(
                WarningKind::Repaired,
                &mesh.name,
                format!("some of its {what} are not numbers, and were set to zero"),
            );
        }
        let last = values.len().checked_sub(1)? as u32;
        let entries = if indices.is_empty() { values.len() } else { indices.len() };
        let (corners, vertices, faces) = (mesh.corners.len(), mesh.positions.len(), mesh.face_ends.len());
        let (domain, needed) = match domain {
            // Old exporters say "by polygon" for a value at each of its corners.
            Some(Domain::Polygon) if entries == corners => (Domain::Corner, corners),
            Some(domain @ Domain::Corner) => (domain, corners),
            Some(domain @ Domain::Vertex) => (domain, vertices),
            Some(domain @ Domain::Polygon) => (domain, faces),
            Some(domain @ Domain::Mesh) => (domain, 1),
            _ => {
                import.warn(
                    WarningKind::Unsupported,
                    &mesh.name,
                    format!("its {what} have an unknown mapping, and are left out"),
                );
                return None;
            }
        };
        // Maya gives the index -1 to corners that have no value in a set.
        let highest = indices.iter().fold(0, |highest, index| index.wrapping_add(1).max(highest));
        if entries < needed || highest > last + 1 {
            import.warn(
                WarningKind::Repaired,
                &mesh.name,
                format!("some of its {what} are missing, and take the last one"),
            );
        }
        if indices.is_empty() {
            values.resize(needed, values[last as usize]);
        } else {
            indices.resize(needed, last);
            indices.iter_mut().for_each(|index| *index = last.min(*index));
        }

        let through = |entry: usize| indices.get(entry).copied().unwrap_or(entry as u32);
        let mapping = match domain {
            Domain::Corner if indices.is_empty() && corners > 0 => Mapping::PerCorner,
            Domain::Corner => Mapping::Indexed(indices),
            Domain::Vertex => {
                if !indices.is_empty() {
                    values = indices.iter().map(|&index| values[index as usize]).collect();
                }
                Mapping::PerVertex
            }
            Domain::Polygon => {
                let faces = mesh.faces().enumerate();
                Mapping::Indexed(
                    faces.flat_map(|(face, corners)| std::iter::repeat_n(through(face), corners.len())).collect(),
                )
            }
            Domain::Mesh | Domain::Edge => Mapping::Indexed(vec![through(0); corners]),
        };
        Some(Attribute { values, mapping })
    }
}

/// Whether the array called `name` takes long enough to read that another thread should help.
pub fn is_large(parent: Record<'_>, name: &str) -> bool {
    parent.child(name).is_some_and(|array| array.number_holder().stored_values().len() > 6_000)
}

/// Groups numbers into vectors, in place where their alignment allows.
pub fn group<T: Pod>(mut numbers: Vec<f32>) -> Vec<T> {
    numbers.truncate(numbers.len() - numbers.len() % (size_of::<T>() / 4));
    numbers.shrink_to_fit();
    bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| bytemuck::pod_collect_to_vec(&numbers))
}

/// Zeroes what is not a usable number, and tells whether all was.
pub fn zero_unless_finite(numbers: &mut [f32]) -> bool {
    let is_usable = |number: &f32| number.abs() < 1e30;
    let is_sound = numbers.iter().fold(true, |sound, number| sound & is_usable(number));
    if !is_sound {
        numbers.iter_mut().filter(|number| !is_usable(number)).for_each(|number| *number = 0.0);
    }
    is_sound
}

/// One number for each face, from an element that has one for each or one for all. Empty if all are 0.
pub fn per_face(mut numbers: Vec<u32>, domain: Option<Domain>, faces: usize) -> Vec<u32> {
    numbers.truncate(if domain == Some(Domain::Mesh) { 1 } else { faces });
    match numbers.last() {
        Some(&last) if numbers.iter().any(|&number| number != 0) => numbers.resize(faces, last),
        _ => numbers = Vec::new(),
    }
    numbers
}

/// The elements called `name`, in the order of their own numbers.
pub fn elements<'a>(geometry: &[Record<'a>], name: &str) -> Vec<Record<'a>> {
    let mut elements: Vec<Record<'a>> = geometry.iter().filter(|child| child.is(name)).copied().collect();
    elements.sort_by_key(|element| element.values().next().and_then(|number| number.integer()));
    elements
}

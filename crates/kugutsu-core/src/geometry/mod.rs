//! From the artist's polygons to what a renderer draws.

mod adjacency;
mod disjoint;
mod draw;
mod mixer;
mod normals;
pub mod pack;
mod shapes;
mod subdivide;
mod tangents;
mod transform;
mod triangulate;
mod weld;

pub use adjacency::Adjacency;
pub use disjoint::DisjointSets;
pub(crate) use draw::PARALLEL_CORNERS;
pub use draw::{DrawMesh, Part, Vertex};
pub use mixer::WeightMixer;
pub use normals::{polygon_area_vector, smooth_normals};
pub use shapes::DrawShape;
pub use subdivide::subdivide;
pub use tangents::generate_tangents;
pub use triangulate::Triangulator;

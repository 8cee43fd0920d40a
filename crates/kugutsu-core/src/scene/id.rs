//! Typed indices into a scene's arrays.

use super::{Camera, Image, Light, Material, Mesh, Morph, Node, Scene, Skin};
use crate::animation::Clip;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// The position of a `T` in its array of the [`Scene`]: `scene[id]` gives the item.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The id of the item at `index`.
    pub const fn new(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    /// The position in the array.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Appends `item` to `items`, and gives its id.
    pub fn push(items: &mut Vec<T>, item: T) -> Self {
        items.push(item);
        Self::new(items.len() - 1)
    }
}

// Deriving these would demand the same traits of `T`.
impl<T> Copy for Id<T> {}
impl<T> Eq for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

macro_rules! scene_arrays {
    ($($id:ident: $item:ident in $array:ident),* $(,)?) => {$(
        #[doc = concat!("An index into [`Scene::", stringify!($array), "`].")]
        pub type $id = Id<$item>;

        impl Index<$id> for Scene {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$array[id.index()]
            }
        }

        impl IndexMut<$id> for Scene {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$array[id.index()]
            }
        }
    )*};
}

scene_arrays! {
    NodeId: Node in nodes,
    MeshId: Mesh in meshes,
    SkinId: Skin in skins,
    MorphId: Morph in morphs,
    MaterialId: Material in materials,
    ImageId: Image in images,
    CameraId: Camera in cameras,
    LightId: Light in lights,
    ClipId: Clip in clips,
}

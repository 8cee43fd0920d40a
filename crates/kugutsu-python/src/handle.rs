//! What every Python object for a part of a scene holds.

use kugutsu::scene::Id;
use kugutsu::texture::Surfaces;
use kugutsu::{Limits, Model, Scene};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Index};
use std::sync::Arc;

/// What a scene and its parts share.
pub struct Loaded {
    pub model: Model,
    pub surfaces: Surfaces,
    pub limits: Limits,
}

impl Loaded {
    pub fn new(model: Model, limits: Limits) -> Arc<Self> {
        Arc::new(Self { surfaces: Surfaces::new(&model, &limits), model, limits })
    }

    pub fn handle<T>(self: &Arc<Self>, id: Id<T>) -> Handle<T> {
        Handle { loaded: Arc::clone(self), id }
    }
}

/// One item of one scene. It dereferences to the item.
pub struct Handle<T> {
    pub loaded: Arc<Loaded>,
    pub id: Id<T>,
}

impl<T> Deref for Handle<T>
where
    Scene: Index<Id<T>, Output = T>,
{
    type Target = T;

    fn deref(&self) -> &T {
        &self.loaded.model[self.id]
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.loaded, &other.loaded) && self.id == other.id
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

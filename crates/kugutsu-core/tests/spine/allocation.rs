#![expect(unsafe_code, reason = "counting allocations takes an allocator")]

use kugutsu_core::Model;
use kugutsu_core::animation::{Player, Repeat};
use kugutsu_core::geometry::pack::{self, PackedMesh, VertexWriter};
use kugutsu_core::scene::Id;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn frames_after_the_first_allocate_nothing() {
    let mut player = Player::new(Model::new(crate::rig::rig(3, true).0));
    player.vertices(Id::new(0));
    let before = ALLOCATIONS.get();
    player.cross_fade(Id::new(0), Repeat::Loop, 0.5);
    for _ in 0..100 {
        player.advance(0.03);
        assert_eq!(player.vertices(Id::new(0)).len(), 99);
    }
    assert!(before > 0 && ALLOCATIONS.get() == before);
}

#[test]
fn writing_packed_vertices_allocates_only_once() {
    let mut player = Player::new(Model::new(crate::rig::rig(3, true).0));
    let packed = PackedMesh::new(&player.model().draw_meshes()[0], &pack::Layout::direct3d9()).unwrap();
    let (mut writer, mut locked) = (VertexWriter::default(), vec![0; packed.vertices().len()]);
    let mut frame = || {
        player.advance(0.03);
        writer.write(player.model(), player.pose(), Id::new(0), &packed, &mut locked).unwrap();
    };
    frame();
    let before = ALLOCATIONS.get();
    (0..100).for_each(|_| frame());
    assert_eq!(ALLOCATIONS.get(), before);
}

//! Takes become clips.

mod channel;
mod cubic;
mod curve;
mod keys;
mod node;
mod take;
mod track;

use crate::import::Import;
use crate::mesh::Morphs;
use crate::node::{Hierarchy, finite};
use channel::{Channel, Quantity};
use glam::DVec3;
use keys::{Decoded, Decoder};
use kugutsu_core::animation::{NodeTracks, Tolerances, Track, Tracks};
use kugutsu_core::scene::MorphId;
use kugutsu_core::{Limit, Scene, WarningKind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use take::{Driver, Finder, Take, Target};

/// Once a file has asked for this many keys, all its takes are counted before any more are baked.
const MANY_KEYS: u64 = 1 << 22;

/// What baking one take needs.
#[derive(Clone, Copy)]
struct Baker<'a> {
    import: &'a Import<'a>,
    hierarchy: &'a Hierarchy<'a>,
    scene: &'a Scene,
    decoder: &'a Decoder,
    tolerances: &'a OnceLock<Tolerances>,
    takes: &'a [Take<'a>],
    are_takes_counted: &'a AtomicBool,
    take: &'a Take<'a>,
    /// The first and last tick.
    range: (f64, f64),
    seconds_per_tick: f64,
}

enum Baked {
    Node(NodeTracks),
    Morph(MorphId, Track<f32>),
}

/// The tracks of every take. Nodes are numbered as in `scene`, which has its nodes and meshes.
pub fn bake(import: &Import<'_>, hierarchy: &Hierarchy<'_>, morphs: &Morphs, scene: &Scene) -> Vec<Tracks> {
    let (takes, are_takes_counted) = (&Finder { import, hierarchy, morphs }.takes(), &AtomicBool::new(false));
    let (decoder, tolerances, finished) = (&Decoder::default(), &OnceLock::new(), AtomicUsize::new(0));
    let drivers: usize = takes.iter().map(|take| take.drivers.len()).sum();
    let clips = import.map(takes, |take| {
        let (range, seconds_per_tick) = (range(import, decoder, take), import.settings.ticks_per_second.recip());
        let baker = Baker {
            import,
            hierarchy,
            scene,
            decoder,
            tolerances,
            takes,
            are_takes_counted,
            take,
            range,
            seconds_per_tick,
        };
        let same_owner = |a: &Driver<'_>, b: &Driver<'_>| match (a.target, b.target) {
            (Target::Node(a, _), Target::Node(b, _)) => a == b,
            (a, b) => a == b,
        };
        let baked = import.map(&take.drivers.chunk_by(same_owner).collect::<Vec<_>>(), |own| {
            let share = finished.fetch_add(own.len(), Relaxed) as f32 / drivers as f32;
            import.report(0.6 + 0.35 * share).then(|| match own[0].target {
                Target::Node(member, _) => Baked::Node(baker.node(member, own)),
                Target::Morph(morph) => Baked::Morph(morph, baker.morph(morph, own)),
            })
        });

        let duration = ((range.1 - range.0) * seconds_per_tick) as f32;
        let (frame_rate, start) = (import.settings.frame_rate as f32, range.0 * seconds_per_tick);
        let mut tracks = Tracks { frame_rate, start, ..Tracks::new(&take.name, duration) };
        for baked in baked.into_iter().flatten() {
            match baked {
                Baked::Node(own) => tracks.nodes.push(own),
                Baked::Morph(morph, track) => tracks.morphs.push((morph, track)),
            }
        }
        drop_defaults(&mut tracks, scene);
        tracks
    });
    if decoder.has_repaired.load(Relaxed) {
        import.warn(
            WarningKind::Repaired,
            "",
            "some animation keys lack a time or a number, and their neighbours hold instead",
        );
    }
    clips
}

/// The range that the take declares, or failing that the one that its keys span.
fn range<'a>(import: &Import<'a>, decoder: &Decoder, take: &Take<'a>) -> (f64, f64) {
    take.range.filter(|&(start, stop)| start <= stop && (start, stop) != (0.0, 0.0)).unwrap_or_else(|| {
        let records = take.drivers.iter().flat_map(|driver| driver.curves.records(import)).flatten();
        let extents = records.filter_map(|record| match decoder.decode(record, &import.document, true)? {
            Decoded::Keys(keys) => Some((keys.times[0], keys.times[keys.times.len() - 1])),
            Decoded::Still(_) => None,
        });
        extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    })
}

/// Drops the tracks that only repeat the default pose. One stays if all do, so that the clip is not taken for empty.
fn drop_defaults(tracks: &mut Tracks, scene: &Scene) {
    fn drop_if<T: kugutsu_core::animation::Key>(track: &mut Track<T>, default: T, size: f32) {
        if matches!(track.values[..], [only] if only.distance(default) <= 2.0 * f32::EPSILON * size) {
            *track = Track::EMPTY;
        }
    }
    let witness = tracks.nodes.first().map(|own| own.node);
    for own in &mut tracks.nodes {
        let rest = scene[own.node].transform;
        drop_if(&mut own.translation, rest.translation, rest.translation.length());
        drop_if(&mut own.rotation, rest.rotation, 2.0);
        drop_if(&mut own.scale, rest.scale, rest.scale.abs().min_element());
    }
    tracks.nodes.retain(|own| !own.is_empty());
    if let Some(node) = witness.filter(|_| tracks.nodes.is_empty() && tracks.morphs.is_empty()) {
        tracks
            .nodes
            .push(NodeTracks { rotation: Track::constant(scene[node].transform.rotation), ..NodeTracks::new(node) });
    }
}

impl<'a> Baker<'a> {
    /// Counts the keys that `channel` stores or repeats. Past the limit, the import fails and this gives `false`.
    fn spend_knots(&self, channel: &Channel<'_>) -> bool {
        let import = self.import;
        import.spend(Limit::Keys, channel.knot_count(self.range))
            && (import.spent(Limit::Keys) < MANY_KEYS
                || self.are_takes_counted.swap(true, Relaxed)
                || self.all_takes_fit())
    }

    /// Spares a file that is past the limit only in sum the time and memory of all that comes before the limit.
    fn all_takes_fit(&self) -> bool {
        let mut total = 0.0;
        self.takes.iter().all(|take| {
            let baker = Self { take, range: range(self.import, self.decoder, take), ..*self };
            take.drivers.chunk_by(|a, b| a.target == b.target).all(|drivers| {
                total += Channel::read(&baker, drivers, Quantity::Plain, 3, DVec3::ZERO).knot_count(baker.range);
                self.import.foresee(Limit::Keys, total)
            })
        })
    }

    fn morph(&self, morph: MorphId, drivers: &[Driver<'a>]) -> Track<f32> {
        let channel =
            Channel::read(self, drivers, Quantity::Plain, 1, DVec3::splat(f64::from(self.scene[morph].weight) * 100.0));
        self.track(&channel, |percent| finite(percent / 100.0).x, || Tolerances::MORPH)
    }
}

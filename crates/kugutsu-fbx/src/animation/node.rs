//! Folds the animated terms of a model's placement into a translation, a rotation and a scale.

use super::Baker;
use super::channel::{Channel, Quantity};
use super::take::{Driver, Target};
use super::track::as_switch;
use crate::node::{Member, Order, Term, finite};
use glam::{DQuat, DVec3, Quat, Vec3};
use kugutsu_core::animation::{Key, NodeTracks, Tolerance, Tolerances, Track};
use kugutsu_core::scene::{Id, NodeId};
use kugutsu_core::{Limit, WarningKind};
use std::cell::RefCell;

/// One model in one take.
struct Animated<'a, 'b> {
    baker: &'b Baker<'a>,
    node: NodeId,
    member: &'b Member<'a>,
    drivers: &'b [Driver<'a>],
}

impl<'a> Baker<'a> {
    pub fn node(&self, index: usize, drivers: &[Driver<'a>]) -> NodeTracks {
        let animated = Animated { baker: self, node: Id::new(index), member: &self.hierarchy.members[index], drivers };
        let (rotation, scale) = (animated.rotation(), animated.scale());
        if drivers
            .iter()
            .any(|it| matches!(it.target, Target::Node(_, Some(term)) if term >= Term::GeometricTranslation))
        {
            self.import.warn(
                WarningKind::Unsupported,
                &self.scene[animated.node].name,
                "its geometric transform does not animate",
            );
        }
        let translation = animated.translation(&rotation, &scale);
        NodeTracks { node: animated.node, translation, rotation, scale, visibility: animated.visibility() }
    }
}

impl<'a> Animated<'a, '_> {
    fn tolerance(&self) -> Tolerance {
        self.baker.tolerances.get_or_init(|| Tolerances::new(self.baker.scene)).of(self.node)
    }

    /// [`Track::derived`], counted against the limit.
    fn derived<T: Key>(&self, sources: &[&[f32]], tolerance: f32, curve: impl Fn(f32) -> T) -> Track<T> {
        let track = Track::derived(sources, tolerance, curve);
        let longest = sources.iter().map(|times| times.len()).max().unwrap_or(0);
        self.baker.import.spend(Limit::Keys, track.times.len().saturating_sub(longest) as f64);
        track
    }

    fn drivers_of(&self, term: Option<Term>) -> Option<&[Driver<'a>]> {
        self.drivers
            .chunk_by(|a, b| a.target == b.target)
            .find(|same| same[0].target == Target::Node(self.node.index(), term))
    }

    /// `None` if the term keeps its default throughout, as most do in baked animation.
    fn channel(&self, term: Term, quantity: Quantity) -> Option<Channel<'a>> {
        let rest = self.member.placement[term];
        let channel = Channel::read(self.baker, self.drivers_of(Some(term))?, quantity, 3, rest);
        Some(channel).filter(|it| !it.is_constant() || it.at(0.0).as_vec3() != rest.as_vec3())
    }

    fn visibility(&self) -> Track<f32> {
        let Some(drivers) = self.drivers_of(None) else { return Track::EMPTY };
        let channel = Channel::read(self.baker, drivers, Quantity::Plain, 1, DVec3::splat(self.member.visible.into()));
        as_switch(&self.baker.track(&channel, |value| finite(value).x, || 0.1))
    }

    fn scale(&self) -> Track<Vec3> {
        let Member { outer, inner, .. } = self.member;
        let Some(channel) = self.channel(Term::Scaling, Quantity::Scale) else { return Track::EMPTY };
        self.baker.track(&channel, |scale| finite(outer.node_scale(scale, inner)), || self.tolerance().scale)
    }

    /// The track of `left * term * right`, if `term` is animated.
    fn turn(&self, term: Term, order: Order, left: DQuat, right: DQuat) -> Option<Track<Quat>> {
        let (channel, left, right) = (self.channel(term, Quantity::Rotation(order))?, left.as_quat(), right.as_quat());
        let convert = |degrees: DVec3| left * order.rotation(degrees).as_quat() * right;
        Some(self.baker.track(&channel, convert, || self.tolerance().rotation))
    }

    fn rotation(&self) -> Track<Quat> {
        let Member { outer, inner, placement, .. } = self.member;
        let (order, (pre, post)) = (placement.effective_order(), placement.around_rotation());
        let (left, right) = (outer.turn(), inner.turn().conjugate());
        let is_animated = |term| placement.has_rotation_space && self.drivers_of(Some(term)).is_some();
        if !is_animated(Term::Pre) && !is_animated(Term::Post) {
            return self.turn(Term::Rotation, order, left * pre, post * right).unwrap_or(Track::EMPTY);
        }
        let [pre, own, post] =
            [(Term::Pre, Order::XYZ), (Term::Rotation, order), (Term::Post, Order::XYZ)].map(|(term, order)| {
                let at_rest = || Track::constant(order.rotation(placement[term]).as_quat());
                self.turn(term, order, DQuat::IDENTITY, DQuat::IDENTITY).unwrap_or_else(at_rest)
            });
        self.derived(&[&pre.times, &own.times, &post.times], self.tolerance().rotation, |time| {
            let [pre, own, post] = [&pre, &own, &post].map(|track| track.sample(time).unwrap_or_default());
            (left.as_quat() * pre * own * post.conjugate() * right.as_quat()).normalize()
        })
    }

    fn translation(&self, rotation: &Track<Quat>, scale: &Track<Vec3>) -> Track<Vec3> {
        let Member { outer, inner, placement, .. } = self.member;
        let offset = |term: Term, convert: &dyn Fn(DVec3) -> Vec3| match self.channel(term, Quantity::Plain) {
            Some(channel) => self.baker.track(&channel, convert, || self.tolerance().translation),
            None => Track::EMPTY,
        };
        let own = offset(Term::Translation, &|translation| finite(outer.point(translation)));
        if Term::PIVOTS.iter().all(|&term| placement[term] == DVec3::ZERO && self.drivers_of(Some(term)).is_none()) {
            return own;
        }

        // With pivots, turning or scaling moves the origin too. The baked tracks are used, so that the pivot stays put.
        let pivots = Term::PIVOTS.map(|term| offset(term, &finite));
        if rotation.is_empty() && [&own, scale].into_iter().chain(&pivots).all(Track::is_empty) {
            return own;
        }
        let sources: Vec<&[f32]> =
            [&own, scale].into_iter().chain(&pivots).map(|it| &it.times[..]).chain([&rotation.times[..]]).collect();
        let (rest, (outer_turn, inner_turn)) = (placement.transform(outer, inner), (outer.turn(), inner.turn()));
        let tolerance = if sources.iter().all(|times| times.len() <= 1) { 0.0 } else { self.tolerance().translation };
        let moving: Vec<_> = Term::PIVOTS.into_iter().zip(&pivots).filter(|(_, track)| !track.is_empty()).collect();
        let (own, rotation, scale) = (own.sampler(), rotation.sampler(), scale.sampler());
        let (to_file_scale, rest_own) =
            (inner.axes.abs().transpose() * (inner.scale / outer.scale), outer.point(placement[Term::Translation]));
        let posed = RefCell::new(*placement);
        self.derived(&sources, tolerance, |time| {
            let mut posed = posed.borrow_mut();
            moving.iter().for_each(|(term, track)| posed[*term] = track.sample(time).unwrap_or_default().as_dvec3());
            posed[Term::Scaling] = to_file_scale * scale(time).unwrap_or(rest.scale).as_dvec3();
            posed[Term::Translation] = DVec3::ZERO;
            let rotation = outer_turn.conjugate() * rotation(time).unwrap_or(rest.rotation).as_dquat() * inner_turn;
            finite(
                own(time).map_or(rest_own, |own| own.as_dvec3()) + outer.point(posed.translation(rotation.normalize())),
            )
        })
    }
}

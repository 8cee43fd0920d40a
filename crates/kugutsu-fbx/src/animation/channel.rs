//! One property as a function of time: up to three curves in each layer, mixed.

use super::Baker;
use super::curve::Curve;
use super::keys::Decoded;
use super::take::{Curves, Driver, Layer, Mixing};
use crate::node::Order;
use glam::{DQuat, DVec3};

/// How a property's values combine between layers.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Plain,
    Rotation(Order),
    Scale,
}

/// Three components, each a curve or a constant.
struct Components<'a> {
    constants: DVec3,
    curves: [Option<Box<Curve<'a>>>; 3],
}

impl<'a> Components<'a> {
    fn read(baker: &Baker<'a>, source: Curves<'a>, width: usize, rest: DVec3) -> Self {
        let (import, mut constants) = (baker.import, rest);
        let (records, mut curves) = (source.records(import), [None, None, None]);
        for axis in 0..width {
            match records[axis].and_then(|it| Some((baker.decoder.decode(it, &import.document, false)?, it))) {
                None => constants[axis] = source.default(import, axis).unwrap_or(rest[axis]),
                Some((Decoded::Still(value), _)) => constants[axis] = value.into(),
                Some((Decoded::Keys(keys), record)) => {
                    constants[axis] = keys.values[0].into();
                    let curve = Curve::new(keys, record, baker.range, import.settings.ticks_per_second);
                    curves[axis] = (curve.keys.times.len() > 1 && curve.wander(0.0) > 0.0).then(|| Box::new(curve));
                }
            }
        }
        Self { constants, curves }
    }

    #[inline(always)]
    fn at(&self, time: f64) -> DVec3 {
        let mut values = self.constants.to_array();
        for (value, curve) in values.iter_mut().zip(&self.curves) {
            if let Some(curve) = curve {
                *value = curve.at(time);
            }
        }
        values.into()
    }
}

struct Overlay<'a> {
    layer: &'a Layer<'a>,
    values: Components<'a>,
    weight: Components<'a>,
}

pub struct Channel<'a> {
    pub quantity: Quantity,
    base: Components<'a>,
    overlays: Vec<Overlay<'a>>,
}

impl<'a> Channel<'a> {
    /// `drivers` all have one target, which has `width` components, and the value `rest` where nothing drives it.
    pub fn read(baker: &Baker<'a>, drivers: &[Driver<'a>], quantity: Quantity, width: usize, rest: DVec3) -> Self {
        let constant = |constants| Components { constants, curves: [None, None, None] };
        let mut channel = Self { quantity, base: constant(rest), overlays: Vec::new() };
        // One layer can name a target twice: through its channel, and through the old property of the mesh.
        for driver in drivers.chunk_by(|a, b| a.layer == b.layer).map(|same| &same[0]) {
            let layer = &baker.take.layers[driver.layer];
            let neutral = DVec3::splat(f64::from(quantity == Quantity::Scale && layer.composes_scale));
            let values =
                Components::read(baker, driver.curves, width, if layer.mixing == Mixing::Add { neutral } else { rest });
            if layer.mixing == Mixing::Replace {
                (channel.base, channel.overlays) = (values, Vec::new());
            } else {
                let weight = DVec3::splat(layer.weight);
                let weight =
                    layer.weight_curves.map_or(constant(weight), |curves| Components::read(baker, curves, 1, weight));
                channel.overlays.push(Overlay { layer, values, weight });
            }
        }
        channel
    }

    pub fn is_constant(&self) -> bool {
        !self.is_layered() && self.base.curves.iter().all(Option::is_none)
    }

    pub fn is_layered(&self) -> bool {
        !self.overlays.is_empty()
    }

    /// The curves that change.
    pub fn curves(&self) -> impl Iterator<Item = &Curve<'a>> {
        let overlaid = self.overlays.iter().flat_map(|overlay| [&overlay.values, &overlay.weight]);
        [&self.base].into_iter().chain(overlaid).flat_map(|components| &components.curves).flatten().map(|it| &**it)
    }

    /// How many keys the curve that has the most stores or repeats in `range`.
    pub fn knot_count(&self, range: (f64, f64)) -> f64 {
        self.curves().map(|curve| curve.knot_count(range)).fold(0.0, f64::max)
    }

    #[inline(always)]
    pub fn at(&self, time: f64) -> DVec3 {
        self.overlays.iter().fold(self.base.at(time), |below, overlay| self.mix(below, overlay, time))
    }

    fn mix(&self, below: DVec3, overlay: &Overlay<'_>, time: f64) -> DVec3 {
        let (layer, value) = (overlay.layer, overlay.values.at(time));
        let (weight, adds) = ((overlay.weight.at(time).x / 100.0).clamp(0.0, 1.0), layer.mixing == Mixing::Add);
        let power = |scale: DVec3, exponent: f64| {
            if exponent == 0.0 { DVec3::ONE } else { scale.abs().powf(exponent).copysign(scale) }
        };
        match self.quantity {
            Quantity::Rotation(order) if layer.composes_rotation => {
                let (below, value) = (order.rotation(below), order.rotation(value));
                order.degrees(if adds {
                    below * DQuat::IDENTITY.slerp(value, weight)
                } else {
                    below.slerp(value, weight)
                })
            }
            Quantity::Scale if layer.composes_scale => {
                power(below, if adds { 1.0 } else { 1.0 - weight }) * power(value, weight)
            }
            _ if adds => below + value * weight,
            _ => below.lerp(value, weight),
        }
    }
}

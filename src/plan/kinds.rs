//! Kinds and their spawns as rows of the tables.
//!
//! One kind in a file can become several rows, since a row also carries what its particles
//! inherit: a palette, the brightness that makes up for thinning, and the emitter that recycles it.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::Tables;
use super::aiming::Flight;
use super::colors::{self, Runs};
use super::facets::Surface;
use super::lineage::{Duplicates, Lineage};
use super::looks::{LookBuilder, Looks};
use super::spawner::{self, Aim, in_steps, span};
use crate::Result;
use crate::exact::damping;
use crate::layout::sim::*;
use crate::scene::{
    self, Action, Contact, EARTH, Frame, Paint, Pattern, Report, Scene, SceneError, Shape, Spawn,
    SpawnSettings, Trigger, limits, unknown,
};

/// A burst of this many or fewer is a shape, such as a cross, and density leaves it alone.
const SMALL_BURST: u64 = 8;
const DEFAULT_SEGMENTS: u32 = 32;

/// What a row is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KindKey<'a> {
    /// The effect that the kind belongs to, or `None` for the scene's own.
    pub effect: Option<usize>,
    pub name: &'a str,
    /// The kind whose palette it has.
    palette_kind: &'a str,
    /// Whether it inherits from a gradient, and so holds its colour in place of a tint.
    holds_color: bool,
    /// The bits of how many particles each one stands for, once it or an ancestor is thinned.
    gain: Option<u64>,
    respawner: u32,
    /// Whether it belongs to a firing that has a handle.
    pub handled: bool,
}

impl<'a> KindKey<'a> {
    /// The stand-in parent of an emitter's particles.
    pub fn root(effect: Option<usize>, name: &'a str) -> Self {
        Self {
            effect,
            name,
            palette_kind: name,
            holds_color: false,
            gain: None,
            respawner: NONE,
            handled: false,
        }
    }

    /// Whether a list of `particles` that was written in `effect` takes in this kind.
    pub fn is_among(&self, particles: Option<&[String]>, effect: Option<usize>) -> bool {
        match particles {
            Some(names) => self.effect == effect && names.iter().any(|name| name == self.name),
            None => effect.is_none() || self.effect == effect,
        }
    }
}

/// A spawn that is on only under thrust, and turns with its parent.
#[derive(Debug)]
pub(crate) struct Exhaust {
    pub spawner: usize,
    /// Degrees a second of steering.
    pub turn: f32,
}

/// A spawner's row, and its numbers after thinning.
pub(crate) struct ThinnedSpawner {
    pub spawner: Spawner,
    pub count: u64,
    pub rate: f64,
    /// What thinning multiplies them by.
    pub share: f64,
}

pub(crate) struct Finished {
    pub tables: Tables,
    pub looks: Looks,
    pub names: Vec<String>,
    pub kind_keys: Vec<(Option<usize>, String)>,
    pub exhausts: Vec<Exhaust>,
}

/// A pattern, its points and its spread; and the kind and the `reach` that it is corrected for.
type PatternKey<'a> = (&'a Pattern, u32, f32, Option<(u32, f64)>);

pub(crate) struct TableBuilder<'a> {
    scene: &'a Scene,
    pub tables: Tables,
    /// One for each row of the kinds.
    pub kind_keys: Vec<KindKey<'a>>,
    rows: HashMap<KindKey<'a>, u32>,
    /// One for each row of the kinds.
    flights: Vec<Flight>,
    patterns: Vec<(PatternKey<'a>, u32)>,
    /// Each shape that has been seen, with whether its colours were wanted.
    surfaces: Vec<((&'a Shape, bool), Surface)>,
    looks: LookBuilder<'a>,
    color_runs: Runs,
    exhausts: Vec<Exhaust>,
}

impl<'a> TableBuilder<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            tables: Tables::default(),
            kind_keys: Vec::new(),
            rows: HashMap::new(),
            flights: Vec::new(),
            patterns: Vec::new(),
            surfaces: Vec::new(),
            looks: LookBuilder::default(),
            color_runs: Runs::default(),
            exhausts: Vec::new(),
        }
    }

    pub fn finish(self) -> Result<Finished> {
        let names = self.kind_keys.iter().map(|key| self.name_of(key)).collect();
        let kind_keys = self.kind_keys.iter().map(|key| (key.effect, key.name.into())).collect();
        Ok(Finished {
            tables: self.tables,
            looks: self.looks.finish(self.scene)?,
            names,
            kind_keys,
            exhausts: self.exhausts,
        })
    }

    fn name_of(&self, key: &KindKey) -> String {
        match key.effect {
            Some(effect) => format!("{}.{}", self.scene.effects[effect].name, key.name),
            None => key.name.to_owned(),
        }
    }

    /// The row of the kind called `name`. Of several, it is the one that `hint` gives.
    pub fn named(&mut self, name: &str, hint: Option<u32>) -> Result<u32, String> {
        let names: Vec<String> = self.kind_keys.iter().map(|key| self.name_of(key)).collect();
        // A CSV puts an apostrophe before a name that a spreadsheet would run.
        let is_it = |other: &str| other == name || name.strip_prefix('\'') == Some(other);
        let rows: Vec<u32> =
            (0..).zip(&names).filter(|(_, other)| is_it(other)).map(|(row, _)| row).collect();
        let own = self.scene.particle.keys().find(|other| is_it(other));
        match (hint.filter(|hint| rows.contains(hint)), &rows[..], own) {
            (Some(row), ..) | (None, &[row], _) | (None, &[row, ..], Some(_)) => Ok(row),
            (None, [], Some(own)) => {
                self.kind(KindKey::root(None, own)).map_err(|error| error.to_string())
            }
            (None, [], None) => {
                let known: BTreeSet<&str> =
                    names.iter().chain(self.scene.particle.keys()).map(String::as_str).collect();
                Err(unknown("particle", name, known.into_iter()))
            }
            _ => Err(format!("several shells have a `{name}`, and no `kind` says which this is")),
        }
    }

    fn described(&self, effect: Option<usize>, name: &str) -> &'a scene::Kind {
        &effect.map_or(&self.scene.particle, |effect| &self.scene.effects[effect].particle)[name]
    }

    /// The spawner for `settings` from a particle of `parent`. `crowd` thins it even if it has children.
    pub fn spawner(
        &mut self,
        settings: &SpawnSettings<'a>,
        parent: KindKey<'a>,
        aim: Aim,
        crowd: bool,
        respawner: u32,
    ) -> Result<ThinnedSpawner> {
        let kind = self.described(parent.effect, settings.particle);
        let small = settings.rate == 0.0 && (1..=SMALL_BURST).contains(&settings.count);
        let shaped = settings.pattern.is_some() || small;
        let thin = kind.thin.unwrap_or((kind.spawn.is_empty() || crowd) && !shaped);
        let (mut count, mut rate, mut gain) = (settings.count, settings.rate, parent.gain);
        let mut share = 1.0;
        if thin && gain.is_none() {
            count = ((count as f64 * self.scene.density).round() as u64).max(count.min(1));
            rate *= self.scene.density;
            share = if rate == 0.0 && count > 0 {
                count as f64 / settings.count as f64
            } else {
                self.scene.density
            };
            gain = Some(share.recip().to_bits());
        }
        let palette_kind =
            if kind.color == Paint::Inherit { parent.palette_kind } else { settings.particle };
        let inherits = kind.color == Paint::Inherit;
        let surface = self.surface(settings.shape, inherits).map_err(|error| {
            SceneError::new(format!("the emitter of `{}`: {error}", settings.particle))
        })?;
        let row = self.kind(KindKey {
            effect: parent.effect,
            name: settings.particle,
            palette_kind,
            holds_color: inherits
                && (parent.holds_color || surface.is_some_and(Surface::has_colors)),
            gain,
            respawner,
            handled: parent.handled,
        })?;
        self.tables.kinds[row as usize].flags |= if settings.vary > 0.0 { VARIED } else { 0 };
        let name = self.name_of(&self.kind_keys[row as usize]);
        let refusal = |cause: String| SceneError::new(format!("particle `{name}`: {cause}"));
        let aimed = spawner::row(settings, aim, &self.flights[row as usize]).map_err(refusal)?;
        let mut spawner = Spawner { kind: row, ..surface.map_or(aimed, |it| it.shaping(aimed)) };
        if let Some(pattern) = settings.pattern {
            spawner.points = if settings.points == settings.count {
                count.min(1 << 20)
            } else {
                settings.points
            } as u32;
            let bends = matches!(pattern, Pattern::Heart | Pattern::Outline(_))
                && settings.reach.max > 0.0
                && !self.flights[row as usize].is_linear(spawner.speed.element_sum());
            let reach = bends.then_some((row, settings.reach.min.midpoint(settings.reach.max)));
            let key = (pattern, spawner.points, settings.spread, reach);
            spawner.first_point = self.pattern(key).map_err(refusal)?;
        }
        Ok(ThinnedSpawner { spawner, count, rate, share })
    }

    fn surface(&mut self, shape: &'a Shape, colored: bool) -> Result<Option<Surface>, SceneError> {
        if let Some(&(_, known)) = self.surfaces.iter().find(|(key, _)| *key == (shape, colored)) {
            return Ok(Some(known));
        }
        let surface = Surface::new(shape, colored, self.scene, &mut self.tables)?;
        self.surfaces.extend(surface.map(|surface| ((shape, colored), surface)));
        Ok(surface)
    }

    /// The first of the points for `key`.
    fn pattern(&mut self, key: PatternKey<'a>) -> Result<u32, String> {
        if let Some(&(_, first)) = self.patterns.iter().find(|(other, _)| *other == key) {
            return Ok(first);
        }
        let (first, (pattern, points, spread, reach)) = (self.tables.points.len() as u32, key);
        let mut directions = spawner::directions(pattern, points, spread);
        if let Some((kind, reach)) = reach {
            spawner::keep_outline(&mut directions, reach, &self.flights[kind as usize])?;
        }
        self.tables.points.extend(directions.iter().map(|direction| direction.extend(0.0)));
        self.patterns.push((key, first));
        Ok(first)
    }

    fn kind(&mut self, key: KindKey<'a>) -> Result<u32> {
        if let Some(&row) = self.rows.get(&key) {
            return Ok(row);
        }
        let row = self.kind_keys.len();
        if row >= limits::KINDS {
            let cause = format!(
                "the limit is {} kinds, counting those of each different shell",
                limits::KINDS
            );
            return Err(SceneError::new(cause).into());
        }
        self.rows.insert(key, row as u32);
        self.kind_keys.push(key);

        let kind = self.described(key.effect, key.name);
        let spawns: Vec<&Spawn> =
            kind.spawn.iter().filter(|spawn| spawn.count.0 > 0 || spawn.rate > 0.0).collect();
        let first_spawner = self.tables.spawners.len();
        self.tables.spawners.resize(first_spawner + spawns.len(), Spawner::default());
        let paint = &self.described(key.effect, key.palette_kind).color;
        let color_bits =
            if key.holds_color { colors::color_bits(self.longest_pause(key)) } else { 0 };
        let motion = Kind {
            tint: colors::tint(
                &mut self.tables.colors,
                &mut self.color_runs,
                kind,
                paint,
                color_bits,
            ),
            first_spawner: first_spawner as u32,
            end_spawner: self.tables.spawners.len() as u32,
            ..self.motion(kind, &spawns, key)
        };
        self.tables.kinds.push(motion);
        self.tables.has_ribbons |= motion.knots > 0;
        let seconds = kind.lifetime.unwrap_or_default().mean() + kind.delay.mean();
        self.flights.push(Flight::new(
            motion,
            kind.flight_time.unwrap_or(seconds),
            self.scene.step_rate,
        ));
        let steering = self.scene.control.iter().find(|control| {
            control.action == Action::Steer && key.is_among(control.particles.as_deref(), None)
        });
        let turn = steering.map_or(0.0, |control| control.turn.unwrap_or(180.0));
        self.looks.add(
            self.scene,
            kind,
            &motion,
            paint,
            key.gain.map_or(1.0, f64::from_bits),
            turn,
        )?;

        let key = KindKey { holds_color: key.holds_color || colors::has_gradient(kind), ..key };
        let mut duplicates = Duplicates::default();
        for (spawner, spawn) in (first_spawner..).zip(spawns) {
            let seed = duplicates.tell_apart(Lineage(0).text(&spawn.particle));
            self.tables.spawners[spawner] = Spawner { seed, ..self.child_spawner(spawn, key)? };
            if spawn.trigger() == Trigger::Thrust {
                self.exhausts.push(Exhaust { spawner, turn });
            }
        }
        Ok(row as u32)
    }

    /// The most steps that a particle of `key` waits after a flick.
    fn longest_pause(&self, key: KindKey) -> u32 {
        let flicks = self.scene.control.iter().filter(|control| {
            control.action == Action::Flick && key.is_among(control.particles.as_deref(), None)
        });
        flicks.map(|flick| flick.pause_steps(self.scene.step_rate)).max().unwrap_or(0)
    }

    fn motion(&self, kind: &scene::Kind, spawns: &[&Spawn], key: KindKey) -> Kind {
        let (gravity, wind) = gravity_and_wind(self.scene, &self.scene.force, key.effect, key.name);
        let on = |trigger: Trigger| spawns.iter().any(|spawn| spawn.trigger() == trigger);
        let reports = |what: Report| kind.report.contains(&what);
        let paint = &self.described(key.effect, key.palette_kind).color;
        let recolors = |effect: usize| key.handled && self.scene.effects[effect].recolors(paint);
        let flags = [
            (HANDLED, key.handled),
            (RECOLORED, key.effect.is_some_and(recolors)),
            (MORTAL, kind.lifetime.is_some()),
            (SPAWNS_IN_LIFE, on(Trigger::Life) || on(Trigger::Thrust)),
            (STICKS, kind.contact == Contact::Stick),
            (DIES_ON_CONTACT, kind.contact == Contact::Die),
            (
                CONTACT_MATTERS,
                kind.contact == Contact::Die
                    || on(Trigger::Collision)
                    || reports(Report::Collision),
            ),
            (BURST, reports(Report::Burst)),
            (COLLISION, reports(Report::Collision)),
            (BORN_DORMANT, kind.dormant),
            (KEEPS_HEADING, kind.align == crate::scene::Align::Velocity),
            (INHERITS_TINT, key.palette_kind != key.name || key.holds_color),
        ];
        let (knots, knot_steps) = kind.ribbon.as_ref().map_or((0, 1), |it| knots(self.scene, it));
        Kind {
            knots,
            knot_steps,
            gravity,
            drag: kind.drag,
            wind,
            quadratic_drag: kind.quadratic_drag,
            lifetime: span(kind.lifetime.unwrap_or_default(), self.scene.step_rate),
            delay: span(kind.delay, self.scene.step_rate),
            friction: kind.friction,
            max_speed: kind.max_speed.unwrap_or(HUGE),
            radius: kind.radius,
            flags: flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum(),
            respawner: key.respawner,
            damping: damping(kind.drag * self.scene.step_rate.recip() as f32),
            ..Kind::default()
        }
    }

    fn child_spawner(&mut self, spawn: &'a Spawn, parent: KindKey<'a>) -> Result<Spawner> {
        let ThinnedSpawner { spawner, count, rate, .. } =
            self.spawner(&spawn.settings(), parent, Aim::UPRIGHT, false, NONE)?;
        let per_step = rate / self.scene.step_rate;
        if count.max(per_step as u64) > limits::CHILDREN {
            let cause = format!(
                "at this density `{}` has over {} children at once",
                parent.name,
                limits::CHILDREN
            );
            return Err(SceneError::new(cause).into());
        }
        let fixed = |steps: f64| split((steps * ONE_STEP as f64).ceil() as u64);
        let age = |seconds: f64| fixed(in_steps(seconds, self.scene.step_rate));
        Ok(Spawner {
            trigger: match spawn.trigger() {
                Trigger::Death => ON_DEATH,
                Trigger::Collision => ON_COLLISION,
                Trigger::Life | Trigger::Thrust => ON_LIFE,
            },
            frame: match spawn.frame {
                Frame::World => WORLD_FRAME,
                Frame::Parent => PARENT_FRAME,
                Frame::Surface => SURFACE_FRAME,
            },
            count: count as u32,
            stagger: if spawn.stagger { u32::MAX } else { 0 },
            // Rounding up keeps a birth that is due at the very end of a step inside it.
            rate: fixed(per_step),
            start: age(spawn.start),
            stop: spawn.stop.map_or(split(u64::MAX), age),
            vary: spawn.vary * self.scene.variation,
            period: per_step.recip().min(1e9) as f32,
            ..spawner
        })
    }
}

/// The knots that `ribbon` needs, and the steps from one to the next.
fn knots(scene: &Scene, ribbon: &scene::Ribbon) -> (u32, u32) {
    let steps = in_steps(ribbon.seconds, scene.step_rate).ceil().max(1.0) as u32;
    let most = ribbon.segments.unwrap_or(DEFAULT_SEGMENTS);
    let knot_steps = steps.div_ceil(most);
    let segments = if scene.tunable { most } else { steps.div_ceil(knot_steps) };
    let collides =
        !scene.collider.is_empty() || scene.effects.iter().any(|it| !it.collider.is_empty());
    // Each bounce or jump takes one more.
    let spare = if collides || scene.bounds.is_some() { (segments / 4).max(4) } else { 0 };
    (2 + segments + spare, knot_steps)
}

/// The gravity and the wind on the kind `name` of `effect`, when the scene's forces are `forces`.
pub(crate) fn gravity_and_wind(
    scene: &Scene,
    forces: &[scene::Force],
    effect: Option<usize>,
    name: &str,
) -> (Vec3, Vec3) {
    let (mut gravity, mut wind) = (None, Vec3::ZERO);
    let own = effect.map_or(&[][..], |effect| &scene.effects[effect].force);
    let forces = forces.iter().map(|force| (force, None));
    for (force, owner) in forces.chain(own.iter().map(|force| (force, effect))) {
        let applies = KindKey::root(effect, name).is_among(force.particles(), owner);
        match force {
            // An effect brings its own gravity, which the scene's would double.
            scene::Force::Gravity { acceleration, .. } if applies && owner == effect => {
                *gravity.get_or_insert(Vec3::ZERO) += *acceleration;
            }
            scene::Force::Wind { velocity, .. } if applies => wind += *velocity,
            _ => {}
        }
    }
    (gravity.or(effect.map(|_| EARTH)).unwrap_or_default(), wind)
}

//! When each sound of a show reaches the listener, how loud, and from which side.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_4;
use std::sync::OnceLock;

use glam::Vec2;
use rayon::prelude::*;

use super::RATE;
use super::clips::{Clip, HOP};
use crate::camera::Viewpoint;
use crate::exact::{descend, random};
use crate::plan::Plan;
use crate::scene::{Noise, Sound, Tube};

/// In metres a second.
const SPEED_OF_SOUND: f64 = 343.0;
/// No clip is longer, in seconds.
const LONGEST_CLIP: u64 = 9;
/// The different takes of each clip.
const TAKES: u32 = 4;
/// The tubes that are heard. An effect can have a fan of any number.
const MAX_TUBES: usize = 1_000_000;

/// One clip, as it arrives.
#[derive(Debug)]
struct Voice {
    first: u64,
    clip: usize,
    gains: Vec2,
}

#[derive(Debug, Default)]
pub(super) struct Voices {
    /// In the order in which they start.
    all: Vec<Voice>,
    clips: Vec<(Clip, OnceLock<Vec<f32>>)>,
}

/// What is heard of the effect of `tube`. One that has no `sound` has a lift, and a burst if it bursts.
fn sounds_of(plan: &Plan, tube: &Tube) -> Vec<Sound> {
    let effect = &plan.scene().effects[tube.shot.instance];
    let rise = effect.emitter.iter().find_map(|emitter| emitter.rise);
    let lift = Sound { noise: Noise::Lift, start: 0.0, duration: 0.0, height: 0.0, volume: 1.0 };
    let burst = Sound {
        noise: Noise::Burst,
        start: tube.burst_time - tube.time,
        height: rise.unwrap_or(0.0),
        ..lift
    };
    let usual = || {
        [rise.map(|_| lift), (burst.start > 0.0).then_some(burst)].into_iter().flatten().collect()
    };
    let mut sounds: Vec<Sound> = Vec::new();
    // Parts that are used for several sets of stars repeat their sounds.
    for sound in effect.sound.clone().unwrap_or_else(usual) {
        if !sounds.contains(&sound) {
            sounds.push(sound);
        }
    }
    sounds
}

/// How loud `noise` is from a calibre of 100 mm at 200 m, and the power by which it grows with that.
fn loudness(noise: Noise) -> (f32, f32) {
    match noise {
        Noise::Lift => (0.5, 0.6),
        Noise::Burst => (1.05, 0.8),
        Noise::Salute => (2.2, 0.6),
        Noise::Crackle => (0.8, 0.5),
        Noise::Whistle => (0.13, 0.2),
        Noise::Hiss => (0.06, 0.3),
    }
}

impl Voices {
    pub fn new(plan: &Plan, listener: impl Fn(f64) -> Viewpoint) -> Self {
        let (mut voices, mut rows) = (Self::default(), HashMap::<Clip, usize>::new());
        let (scene, model) = (plan.scene(), plan.world_from_model());
        for tube in scene.tubes().take(MAX_TUBES) {
            let place = tube.position.to_array().map(f32::to_bits).into_iter();
            let mut seed = place
                .chain([(tube.time as f32).to_bits(), tube.shot.number])
                .fold(scene.seed as u32, descend);
            for sound in sounds_of(plan, &tube) {
                let source =
                    model.transform_point3(tube.position + tube.direction.as_vec3() * sound.height);
                let grains = match sound.noise {
                    Noise::Crackle | Noise::Hiss => {
                        (sound.duration / HOP - 0.5).ceil().max(1.0) as u32
                    }
                    _ => 1,
                };
                for time in
                    (0..grains).map(|grain| tube.time + sound.start + f64::from(grain) * HOP)
                {
                    seed = descend(seed, 1);
                    let time = time - scene.start_time;
                    let ears = listener(time);
                    let distance = (source - ears.position).length().max(1.0);
                    let size = match sound.noise {
                        Noise::Whistle => (sound.duration * 4.0).clamp(1.0, 32.0),
                        Noise::Crackle | Noise::Hiss => 0.0,
                        _ => 2.0 * libm::log2(tube.caliber / 100.0),
                    };
                    let clip = Clip {
                        noise: sound.noise,
                        size: size.round() as i8,
                        distance: libm::log2f(distance / 100.0).round().clamp(-2.0, 6.0) as i8,
                        take: (seed % TAKES) as u8,
                    };
                    let row = *rows.entry(clip).or_insert_with(|| {
                        voices.clips.push((clip, OnceLock::new()));
                        voices.clips.len() - 1
                    });
                    let (level, power) = loudness(sound.noise);
                    // A microphone's level is set for its place, so distance counts for less than in the air.
                    let level = level
                        * libm::powf(tube.caliber as f32 / 100.0, power)
                        * libm::powf(200.0 / distance.max(40.0), 0.7);
                    let uneven = 1.0 + 0.1 * scene.variation * (2.0 * random(seed, 0) - 1.0);
                    // The edges of a picture are only about 25 degrees to the side, so angles are widened.
                    let side = (2.0 * (source - ears.position).dot(ears.axes().0) / distance)
                        .clamp(-0.9, 0.9);
                    let (right, left) = libm::sincosf(FRAC_PI_4 * (1.0 + side));
                    let heard = time + f64::from(distance) / SPEED_OF_SOUND;
                    voices.all.extend((heard >= 0.0).then(|| Voice {
                        first: (heard * f64::from(RATE)).round() as u64,
                        clip: row,
                        gains: Vec2::new(left, right) * (level * uneven * sound.volume),
                    }));
                }
            }
        }
        voices.all.retain(|voice| voice.gains.is_finite());
        voices.all.sort_by_key(|voice| voice.first);
        voices
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn clip(&self, row: usize) -> &[f32] {
        let (clip, samples) = &self.clips[row];
        samples.get_or_init(|| clip.samples())
    }

    pub fn prepare(&self) {
        (0..self.clips.len()).into_par_iter().for_each(|row| _ = self.clip(row));
    }

    /// Adds them to `samples`, which start at number `first`.
    pub fn add_to(&self, first: u64, samples: &mut [Vec2]) {
        let from =
            self.all.partition_point(|voice| voice.first + LONGEST_CLIP * u64::from(RATE) < first);
        let end = first + samples.len() as u64;
        for voice in self.all[from..].iter().take_while(|voice| voice.first < end) {
            let clip = self.clip(voice.clip).get(first.saturating_sub(voice.first) as usize..);
            let heard = samples[voice.first.saturating_sub(first) as usize..].iter_mut();
            heard
                .zip(clip.unwrap_or_default())
                .for_each(|(sum, sample)| *sum += voice.gains * *sample);
        }
    }
}

//! `check`: what a scene will come to, and what in it is not understood.

use std::collections::BTreeMap;
use std::path::Path;

use indicatif::{HumanBytes, HumanCount};
use miette::Result;
use serde_json::{Value, json};
use starshell::scene::{Remark, limits};
use starshell::{Error, Plan, Scene};

use crate::args::Common;
use crate::audio::decode::Song;
use crate::output::{print, say};

/// The rows that a line of the report names.
const MAX_ROWS: usize = 20;

/// Each different remark and its rows, in the order of their first rows. Letter case tells none apart.
fn remarks(scene: &Scene) -> Vec<(&Remark, Vec<usize>)> {
    let mut alike: BTreeMap<String, (&Remark, Vec<usize>)> = BTreeMap::new();
    for remark in scene.remarks() {
        alike.entry(remark.text.to_lowercase()).or_insert((remark, Vec::new())).1.push(remark.row);
    }
    let mut all = Vec::from_iter(alike.into_values());
    for (_, rows) in &mut all {
        rows.sort_unstable();
        rows.dedup();
    }
    all.sort_by_key(|(_, rows)| rows[0]);
    all
}

fn print_remark((remark, rows): &(&Remark, Vec<usize>)) -> Result<()> {
    let listed: Vec<String> = rows.iter().take(MAX_ROWS).map(usize::to_string).collect();
    let more = rows.len() - listed.len();
    let (plural, more) =
        (if rows.len() > 1 { "s" } else { "" }, (more > 0).then(|| format!(" and {more} more")));
    print(format_args!(
        "row{plural} {}{}: {}",
        listed.join(", "),
        more.unwrap_or_default(),
        remark.text
    ))
}

pub fn run(scene: &Path, common: &Common) -> Result<()> {
    let plan = Plan::new(common.settings().apply(Scene::load(scene)?))?;
    match plan.scene().music.as_deref().map(|song| (song.is_file(), Song::open(song))) {
        Some((false, Err(missing))) => return Err(missing),
        Some((true, Err(error))) => {
            say(format_args!("{error}. A video can use it if ffmpeg reads it."))
        }
        _ => {}
    }
    let (remarks, shots) = (remarks(plan.scene()), plan.scene().tube_count());
    let (capacity, peak, bytes) = (u64::from(plan.capacity()), plan.peak(), plan.memory_bytes());
    if capacity > limits::CAPACITY {
        return Err(Error::TooMany {
            asked: capacity,
            most: limits::CAPACITY,
            place: "on any backend",
        }
        .into());
    }
    let may_drop = !plan.can_grow() && peak.is_none_or(|peak| peak.slots > capacity);
    if common.json {
        let words: Vec<&String> = remarks.iter().filter_map(|(it, _)| it.word.as_ref()).collect();
        let entry = |(it, rows): &(&Remark, Vec<usize>)| json!({"word": it.word, "text": it.text, "rows": rows});
        return print(json!({
            "peak_particles": peak.map_or(capacity, |peak| peak.particles.min(capacity)),
            "peak_asked": peak.map(|peak| peak.particles),
            "peak_time": peak.map(|peak| peak.time),
            "bounded": peak.is_some(),
            "capacity": capacity,
            "grows": plan.can_grow(),
            "may_drop": may_drop,
            "memory_bytes": bytes,
            "duration": plan.duration(),
            "cues": plan.scene().cues().len(),
            "shots": shots,
            "unknown_words": words,
            "remarks": remarks.iter().map(entry).collect::<Vec<Value>>(),
        }));
    }
    print(format_args!("{} is valid.", scene.display()))?;
    if shots > 0 {
        print(format_args!("shots     {}", HumanCount(shots)))?;
    }
    print(match peak {
        Some(peak) => format!(
            "peak      at most {} live, at about {:.1} s",
            HumanCount(peak.particles),
            peak.time
        ),
        None => "peak      the scene has no bound".into(),
    })?;
    let short = match (plan.can_grow(), may_drop) {
        (true, _) => " at first; it grows, and births are dropped only once the device is full",
        (_, true) => ", so births may be dropped",
        _ => "",
    };
    print(format_args!("capacity  {}{short}", HumanCount(capacity)))?;
    print(format_args!("memory    {}, besides the picture's buffers", HumanBytes(bytes)))?;
    print(
        plan.duration()
            .map_or("duration  endless".into(), |seconds| format!("duration  {seconds:.1} s")),
    )?;
    remarks.iter().try_for_each(print_remark)
}

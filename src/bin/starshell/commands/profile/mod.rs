//! `profile`: where the time of a frame goes.

mod baseline;
mod gate;
mod trace;
mod work;

use std::collections::BTreeMap;

use indicatif::{HumanBytes, HumanCount};
use miette::{Result, bail};
use serde_json::{Value, json};
use starshell::app::{FrameTimes, KindCounts, Profiler, Statistics, Summary};
use starshell::{Gpu, Plan};

use crate::Outcome;
use crate::args::{Common, Profile};
use crate::conditions::Conditions;
use crate::output::{Draft, countdown, print, progress_bar, report_drops, say, spare_inputs};
use crate::setup::best_time;
use baseline::Baseline;
use gate::Gate;
use work::Work;

pub fn run(arguments: &Profile, common: &Common) -> Result<Outcome> {
    let plan = common.plan(&arguments.scene)?;
    let inputs = || plan.scene().files().chain(arguments.baseline.as_deref());
    let trace = arguments
        .trace
        .as_deref()
        .map(|output| spare_inputs(output, inputs()).and_then(|()| Draft::new(output)))
        .transpose()?;
    let start =
        arguments.time.unwrap_or(if arguments.to.is_some() { 0.0 } else { best_time(&plan) });
    let first = plan.steps_to(start);
    let last = arguments.to.map_or(first + arguments.frames, |to| plan.steps_to(to));
    if last <= first {
        bail!("`--to` must be at least one step after {start} s");
    }

    let seconds = [first, last].map(|step| plan.time_of(step));
    let mut conditions =
        Conditions::of(&plan)?.at(seconds[0]).with_frames(last - first, Some(!arguments.no_draw));
    if !arguments.no_draw {
        conditions = conditions.with_picture(&arguments.picture);
    }
    let baseline = arguments
        .baseline
        .as_deref()
        .map(|path| Baseline::read(path, &conditions, seconds))
        .transpose()?;

    let gpu = common.gpu()?;
    let gate = baseline.as_ref().zip(arguments.fail_over);
    let gate = gate
        .map(|(it, percent)| Gate::new(it, percent, &adapter_name(gpu.as_ref())))
        .transpose()?;
    let mut profiler = Profiler::new(&plan, gpu.as_ref(), common.path(), !arguments.no_draw)?;
    let frame_at = |step: u64| arguments.picture.frame(&plan, plan.time_of(step));
    profiler.runner.seek(first, countdown())?;
    let frames = (first..=last).map(frame_at);
    profiler.rehearse(progress_bar(last + 1 - first, "warm-up frames").wrap_iter(frames))?;
    let mut time_frames = || -> Result<Vec<FrameTimes>> {
        profiler.runner.seek(first, countdown())?;
        profiler.frame(&frame_at(first)?)?;
        let steps = progress_bar(last - first, "frames").wrap_iter(first + 1..=last);
        steps.map(|step| profiler.frame(&frame_at(step)?)).collect()
    };
    let frames = match &gate {
        Some(gate) => gate.best_of(time_frames)?,
        None => time_frames()?,
    };

    if let Some(draft) = trace {
        draft.write(|file| Ok(serde_json::to_writer(file, &trace::of(&frames))?))?;
    }
    let (statistics, grown) = (profiler.statistics()?, profiler.runner.plan().clone());
    let work =
        gpu.as_ref().map(|gpu| Work::measure(gpu, profiler, &statistics, &frames)).transpose()?;
    let report = Report { statistics, gpu, plan: grown, frames, work, conditions, baseline };
    report.baseline.iter().flat_map(|baseline| baseline.remarks(&report)).for_each(say);
    report_drops(&plan, report.statistics.counts.dropped);
    let failure = gate.as_ref().and_then(|gate| gate.failure(&report));
    if common.json {
        let mut json = report.json();
        json["slower"] = json!(gate.map(|_| failure.is_some()));
        print(json)?;
    } else {
        print(report.table(arguments.to.is_some()).join("\n"))?;
    }
    failure.iter().for_each(say);
    if let Some(percent) = arguments.fail_over.filter(|_| failure.is_none()) {
        say(format_args!("The median frame is within {percent}% of the baseline's."));
    }
    Ok(if failure.is_some() { Outcome::Different } else { Outcome::Done })
}

fn adapter_name(gpu: Option<&Gpu>) -> String {
    gpu.map_or(format!("CPU reference, {} threads", rayon::current_num_threads()), Gpu::name)
}

/// The passes of `frames`, with the parts of each taken together.
fn passes(frames: &[FrameTimes]) -> Vec<(&str, Option<Summary>)> {
    starshell::app::passes(frames).into_iter().filter(|(path, _)| !path.contains('/')).collect()
}

struct Report {
    gpu: Option<Gpu>,
    statistics: Statistics,
    plan: Plan,
    frames: Vec<FrameTimes>,
    work: Option<Work>,
    conditions: Conditions,
    baseline: Option<Baseline>,
}

impl Report {
    fn adapter(&self) -> String {
        adapter_name(self.gpu.as_ref())
    }

    fn draw_path(&self) -> Option<&'static str> {
        self.statistics.drawn.as_ref().map(|drawn| drawn.path.name())
    }

    fn summary(&self, value: impl Fn(&FrameTimes) -> Option<f64>) -> Option<Summary> {
        Summary::of(&self.frames, value)
    }

    fn worst(&self) -> Vec<&FrameTimes> {
        let mut frames: Vec<&FrameTimes> = self.frames.iter().collect();
        frames.sort_by(|a, b| b.wall.total_cmp(&a.wall));
        frames.into_iter().take(5).collect()
    }

    /// The change in the median of the pass `name`, or of the whole frame, in percent.
    fn change(&self, name: &str, now: Option<Summary>) -> Option<f64> {
        let baseline = self.baseline.as_ref()?;
        let before =
            if name == "frame" { baseline.frame_ms } else { *baseline.passes.get(name)? }?;
        (before.median > 0.0).then_some((now?.median / before.median - 1.0) * 100.0)
    }

    fn json(&self) -> Value {
        let Statistics { counts, drawn, particle_bytes, picture_bytes, .. } = &self.statistics;
        let (wall, passes) = (self.summary(|frame| Some(frame.wall)), passes(&self.frames));
        let changes = passes
            .iter()
            .chain([&("frame", wall)])
            .filter_map(|&(name, now)| Some((name, self.change(name, now)?)))
            .collect::<BTreeMap<&str, f64>>();
        let kind =
            |(name, KindCounts { live, visible, born, dropped, .. }): (String, KindCounts)| {
                let [live, visible] = [live, visible].map(|count| drawn.as_ref().map(|_| count));
                (name, json!({"live": live, "visible": visible, "born": born, "dropped": dropped}))
            };
        let kinds = self.statistics.kinds(&self.plan).into_iter().map(kind);
        json!({
            "adapter": self.adapter(),
            "backend": if self.gpu.is_some() { "gpu" } else { "cpu" },
            "software": self.gpu.as_ref().is_none_or(Gpu::is_software),
            "draw_path": self.draw_path(),
            "conditions": self.conditions,
            "frames": self.frames.len(),
            "live": counts.live,
            "born": counts.born,
            "dropped": counts.dropped,
            "capacity": self.plan.capacity(),
            "kinds": kinds.collect::<BTreeMap<String, Value>>(),
            "memory_bytes": {"particles": *particle_bytes, "picture": *picture_bytes},
            "frame_ms": wall,
            "encode_ms": self.summary(|frame| Some(frame.encode)),
            "wait_ms": self.summary(|frame| Some(frame.wait)),
            "gpu_ms": self.summary(FrameTimes::gpu),
            "passes": passes.iter().copied().collect::<BTreeMap<&str, Option<Summary>>>(),
            "parts": starshell::app::passes(&self.frames).into_iter().filter(|(path, _)| path.contains('/')).collect::<BTreeMap<&str, Option<Summary>>>(),
            "work": self.work.as_ref().map(|work| &work.passes),
            "copy_gb_per_s": self.work.as_ref().map(|work| work.copy_gb_per_s),
            "worst_frames": self.worst().iter().map(|frame| json!({"time": frame.time, "ms": frame.wall})).collect::<Vec<Value>>(),
            "change_percent": changes,
        })
    }

    fn table(&self, with_worst: bool) -> Vec<String> {
        let Statistics { counts, drawn, particle_bytes, picture_bytes, .. } = &self.statistics;
        let software = if self.gpu.as_ref().is_some_and(Gpu::is_software) {
            " (a software driver, not a GPU)"
        } else {
            ""
        };
        let path = drawn
            .as_ref()
            .map(|drawn| format!("; {} drawing", drawn.path.name()))
            .unwrap_or_default();
        let [live, capacity, born, dropped] =
            [counts.live, self.plan.capacity().into(), counts.born, counts.dropped].map(HumanCount);
        let change = if self.baseline.is_some() { "   change" } else { "" };
        let work = if self.work.is_some() { work::HEADINGS } else { "" };
        let mut lines = vec![
            format!("{}{software}", self.adapter()),
            format!(
                "{live} live of {capacity}, {born} born, {dropped} dropped by the last frame{path}"
            ),
            format!(
                "{} for particles, {} for the picture\n",
                HumanBytes(*particle_bytes),
                HumanBytes(*picture_bytes)
            ),
            format!("{:14}{:>9}{:>9}{:>9}{change}{work}", "ms", "median", "p99", "worst"),
        ];
        let mut rows = vec![("frame", self.summary(|frame| Some(frame.wall)))];
        if self.gpu.is_some() {
            rows.extend([
                ("CPU encoding", self.summary(|frame| Some(frame.encode))),
                ("CPU waiting", self.summary(|frame| Some(frame.wait))),
            ]);
            rows.extend(
                [("GPU", self.summary(FrameTimes::gpu))].into_iter().chain(passes(&self.frames)),
            );
        }
        for (index, (name, summary)) in rows.into_iter().enumerate() {
            let times = summary.map_or(
                format!("{:27}", "  unavailable"),
                |Summary { median, p99, worst, .. }| format!("{median:9.3}{p99:9.3}{worst:9.3}"),
            );
            let change = self
                .change(name, summary)
                .map(|percent| format!("{percent:+8.1}%"))
                .unwrap_or_else(|| " ".repeat(change.len()));
            let work = self.work.as_ref().map(|work| work.columns(name)).unwrap_or_default();
            let name = format!("{}{name}", if index > 3 { "  " } else { "" });
            lines.push(format!("{name:14}{times}{change}{work}").trim_end().into());
        }
        lines.extend(self.work.as_ref().map(Work::legend));
        if self.gpu.is_some() && self.summary(FrameTimes::gpu).is_none() {
            lines.push(
                "The driver gives no usable timestamps. The GPU's time is within `CPU waiting`."
                    .into(),
            );
        }
        if drawn.is_some() {
            let kinds = self.statistics.kinds(&self.plan);
            let width = kinds.keys().map(|name| name.escape_debug().count()).fold(24, usize::max);
            lines.push(format!(
                "\n{:width$}{:>12}{:>12}{:>14}{:>12}",
                "kind", "live", "visible", "born", "dropped"
            ));
            for (name, counts) in kinds {
                let [live, visible, born, dropped] =
                    counts.columns().map(|count| HumanCount(count).to_string());
                lines.push(format!(
                    "{:width$}{live:>12}{visible:>12}{born:>14}{dropped:>12}",
                    name.escape_debug().to_string()
                ));
            }
        }
        if with_worst {
            lines.push("\nworst frames".into());
            lines.extend(
                self.worst()
                    .iter()
                    .map(|frame| format!("{:9.3} ms at {:.3} s", frame.wall, frame.time)),
            );
        }
        lines
    }
}

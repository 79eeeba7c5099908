//! The panel of frame times and counts.

use std::collections::BTreeSet;

use egui::{Align, Align2, Color32, Layout, RichText, Ui};
use egui_plot::{Bar, BarChart, HLine, LineStyle, Plot};
use glam::UVec2;

use super::table::{WIDTH, bytes, cells, row, short, thousands};
use super::{BAD, GOLD, card};
use crate::app::statistics::Statistics;
use crate::app::timing::{FrameTimes, History, paths};
use crate::gpu::is_within;
use crate::{Gpu, PassTime, Plan, Timers};

const COLUMN: f32 = 46.0;
/// Blues for the step, warm colours for drawing, purples for the finish.
const PASS_COLORS: [(&str, u32); 12] = [
    ("classify", 0x2f6fd0),
    ("advance", 0x4aa3ff),
    ("emit", 0x8fd4ff),
    ("preview", 0x70e0e0),
    ("project", 0x3fc9a0),
    ("sort", 0xb5e060),
    ("bin", 0xffd058),
    ("paint", 0xff9a48),
    ("draw", 0xff6058),
    ("bloom", 0xe070c8),
    ("finish", 0x9a7cff),
    ("overlay", 0x808aa8),
];
/// Pale ones, for a host's passes.
const OTHER_COLORS: [u32; 5] = [0xb0b6cc, 0xd8c8a8, 0xa8d0b8, 0xd8b0b8, 0xe8e8f0];

fn color(name: &str) -> Color32 {
    let own = PASS_COLORS.iter().find(|(other, _)| *other == name).map(|(_, color)| *color);
    let other = OTHER_COLORS[name.bytes().map(usize::from).sum::<usize>() % OTHER_COLORS.len()];
    let [_, red, green, blue] = own.unwrap_or(other).to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A simulation whose counts are shown.
pub struct Counted<'a> {
    pub plan: &'a Plan,
    /// They give the scope of its passes.
    pub timers: &'a Timers,
    pub statistics: &'a Statistics,
}

pub struct Timings<'a> {
    pub gpu: &'a Gpu,
    pub simulations: &'a [Counted<'a>],
    pub history: &'a History,
    /// The milliseconds that a frame has.
    pub budget: f64,
    /// Whether the parts of a pass show until it is clicked.
    pub unfolded: bool,
}

impl Timings<'_> {
    /// As a panel at the top left.
    pub fn show(&self, context: &egui::Context, hidden: Option<&mut BTreeSet<String>>) {
        card(context, "timings", Align2::LEFT_TOP, |ui| self.contents(ui, hidden));
    }

    /// The panel alone, with no input, in a picture of `size` with `scale` pixels to a point.
    pub fn lay_out(&self, context: &egui::Context, size: UVec2, scale: f32) -> egui::FullOutput {
        let points = egui::vec2(size.x as f32, size.y as f32) / scale;
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        let mut input = egui::RawInput { screen_rect, ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(scale);
        // egui sizes tables by what they held the time before.
        let lay_out = || context.run_ui(input.clone(), |ui| self.show(ui.ctx(), None));
        let mut output = lay_out();
        (0..2).for_each(|_| output.append(lay_out()));
        output
    }

    /// With `hidden`, each kind has a box that hides it.
    pub fn contents(&self, ui: &mut Ui, hidden: Option<&mut BTreeSet<String>>) {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 14.0;
        // A host's own theme may have larger text.
        let fonts = &mut ui.style_mut().text_styles;
        fonts.insert(egui::TextStyle::Body, egui::FontId::proportional(12.0));
        fonts.insert(egui::TextStyle::Monospace, egui::FontId::monospace(11.0));
        self.headline(ui);
        self.graph(ui);
        self.times(ui);
        if !self.simulations.is_empty() {
            ui.separator();
            self.kinds(ui, hidden);
        }
    }

    fn headline(&self, ui: &mut Ui) {
        let sum = |part: fn(&Counted) -> u64| self.simulations.iter().map(part).sum::<u64>();
        ui.horizontal(|ui| {
            let wall =
                self.history.summary(|frame| Some(frame.wall)).map_or(0.0, |wall| wall.median);
            ui.label(RichText::new(format!("{wall:.1} ms")).size(20.0).color(GOLD));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if !self.simulations.is_empty() {
                    ui.label(format!("live of {}", thousands(sum(|it| it.plan.capacity().into()))));
                    ui.label(
                        RichText::new(thousands(sum(|it| it.statistics.counts.live)))
                            .size(15.0)
                            .strong(),
                    );
                }
            });
        });
        let software = if self.gpu.is_software() { ", in software" } else { "" };
        let name = self.gpu.device.adapter_info().name;
        ui.weak(format!("{}{software}", if name.is_empty() { "WebGPU" } else { &name }));
        let drawn = self.simulations.iter().filter_map(|it| it.statistics.drawn.as_ref());
        let paths = Vec::from_iter(BTreeSet::from_iter(drawn.map(|drawn| drawn.path.name())));
        if !self.simulations.is_empty() {
            ui.weak(format!(
                "{} drawing; {} + {} for the picture",
                if paths.is_empty() { "no".into() } else { paths.join(" and ") },
                bytes(sum(|it| it.statistics.particle_bytes)),
                bytes(sum(|it| it.statistics.picture_bytes))
            ));
        }
        ui.add_space(4.0);
    }

    /// The path and the name of each pass, with its parts taken together.
    fn whole_passes(&self) -> Vec<(&str, &str)> {
        let passes = self.history.frames.iter().flat_map(|frame| &frame.passes);
        let whole: BTreeSet<&str> = passes.map(PassTime::whole).collect();
        let ordered = paths(&self.history.frames).into_iter().filter(|path| whole.contains(path));
        ordered.map(|path| (path, last_name(path))).collect()
    }

    fn graph(&self, ui: &mut Ui) {
        let frames = &self.history.frames;
        let gpu = self.history.summary(FrameTimes::gpu);
        let top = gpu
            .or_else(|| self.history.summary(|frame| Some(frame.wall)))
            .map_or(0.0, |gpu| gpu.p99.min(2.0 * gpu.median))
            .max(self.budget)
            * 1.1;
        let plot = Plot::new("passes")
            .height(72.0)
            .width(WIDTH)
            .show_axes(false)
            .show_grid(false)
            .show_x(false)
            .show_y(false);
        plot.sense(egui::Sense::hover()).show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [-0.5, 0.0],
                [frames.len().max(30) as f64 - 0.5, top],
            ));
            // With no usable timestamps, a bar is the whole frame on the wall clock.
            let passes = if gpu.is_some() { self.whole_passes() } else { vec![("frame", "frame")] };
            let mut below = vec![0.0; frames.len()];
            for (path, name) in passes {
                let bar = |(index, frame): (usize, &FrameTimes)| {
                    let height = if gpu.is_some() { frame.pass(path)? } else { frame.wall };
                    below[index] += height;
                    let bar = Bar::new(index as f64, height)
                        .base_offset(below[index] - height)
                        .width(1.0);
                    Some(bar.fill(color(name)).stroke(egui::Stroke::NONE))
                };
                plot.bar_chart(
                    BarChart::new(path, frames.iter().enumerate().filter_map(bar).collect())
                        .allow_hover(false),
                );
            }
            plot.hline(
                HLine::new("budget", self.budget)
                    .color(Color32::WHITE)
                    .style(LineStyle::dashed_dense()),
            );
        });
        ui.add_space(4.0);
    }

    fn times(&self, ui: &mut Ui) {
        let headings = ["median", "p99", "worst", "disp.", "bytes"].map(String::from);
        row(ui, |ui| drop(ui.weak(format!("ms, {:.1} budget", self.budget))), headings, COLUMN);
        let history = self.history;
        let cpu = [
            ("CPU encoding", history.summary(|frame| Some(frame.encode))),
            ("CPU waiting", history.summary(|frame| Some(frame.wait)).filter(|it| it.worst > 0.0)),
            ("CPU presenting", history.summary(|frame| frame.present)),
        ];
        let cpu = cpu.into_iter().filter(|(_, summary)| summary.is_some());
        let rows = [(RichText::new("frame").strong(), history.summary(|frame| Some(frame.wall)))]
            .into_iter()
            .chain(cpu.map(|(name, summary)| (name.into(), summary)))
            .chain([(RichText::new("GPU").strong(), history.summary(FrameTimes::gpu))]);
        for (label, summary) in rows {
            row(ui, |ui| drop(ui.label(label)), cells(summary, Default::default()), COLUMN);
        }
        self.passes(ui);
    }

    /// The scopes and the passes, as a tree. A click folds or unfolds what is within one.
    fn passes(&self, ui: &mut Ui) {
        let (all, whole) = (paths(&self.history.frames), self.whole_passes());
        let mut folded: Option<&str> = None;
        for (index, &path) in all.iter().enumerate() {
            if folded.is_some_and(|outer| is_within(path, outer)) {
                continue;
            }
            let (name, is_pass) = (last_name(path), whole.iter().any(|(other, _)| *other == path));
            let has_parts = all.get(index + 1).is_some_and(|next| is_within(next, path));
            let id = ui.scope_id().with(path);
            let open = ui.data(|data| data.get_temp(id)).unwrap_or(self.unfolded || !is_pass);
            folded = (!open).then_some(path);
            let text = match is_pass {
                true => {
                    RichText::new(format!("■ {name}{}", if has_parts && !open { " …" } else { "" }))
                        .color(color(name))
                }
                false if has_parts => RichText::new(name).strong(),
                false => RichText::new(name),
            };
            let label = |ui: &mut Ui| {
                ui.add_space(8.0 * path.matches('/').count() as f32);
                if ui.add(egui::Label::new(text).sense(egui::Sense::CLICK)).clicked() {
                    ui.data_mut(|data| data.insert_temp(id, !open));
                }
            };
            let summary = self.history.summary(|frame| frame.pass(path));
            row(ui, label, cells(summary, self.work_of(path)), COLUMN);
        }
    }

    /// The dispatches and the bytes of the pass at `path`, if it is a simulation's.
    fn work_of(&self, path: &str) -> [String; 2] {
        let name = last_name(path);
        let own = self.simulations.iter().filter(|it| it.timers.path(name) == path);
        let bytes =
            own.filter_map(|it| it.statistics.traffic.get(name).copied()).reduce(|a, b| a + b);
        bytes
            .map(|bytes| [self.gpu.timers.dispatches(path).to_string(), short(bytes)])
            .unwrap_or_default()
    }

    fn kinds(&self, ui: &mut Ui, mut hidden: Option<&mut BTreeSet<String>>) {
        let mut kinds: Vec<(String, [u64; 4])> = Vec::new();
        for Counted { plan, timers, statistics } in self.simulations {
            let own = statistics.kinds(plan).into_iter();
            kinds.extend(own.map(|(name, counts)| (timers.path(&name), counts.columns())));
        }
        kinds.sort_by_key(|(_, [live, ..])| std::cmp::Reverse(*live));
        row(
            ui,
            |ui| drop(ui.weak("kind")),
            ["live", "seen", "born", "drop"].map(String::from),
            39.0,
        );
        let all = kinds.iter().fold([0; 4], |all: [u64; 4], (_, own)| {
            std::array::from_fn(|column| all[column] + own[column])
        });
        let total = if all[3] > 0 {
            RichText::new("all, with drops").color(BAD)
        } else {
            RichText::new("all").strong()
        };
        row(ui, |ui| drop(ui.label(total)), all.map(short), 39.0);
        let height = (15.0 * kinds.len() as f32).min(120.0);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show_rows(
            ui,
            14.0,
            kinds.len(),
            |ui, rows| {
                for (name, counts) in &kinds[rows] {
                    let label = |ui: &mut Ui| {
                        let Some(hidden) = &mut hidden else { return drop(ui.label(name)) };
                        if ui.checkbox(&mut !hidden.contains(name), name).changed()
                            && !hidden.remove(name)
                        {
                            hidden.insert(name.clone());
                        }
                    };
                    row(ui, label, counts.map(short), 39.0);
                }
            },
        );
    }
}

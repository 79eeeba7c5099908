//! The panels' theme, the panel of timings, and what paints panels over a picture.

mod host;
mod painter;
mod table;
mod timings;

use egui::{Color32, Context, CornerRadius, FontId, Shadow, Stroke, TextStyle};

pub use host::Overlay;
pub use painter::Painter;
pub use timings::{Counted, Timings};

pub const GOLD: Color32 = Color32::from_rgb(255, 196, 96);
pub const GOOD: Color32 = Color32::from_rgb(110, 220, 150);
pub const BAD: Color32 = Color32::from_rgb(255, 120, 110);

/// An egui context with the panels' dark theme.
pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    // The monospace font has the geometric shapes, which spares a page the fonts of emoji.
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().insert(1, "Hack".into());
    context.set_fonts(fonts);
    context.all_styles_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 12.0), (TextStyle::Button, 12.0), (TextStyle::Heading, 13.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.0));
        style.spacing.interact_size.y = 16.0;
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgba_unmultiplied(14, 16, 28, 225);
        visuals.window_stroke = Stroke::new(1.0, Color32::from_rgb(44, 48, 70));
        (visuals.window_shadow, visuals.window_corner_radius) =
            (Shadow::NONE, CornerRadius::same(6));
        visuals.selection.bg_fill = Color32::from_rgb(150, 104, 36);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(176, 182, 204);
        visuals.widgets.noninteractive.bg_stroke.color = visuals.window_stroke.color;
        let idle = &mut visuals.widgets.inactive;
        (idle.bg_fill, idle.weak_bg_fill) =
            (visuals.window_stroke.color, visuals.window_stroke.color);
    });
    context
}

/// A panel that is fixed to a corner or an edge.
pub fn card(
    context: &Context,
    name: &str,
    anchor: egui::Align2,
    contents: impl FnOnce(&mut egui::Ui),
) {
    let area = egui::Area::new(egui::Id::unique(name))
        .anchor(anchor, anchor.to_sign() * -8.0)
        .fade_in(false);
    area.show(context, |ui| egui::Frame::window(ui.style()).inner_margin(8.0).show(ui, contents));
}

//! A curve as a graph or a gradient, whose keys can be dragged.

use egui::{Color32, Rect, Sense, Ui, pos2, vec2};
use toml::Value;

use crate::app::overlay::GOLD;
use crate::app::tuning::as_number;

pub type Keys = Vec<(f64, Value)>;

/// `value` to four digits, which is as fine as a drag is.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

pub fn color_of(value: &Value) -> Option<[u8; 4]> {
    Some(csscolorparser::parse(value.as_str()?).ok()?.to_rgba8())
}

fn paint_gradient(ui: &Ui, area: Rect, stops: &[(f32, Color32)]) {
    let ends = [(area.left(), stops[0].1), (area.right(), stops[stops.len() - 1].1)];
    let mut mesh = egui::Mesh::default();
    for &(x, color) in [&ends[..1], stops, &ends[1..]].concat().iter() {
        let first = mesh.vertices.len() as u32;
        mesh.colored_vertex(pos2(x, area.top()), color);
        mesh.colored_vertex(pos2(x, area.bottom()), color);
        if first > 0 {
            mesh.add_triangle(first - 2, first - 1, first);
            mesh.add_triangle(first - 1, first, first + 1);
        }
    }
    ui.painter().add(mesh);
}

/// Shows the `keys` of a curve of numbers or colours. A path has no picture.
pub fn graph(ui: &mut Ui, keys: &mut Keys) {
    let numbers: Option<Vec<f64>> = keys.iter().map(|(_, value)| as_number(value)).collect();
    let colors: Option<Vec<[u8; 4]>> = keys.iter().map(|(_, value)| color_of(value)).collect();
    let Some(&(last, _)) = keys.last().filter(|_| numbers.is_some() || colors.is_some()) else {
        return;
    };
    let (frame, response) = ui.allocate_exact_size(
        vec2(ui.available_width(), if numbers.is_some() { 56.0 } else { 20.0 }),
        Sense::hover(),
    );
    ui.painter().rect_filled(frame, 3.0, Color32::BLACK);
    // The axes stay as they are for the whole of a drag.
    let fitted =
        (last.max(1.0), numbers.iter().flatten().fold(1.0, |top: f64, value| top.max(*value)));
    let held = ui
        .input(|input| input.pointer.any_down())
        .then(|| ui.data(|data| data.get_temp(response.id)))
        .flatten();
    let (end, top): (f64, f64) = held.unwrap_or(fitted);
    ui.data_mut(|data| data.insert_temp(response.id, (end, top)));

    let area = frame.shrink(6.0);
    let place = |(at, value): &(f64, Value)| {
        area.lerp_inside(vec2(
            (at / end) as f32,
            as_number(value).map_or(0.5, |it| 1.0 - it / top) as f32,
        ))
    };
    let points: Vec<egui::Pos2> = keys.iter().map(place).collect();
    match colors {
        Some(colors) => {
            let stop = |(point, [r, g, b, a]): (&egui::Pos2, [u8; 4])| {
                (point.x, Color32::from_rgba_unmultiplied(r, g, b, a))
            };
            paint_gradient(ui, frame, &points.iter().zip(colors).map(stop).collect::<Vec<_>>());
        }
        None => {
            let ends =
                [pos2(frame.left(), points[0].y), pos2(frame.right(), points[points.len() - 1].y)];
            ui.painter().line([&ends[..1], &points, &ends[1..]].concat(), (1.5, GOLD));
        }
    }
    for (index, point) in points.into_iter().enumerate() {
        let handle = ui.interact(
            Rect::from_center_size(point, vec2(14.0, 14.0)),
            response.id.with(index),
            Sense::DRAG,
        );
        ui.painter().circle(
            point,
            if handle.hovered() { 5.0 } else { 3.5 },
            Color32::WHITE,
            (1.0, Color32::BLACK),
        );
        let Some(pointer) =
            handle.interact_pointer_pos().filter(|_| handle.drag_delta() != egui::Vec2::ZERO)
        else {
            continue;
        };
        let share = |along: f32| (f64::from(along).clamp(0.0, 1.0) * 200.0).round() / 200.0;
        let (least, most) = (
            index.checked_sub(1).map_or(0.0, |before| keys[before].0),
            keys.get(index + 1).map_or(end, |next| next.0),
        );
        keys[index].0 =
            rounded(share((pointer.x - area.left()) / area.width()) * end).max(least).min(most);
        if numbers.is_some() {
            keys[index].1 =
                rounded(share((area.bottom() - pointer.y) / area.height()) * top).into();
        }
    }
}

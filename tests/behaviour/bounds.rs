//! The four things that bounds can do.

use crate::support::*;

/// A ball of radius 0.5 that leaves the middle of a box 4 wide at 1 unit a second.
fn leaving(mode: &str) -> Both {
    Both::new(&format!(
        "bounds = {{ min = [-2, -2, -2], max = [2, 2, 2], mode = '{mode}' }}
        particle.a = {{ radius = 0.5 }}
        emitter = [{{ particle = 'a', count = 1, velocity = [1, 0, 0] }}]"
    ))
}

#[test]
fn it_bounces_when_its_edge_touches() {
    assert_at(leaving("bounce").at(2.0).one("a").position, [1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn it_wraps_once_wholly_outside() {
    let mut both = leaving("wrap");
    assert_at(both.at(2.4).one("a").position, [2.4, 0.0, 0.0], 1e-3);
    assert_at(both.at(2.6).one("a").position, [-2.4, 0.0, 0.0], 1e-3);
}

#[test]
fn it_is_recycled_at_its_emitter() {
    let mut both = leaving("recycle");
    assert_at(both.at(2.4).one("a").position, [2.4, 0.0, 0.0], 1e-3);
    assert_at(both.at(3.0).one("a").position, [0.5, 0.0, 0.0], 0.02);
}

#[test]
fn it_is_removed_once_wholly_outside() {
    let mut both = leaving("remove");
    assert_eq!(both.at(2.4).counts(), [1, 1, 0]);
    assert_eq!(both.at(2.6).counts(), [0, 1, 0]);
}

#[test]
fn six_walls_hold_fast_balls() {
    let mut both = Both::new(
        "bounds = { min = [-2, -1, -3], max = [2, 1, 3] }
        particle.a = { radius = 0.25 }
        emitter = [{ particle = 'a', count = 2000, speed = 50 }]",
    );
    for ball in both.at(3.0).all("a") {
        assert!(ball.position.abs().cmple([1.75, 0.75, 2.75].into()).all());
        assert_near(ball.velocity.length(), 50.0, 1e-3);
    }
}

#[test]
fn the_volume_can_be_what_the_camera_sees() {
    let mut both = Both::new(
        "camera = { position = [0, 0, 10], fov = 90 }
        bounds = { depth = 30, aspect = 2, mode = 'remove' }
        particle = { up = {}, right = {}, away = {} }
        emitter = [
            { particle = 'up', count = 1, velocity = [0, 10, 0] },
            { particle = 'right', count = 1, velocity = [10, 0, 0] },
            { particle = 'away', count = 1, velocity = [0, 0, -5] },
        ]",
    );
    for (kind, leaves) in [("up", 1.0), ("right", 2.0), ("away", 4.0)] {
        assert_eq!([-0.05, 0.05].map(|lag| both.at(leaves + lag).all(kind).len()), [1, 0]);
    }
}

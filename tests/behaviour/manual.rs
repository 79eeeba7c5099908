//! The scenes in the manual. Its Rust is run as documentation tests.

use starshell::Runner;

use crate::support::*;

#[test]
fn every_scene_in_the_manual_shows_something() {
    let pages = std::fs::read_dir("docs")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain(["README.md".into()]);
    let mut scenes = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for block in std::fs::read_to_string(&page).unwrap().split("```toml\n").skip(1) {
            let plan = plan(&format!("density = 0.05\n{}", block.split("```").next().unwrap()));
            let mut runner = Runner::new(&plan, None).unwrap();
            for effect in plan.scene().effects().iter().filter(|_| plan.scene().cues().is_empty()) {
                runner.director().fire(effect, Default::default()).unwrap();
            }
            assert!(
                (1..=7).any(|second| total(&light(&mut runner, second.into(), [64, 36])) > 0.0),
                "{block}"
            );
            scenes += 1;
        }
    }
    assert!(scenes >= 10);
}

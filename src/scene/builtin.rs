//! The scenes and effects that are embedded in the binary.

/// A scene or an effect as the text of its file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BuiltIn {
    /// What it is called.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

impl BuiltIn {
    /// What it shows: the comment that opens the file.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! embed {
    ($folder:literal: $($name:literal)*) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../", $folder, "/", $name, ".toml")) }),*]
    };
}

/// The built-in scenes.
pub const SCENES: &[BuiltIn] = embed!("scenes":
    "fireworks" "finale" "catalogue" "perspective" "box" "fountain" "edges-remove" "edges-recycle"
    "edges-wrap" "edges-bounce" "friction" "ship" "kinematics" "sprite" "wells" "galaxy"
    "campfire" "rain" "confetti" "trails" "debris" "dissolve"
);

/// The built-in effects. `shell` is the lift that the aerial ones extend.
pub const EFFECTS: &[BuiltIn] = embed!("effects":
    "shell" "peony" "dahlia" "chrysanthemum" "willow" "kamuro" "palm" "crossette" "ring" "heart"
    "pistil" "strobe" "crackle" "color-change" "multi-break" "comet" "mine" "fountain" "waterfall"
    "salute" "cake" "brocade" "glitter" "popcorn" "falling-leaves" "horsetail" "spider" "time-rain"
    "ghost" "bees" "whirl" "pearl" "candle" "flame" "strobe-pot" "fireball"
);

/// The files of the built-in parts, which effects are made from. The first has the parameters that
/// all of them share.
pub const PARTS: &[BuiltIn] = embed!("effects/parts":
    "shared" "rises" "patterns" "stars" "trails" "endings" "ground"
);

/// The vocabulary of descriptions.
pub const WORDS: &str = include_str!("../../effects/words/vocabulary.toml");

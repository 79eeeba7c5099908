//! The tuning as it was before each gesture.

use super::tuning::Tuned;

#[derive(Debug, Default)]
pub struct Undo {
    earlier: Vec<Tuned>,
    /// As it stood when the last gesture ended.
    settled: Tuned,
    undone: Vec<Tuned>,
}

impl Undo {
    /// With nothing to undo, from `tuned` on.
    pub fn starting_at(tuned: Tuned) -> Self {
        Self { settled: tuned, ..Self::default() }
    }

    /// Notes that a gesture has ended with `tuned`.
    pub fn settle(&mut self, tuned: Tuned) {
        if tuned != self.settled {
            self.earlier.push(std::mem::replace(&mut self.settled, tuned));
            self.undone.clear();
        }
    }

    /// Whether there is a gesture to undo, and one to redo.
    pub fn offers(&self) -> [bool; 2] {
        [!self.earlier.is_empty(), !self.undone.is_empty()]
    }

    /// The tuning one gesture `back`, or else one on.
    pub fn step(&mut self, back: bool) -> Option<Tuned> {
        let Self { earlier, settled, undone } = self;
        let (from, to) = if back { (earlier, undone) } else { (undone, earlier) };
        to.push(std::mem::replace(settled, from.pop()?));
        Some(settled.clone())
    }
}

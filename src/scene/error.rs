//! Mistakes in a scene, with the file, line and cause.

use std::fmt;
use std::ops::Range;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

/// A mistake in a scene. It displays as `file:line: cause`, and miette can show the line itself.
#[derive(Debug)]
pub struct SceneError {
    cause: String,
    place: Option<Box<Place>>,
}

#[derive(Debug)]
struct Place {
    source: NamedSource<String>,
    span: Range<usize>,
    line: usize,
}

impl SceneError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), place: None }
    }

    pub(super) fn at(cause: String, file: &str, text: &str, span: Range<usize>) -> Self {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        let source = NamedSource::new(file, text.to_owned());
        Self { cause, place: Some(Box::new(Place { source, span, line })) }
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The line of the mistake, counted from 1, if it is in a file.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(formatter, "{}:{}: ", place.source.name(), place.line)?;
        }
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for SceneError {}

impl Diagnostic for SceneError {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.place.as_ref()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.place.as_ref()?.span.clone();
        Some(Box::new(std::iter::once(LabeledSpan::underline(span))))
    }
}

/// Says that there is no `what` called `name`, and offers the nearest of the `known` names.
pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    let distance = |other: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), other);
    let comparable = known.iter().copied().filter(|other| other.len().abs_diff(name.len()) <= 8);
    match comparable.min_by_key(distance) {
        Some(nearest) if distance(&nearest) <= 1 + name.len() / 3 => {
            format!("unknown {what} `{name}`; did you mean `{nearest}`?")
        }
        _ if known.is_empty() || known.len() > 40 => format!("unknown {what} `{name}`"),
        _ => format!("unknown {what} `{name}`; there is: {}", known.join(", ")),
    }
}

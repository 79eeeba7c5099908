//! The `starshell` command. It uses only the library's public API.

mod args;
mod commands;
mod export;
mod output;
mod overlay;
mod setup;
mod stage;
mod stats;
mod viewer;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use miette::{GraphicalReportHandler, GraphicalTheme};

/// How a command ended, if it did its work.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Done,
    Different,
}

fn main() -> ExitCode {
    let arguments = args::Arguments::parse();
    output::clean_up_on_interrupt();
    match commands::run(arguments) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Different) => ExitCode::from(1),
        Err(error) => {
            let theme = if std::io::stderr().is_terminal() {
                GraphicalTheme::default()
            } else {
                GraphicalTheme::none()
            };
            output::say(explain(error.as_ref(), theme).trim_end());
            ExitCode::from(2)
        }
    }
}

/// `error` with the line that it is on, if it is in a scene.
fn explain(error: &dyn miette::Diagnostic, theme: GraphicalTheme) -> String {
    let mut text = String::new();
    let rendered = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut text, error);
    // A generated scene can be one very long line.
    let shortened =
        text.lines().map(|line| line.chars().take(600).chain(['\n']).collect::<String>());
    rendered.map_or_else(|_| error.to_string(), |()| shortened.collect())
}

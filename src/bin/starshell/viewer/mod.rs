#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{0}")]
pub struct NoWindow(String);
pub fn run(_: &crate::args::View, _: &crate::args::Common, _: bool) -> miette::Result<()> {
    Err(NoWindow("no".into()).into())
}

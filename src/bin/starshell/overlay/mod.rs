pub struct Annotated;
impl Annotated {
    pub fn new(
        _: &starshell::Plan,
        _: &crate::args::Common,
        _: crate::args::Picture,
        _: u64,
    ) -> miette::Result<Self> {
        Ok(Self)
    }
    pub fn picture(&mut self, _: &starshell::Shot) -> miette::Result<starshell::image::RgbaImage> {
        miette::bail!("")
    }
}

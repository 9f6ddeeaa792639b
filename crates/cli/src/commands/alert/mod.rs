//! `crashloop alert`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(crate) struct Flags {}

impl Flags {
    pub(crate) fn run(self) -> Result<std::process::ExitCode> {
        Err(Error::Usage("alert is not built yet".into()))
    }
}

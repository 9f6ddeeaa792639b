//! `crashloop explain`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(crate) struct Flags {}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        Err(Error::Usage("explain is not built yet".into()))
    }
}

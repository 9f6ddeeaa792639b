//! `crashloop man`

use std::io;

use clap::Command;
use clap_mangen::Man;

use crate::error::{Error, Result};

/// One page for the program and all its commands.
pub(super) fn page(program: Command) -> Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let render = || -> io::Result<Vec<u8>> {
        let mut roff = Vec::new();
        let man = Man::new(program.clone());
        man.render_title(&mut roff)?;
        man.render_name_section(&mut roff)?;
        man.render_synopsis_section(&mut roff)?;
        man.render_extra_section(&mut roff)?;
        for command in program.get_subcommands() {
            let man = Man::new(command.clone());
            let mut sections = Vec::new();
            man.render_synopsis_section(&mut sections)?;
            man.render_description_section(&mut sections)?;
            man.render_options_section(&mut sections)?;
            if command.get_after_help().is_some() {
                man.render_extra_section(&mut sections)?;
            }
            // A command's sections become the subsections of one.
            let sections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
            let heading = command.get_name().to_uppercase();
            roff.extend(format!(".SH \"CRASHLOOP {heading}\"\n{sections}").bytes());
        }
        Ok(roff)
    };
    let roff = render().map_err(|error| Error::input("the manual page", error))?;
    Ok(String::from_utf8_lossy(&roff)
        .replace(".SH EXTRA", ".SH NOTES")
        .replace(".SS EXTRA", ".SS NOTES"))
}

//! Gets, through the library alone, the JSON that these two commands print:
//!
//! ```sh
//! crashloop when 5 --run 5s --kubernetes 1.34 -o json
//! echo 'cart-6b9c-k2p 0/1 CrashLoopBackOff 4 (56s ago) 2m34s' | crashloop explain -o json
//! ```
//!
//! Run it with `cargo run --example same_as_the_command`.

use std::error::Error;

use crashloop_kernel::{Container, Setup};
use crashloop_report::explain::{Explain, Paste};
use crashloop_report::{Case, Format, Goal, Question, Sampling, Source, When};

pub(crate) const ROW: &str = "cart-6b9c-k2p 0/1 CrashLoopBackOff 4 (56s ago) 2m34s";

pub(crate) fn when() -> Result<String, Box<dyn Error>> {
    let app = Container::new("app").with_run("5s".parse()?);
    let case = Case::new(Setup::new(vec![app]).with_version("1.34".parse()?))?;
    let report = When::new(Goal::Restarts(5)).ask(&case, &Sampling::default())?;
    Ok(report.render(Format::Json)?)
}

pub(crate) fn explain() -> Result<String, Box<dyn Error>> {
    let paste = Paste::read(&Source::new("the paste", ROW)?)?;
    let report = Explain::new().ask(&paste, &Sampling::default())?;
    Ok(report.render(Format::Json)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}{}", when()?, explain()?);
    Ok(())
}

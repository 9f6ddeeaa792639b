//! `crashloop explain`

mod advice;
mod clock;
mod data;
mod evidence;
mod finding;
mod input;
mod page;
mod prose;

use crashloop_analysis::explain::{Explainer, Interval, Options};
use crashloop_kernel::{Curve, KubeletConfig};
use crashloop_kube::paste::{Pod, Timestamp};

use crate::error::{Error, Result};
use crate::flags::{ClusterFlags, SampleFlags};
use crate::output::{self, Format, OutputFlags, Remarks, words};
use finding::Question;
use input::InputFlags;

const EXAMPLES: &str = "\
Examples:
  kubectl get pods -A | crashloop explain
  kubectl describe pod orders-7d9 | crashloop explain --now now
  crashloop explain incident.txt --to 20
  crashloop explain --restarts 9 --ago 86s --age 24m";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("kubernetes", |arg| arg.help("The cluster's version [default: old and new kubelets are both allowed for]")))]
#[command(mut_arg("trials", |arg| arg.help("How many pods stand for each kind of loop, from 800 to 100000 [default: 4800]")))]
#[command(mut_arg("percentile", |arg| arg.hide(true)))]
pub(crate) struct Flags {
    /// Also say when RESTARTS will reach this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    to: Option<u32>,
    /// When the paste was taken, such as 2024-03-04T10:08:00Z, or `now` for this machine's clock
    #[arg(long, value_name = "TIME", value_parser = clock::parse_now)]
    now: Option<Timestamp>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    sample: SampleFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let mut remarks = Remarks::default();
        let options = self.options(&mut remarks)?;
        let explainer =
            Explainer::new(&options).map_err(|error| Error::input("the kubelet's flags", error))?;
        let paste = self.input.read(&mut remarks)?;

        let newest = paste.pods.iter().filter_map(Pod::newest_timestamp).max();
        clock::check(self.now, newest)?;
        let question = Question { explainer: &explainer, now: self.now, newest, target: self.to };
        let findings = question.about_all(&paste.pods);

        let assumed = assumed(&options, &explainer);
        match self.output.format {
            Format::Json => output::print_json(data::json(&findings, &paste, &assumed, &remarks))?,
            Format::Csv => {
                output::print(&data::table(&findings).csv()?)?;
                output::remark("assumed", &format!("{assumed}."));
            }
            format => output::print(&page::page(&findings, &paste, &assumed, format))?,
        }
        remarks.print();
        Ok(())
    }

    fn options(&self, remarks: &mut Remarks) -> Result<Options> {
        if self.sample.percentile.is_some() {
            return Err(Error::input(
                "--percentile",
                "explain gives ranges, not spreads; leave it out",
            ));
        }
        self.sample.start()?;
        let (_, kubelet) = self.cluster.resolve(remarks)?;
        let is_given = kubelet != KubeletConfig::default() || self.cluster.kubelet_config.is_some();
        let mut options = Options::default();
        options.version = self.cluster.kubernetes;
        options.kubelet = is_given.then_some(kubelet);
        options.seed = self.sample.seed;
        options.trials = self.sample.trials.unwrap_or(options.trials);
        Ok(options)
    }
}

/// What was taken for granted about the cluster.
fn assumed(options: &Options, explainer: &Explainer) -> String {
    let kubelet = options.kubelet.clone().unwrap_or_default();
    let versions = explainer.versions();
    let mut curves: Vec<Curve> = versions.iter().filter_map(|&v| kubelet.curve(v).ok()).collect();
    curves.dedup();
    let waits = |curve: &Curve| match curve.first == curve.cap {
        true => format!("waits of {}", curve.cap),
        false => format!("waits of {} doubling to {}", curve.first, curve.cap),
    };
    let waits = curves.iter().map(waits).collect::<Vec<_>>().join(" or ");
    match versions {
        [version] => format!("Kubernetes {version}, {waits}"),
        _ => format!("any kubelet version (--kubernetes narrows the ranges), {waits}"),
    }
}

/// `4s to 16s`
fn times(interval: Interval) -> String {
    words::range(
        words::about(interval.low.as_secs_f64()),
        words::about(interval.high.as_secs_f64()),
    )
}

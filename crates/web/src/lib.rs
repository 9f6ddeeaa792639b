//! Passes the questions of the web page to the library, and its answers back.
//!
//! A [`Request`] is one of the page's forms as it was filled in. The reply comes as several
//! [`Part`]s, so that the answer shows before the slower chart and table are ready. Both cross to
//! JavaScript as JSON, whose types are in `web/src/protocol.ts`.

mod ask;
mod blocks;
mod check;
mod command;
mod form;
mod paste;
mod reply;

use serde::Deserialize;

pub use blocks::{Block, Span, Style};
use form::Form;
pub use reply::{Column, Part, Problem};

/// One of the page's forms, as it was filled in.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    job: Job,
    /// The name and text of each field that is not blank. Most are named as the command's flags.
    fields: Vec<(String, String)>,
    /// What was pasted.
    text: String,
    /// The browser's clock, in seconds since 1970.
    clock: i64,
    /// In pixels.
    chart_width: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    Paste,
    Ask,
    Check,
}

impl Request {
    /// Hands each part of the reply to `send` as soon as it is ready. A problem is the last part.
    pub fn reply(&self, send: &mut dyn FnMut(Part)) {
        let job = match self.job {
            Job::Paste => paste::reply,
            Job::Ask => ask::reply,
            Job::Check => check::reply,
        };
        if let Err(problem) = Form::read(&self.fields).and_then(|form| job(self, form, send)) {
            send(Part::Problem(problem));
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod worker {
    #![allow(unreachable_pub, reason = "JavaScript reaches it")]

    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_name = postMessage)]
        fn post_message(json: &str);
    }

    /// Reads a request from JSON, and posts each part of the reply to the page as JSON.
    #[wasm_bindgen]
    pub fn reply(request: &str) -> Result<(), JsError> {
        let request: super::Request = serde_json::from_str(request)?;
        let mut sent = Ok(());
        request.reply(&mut |part| match serde_json::to_string(&part) {
            Ok(json) => post_message(&json),
            Err(error) => sent = Err(error),
        });
        Ok(sent?)
    }
}

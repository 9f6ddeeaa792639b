//! Passes the questions of the web page to the library, and its answers back.
//!
//! A request is one of the page's forms as it was filled in. The reply comes as several parts,
//! so that the answer shows before the slower chart and table are ready. Both cross to JavaScript
//! as JSON, whose types are in `web/src/protocol.ts`.

mod ask;
mod blanks;
mod check;
mod choices;
mod cron;
mod form;
mod paste;
mod reply;
mod request;
mod rollout;
mod study;

use form::Form;
use reply::{Part, Sink};
use request::{Job, Request};

/// Reads a request from JSON, and hands each part of the reply to `send` as JSON, as soon as it is
/// ready. A problem is the last part.
///
/// # Errors
/// If the JSON is not a request.
pub fn reply(request: &str, send: &mut dyn FnMut(&str)) -> serde_json::Result<()> {
    let mut sent = Ok(());
    answer(&serde_json::from_str(request)?, &mut |part| match serde_json::to_string(&part) {
        Ok(json) => send(&json),
        Err(error) => sent = Err(error),
    });
    sent
}

fn answer(request: &Request, send: Sink<'_>) {
    let job = match request.job {
        Job::Paste => paste::reply,
        Job::Ask => ask::reply,
        Job::Rollout => rollout::reply,
        Job::Check => check::reply,
    };
    let replied = Form::read(&request.fields)
        .and_then(|mut form| job(request, &mut form, send).map_err(|error| form.blame(&error)));
    if let Err(problem) = replied {
        send(Part::Problem(problem.with_better_job(request)));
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

    /// Posts each part of the reply to the page.
    #[wasm_bindgen]
    pub fn reply(request: &str) -> Result<(), JsError> {
        Ok(super::reply(request, &mut post_message)?)
    }
}

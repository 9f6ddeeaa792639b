//! Writes the JavaScript that calls the WebAssembly: `bindgen MODULE.wasm FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but this needs no installing and builds much sooner.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}

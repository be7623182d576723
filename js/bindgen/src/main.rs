//! `bpmn-bindgen WASM FOLDER` writes the glue as a script, which the package can run once for each instance.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, wasm, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("give WASM and FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).no_modules(true)?.typescript(true).remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}

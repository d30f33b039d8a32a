//! Capy as WebAssembly. Data crosses as JSON, and `lib/library.js` gives it its public form.

use capy::{Builder, Limits, Source};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The JSON of a report and its diagnostics, which is thrown as a string.
pub struct Thrown(String);

impl From<capy::Error> for Thrown {
    fn from(error: capy::Error) -> Self {
        Self(json!([error.to_string(), error.diagnostics()]).to_string())
    }
}

impl From<serde_json::Error> for Thrown {
    fn from(error: serde_json::Error) -> Self {
        capy::Error::new(capy::Code::Input, error.to_string()).into()
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0.into()
    }
}

#[wasm_bindgen]
pub struct Loaded(capy::Library);

#[wasm_bindgen]
impl Loaded {
    /// `source` is the library's text or, with `is_name`, the name of a bundled one.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &str, is_name: bool, classic: bool, limits: &str, risks: Vec<String>) -> Result<Self, Thrown> {
        let limits: Limits = serde_json::from_str(limits)?;
        let builder = capy::Library::builder().classic(classic).limits(limits);
        let source = if is_name { Source::bundled(source)? } else { source.into() };
        Ok(Self(risks.into_iter().fold(builder, Builder::allow_risk).load(source)?))
    }

    pub fn id(&self) -> String {
        self.0.id().to_owned()
    }

    pub fn run(&self, script: Vec<u8>) -> Result<String, Thrown> {
        Ok(self.0.run(Source::from_bytes("", script)?)?)
    }

    pub fn generate(&self, script: Vec<u8>, args: Vec<String>) -> Result<String, Thrown> {
        Ok(output(&self.0.job().args(args).run(Source::from_bytes("", script)?)?))
    }

    pub fn call(&self, name: &str, inputs: &str) -> Result<String, Thrown> {
        Ok(output(&self.0.job().call(name, &serde_json::from_str(inputs)?)?))
    }

    pub fn check(&self, script: Vec<u8>) -> Result<String, Thrown> {
        Ok(json!(self.0.job().check(Source::from_bytes("", script)?)?).to_string())
    }

    pub fn brief(&self) -> String {
        self.0.brief()
    }

    pub fn grammar(&self, format: &str) -> Result<String, Thrown> {
        Ok(self.0.grammar(format.parse()?)?)
    }

    pub fn describe(&self) -> String {
        json!(self.0.describe()).to_string()
    }
}

fn output(output: &capy::Output) -> String {
    let files: serde_json::Map<_, _> =
        output.files.iter().map(|file| (file.path.to_string(), json!(file.text))).collect();
    json!({"main": output.main, "files": files, "warnings": output.warnings}).to_string()
}

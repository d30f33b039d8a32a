//! Capy for Python. Every call that can take time lets go of the GIL.

mod convert;

use std::path::PathBuf;
use std::sync::Arc;

use capy::{Builder, Limits, Source, SystemHost, catalog};
use pyo3::prelude::*;

use convert::{Raise, from_python, output, to_python};

/// A library that has passed every check. Any number of threads may run it at once.
#[pyclass(frozen, module = "capy")]
struct Library(capy::Library);

#[pymethods]
impl Library {
    /// Loads a library from its text. It can read nothing else, but for the bundled libraries.
    #[new]
    #[pyo3(signature = (text, *, classic = false, limits = None, allow_risk = Vec::new()))]
    fn new(
        py: Python<'_>,
        text: &str,
        classic: bool,
        limits: Option<Bound<'_, PyAny>>,
        allow_risk: Vec<String>,
    ) -> PyResult<Self> {
        let (builder, _) = builder(classic, limits, allow_risk)?;
        py.detach(|| builder.load(text)).map(Self).raise(py)
    }

    /// Loads a bundled library, or one in a folder of `CAPY_LIBS`.
    #[staticmethod]
    #[pyo3(signature = (name, *, limits = None, allow_risk = Vec::new()))]
    fn named(py: Python<'_>, name: &str, limits: Option<Bound<'_, PyAny>>, allow_risk: Vec<String>) -> PyResult<Self> {
        let (builder, limits) = builder(false, limits, allow_risk)?;
        let entry = || catalog::find(name).ok_or_else(|| catalog::unknown(name));
        py.detach(|| load(builder, entry()?.source(&limits)?)).raise(py)
    }

    /// Loads a library whose imports, and whose scripts' includes, may lead anywhere below its own folder.
    #[staticmethod]
    #[pyo3(signature = (path, *, classic = false, limits = None, allow_risk = Vec::new()))]
    fn from_file(
        py: Python<'_>,
        path: PathBuf,
        classic: bool,
        limits: Option<Bound<'_, PyAny>>,
        allow_risk: Vec<String>,
    ) -> PyResult<Self> {
        let (builder, limits) = builder(classic, limits, allow_risk)?;
        py.detach(|| load(builder, Source::read(&path, limits.library_bytes)?)).raise(py)
    }

    /// Libraries with one id give the same output.
    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    /// Runs a script and gives its main output. For a library that writes several files, use `generate`.
    fn run(&self, py: Python<'_>, script: &str) -> PyResult<String> {
        py.detach(|| self.0.run(script)).raise(py)
    }

    /// Runs a script and gives all its files and warnings.
    #[pyo3(signature = (script, *, args = Vec::new()))]
    fn generate<'py>(&self, py: Python<'py>, script: &str, args: Vec<String>) -> PyResult<Bound<'py, PyAny>> {
        output(py, py.detach(|| self.0.job().args(args).run(script)).raise(py)?)
    }

    /// Gives what one statement of a function would. The inputs are bound as values, never pasted into a script.
    fn call<'py>(&self, py: Python<'py>, function: &str, inputs: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let inputs = from_python(&inputs)?;
        output(py, py.detach(|| self.0.job().call(function, &inputs)).raise(py)?)
    }

    /// Checks a script without running it, and gives its warnings.
    fn check<'py>(&self, py: Python<'py>, script: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &py.detach(|| self.0.job().check(script)).raise(py)?)
    }

    /// What a model must read to write a script.
    fn brief(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.brief())
    }

    /// A grammar, in `lark` or `gbnf`, that keeps a model to the library's statements.
    fn grammar(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        py.detach(|| self.0.grammar(format.parse()?)).raise(py)
    }

    /// The functions and types as data.
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &py.detach(|| self.0.describe()))
    }
}

fn builder(classic: bool, limits: Option<Bound<'_, PyAny>>, risks: Vec<String>) -> PyResult<(Builder, Limits)> {
    let limits = limits.as_ref().map(from_python).transpose()?.unwrap_or_default();
    let builder = capy::Library::builder().classic(classic).limits(limits);
    Ok((risks.into_iter().fold(builder, Builder::allow_risk), limits))
}

fn load(builder: Builder, source: Source<'_>) -> Result<Library, capy::Error> {
    let host = source.folder().into_iter().fold(SystemHost::default(), SystemHost::workspace);
    builder.host(Arc::new(host)).load(source).map(Library)
}

/// Runs the command that `arguments` spell, and gives its exit status.
#[cfg(feature = "commands")]
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    let status = py.detach(|| capy::cli::main(arguments));
    // An `ExitCode` can be compared, but not read.
    (0..=u8::MAX).find(|&number| status == number.into()).unwrap_or(1)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::Library;
    #[cfg(feature = "commands")]
    #[pymodule_export]
    use super::main;
}

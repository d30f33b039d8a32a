//! Capy's results as Python's values, and back.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The module whose classes hold results.
const DATA: &str = "capy._data";

pub(crate) trait Raise<T> {
    /// Turns a failure into a `capy.Error`.
    fn raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, capy::Error> {
    fn raise(self, py: Python<'_>) -> PyResult<T> {
        self.or_else(|error| {
            let arguments = (error.to_string(), to_python(py, &error.diagnostics())?);
            Err(PyErr::from_value(py.import(DATA)?.call_method1("Error", arguments)?))
        })
    }
}

pub(crate) fn output(py: Python<'_>, output: capy::Output) -> PyResult<Bound<'_, PyAny>> {
    let files = output.files.iter().map(|file| (file.path.as_str(), &file.text)).into_py_dict(py)?;
    py.import(DATA)?.call_method1("Output", (output.main, files, to_python(py, &output.warnings)?))
}

pub(crate) fn to_python<'py>(py: Python<'py>, data: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::to_string(data).map_err(value_error)?,))
}

/// It goes through JSON, so that a number arrives as it would over MCP.
pub(crate) fn from_python<T: DeserializeOwned>(mapping: &Bound<'_, PyAny>) -> PyResult<T> {
    let py = mapping.py();
    let dict = py.import("builtins")?.call_method1("dict", (mapping,))?;
    let json = py.import("json")?.call_method("dumps", (dict,), Some(&[("allow_nan", false)].into_py_dict(py)?))?;
    serde_json::from_str(json.extract()?).map_err(value_error)
}

fn value_error(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

"""Capy turns scripts in a language that a library defines into code, config or markup."""

from ._data import Diagnostic, Error, Label, Limits, Output
from ._native import Library

__all__ = ["Diagnostic", "Error", "Label", "Library", "Limits", "Output"]

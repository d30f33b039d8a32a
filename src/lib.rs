//! Capy turns scripts in a language that a library defines into code, config or markup.

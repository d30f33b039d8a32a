//! The tools of the libraries that the operator named. A caller has this vocabulary and can bring no other.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{JsonObject, Tool};

use super::call::{ToolCall, out_input};
use super::loaded::Loaded;
use super::tool::{self, Inputs, MAX_NAME, portable_name};
use super::typed::TypedTool;
use super::{Config, delivery, script_tool};
use crate::{Code, Diagnostic, Error};

pub(super) const INSTRUCTIONS: &str = "These tools generate text from a fixed vocabulary. A tool that takes `script` \
    lists its statements in its description; write one statement a line. An error gives the line and what was \
    expected: fix it and call again. Each library's full reference is a resource.";

/// One served library.
#[derive(Clone)]
pub(super) struct Served {
    pub name: String,
    pub loaded: Arc<Loaded>,
}

/// The tools as they are between two reloads. A call keeps the menu that it started with.
pub(super) struct Menu {
    pub libraries: Vec<Served>,
    pub tools: Vec<Tool>,
    /// The files whose saving changes the vocabulary, which `out` must therefore never write.
    pub files: Vec<PathBuf>,
    routes: HashMap<String, Route>,
}

struct Route {
    tool: usize,
    library: usize,
    /// `None` for the tool that takes a script.
    function: Option<TypedTool>,
}

impl Menu {
    pub fn new(libraries: Vec<Served>, files: Vec<PathBuf>, config: &Config) -> Result<Self, Error> {
        let mut menu = Self { libraries: libraries.clone(), tools: Vec::new(), files, routes: HashMap::new() };
        for (index, Served { name, loaded }) in libraries.iter().enumerate() {
            let library = loaded.library()?;
            let description = script_tool::description(library);
            let inputs = script_tool::with_help(Inputs::default().text("script", "One statement a line"));
            menu.add(delivery::define_run_tool(name, &description, inputs, config), index, None)?;

            for function in library.describe().functions.iter().filter(|function| function.is_exported) {
                let prefix = if libraries.len() > 1 { format!("{name}_") } else { String::new() };
                let (tool, typed) = TypedTool::new(&(prefix + &portable_name(&function.name)), function, config)?;
                menu.add(tool, index, Some(typed))?;
            }
        }
        Ok(menu)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.routes.get(name).map(|route| &self.tools[route.tool])
    }

    pub fn library(&self, name: &str) -> Option<&Arc<Loaded>> {
        self.libraries.iter().find(|served| served.name == name).map(|served| &served.loaded)
    }

    /// `tool` is one of this menu's.
    pub fn prepare<'a>(&self, tool: &Tool, arguments: &'a JsonObject) -> Result<ToolCall<'a>, Error> {
        let route = &self.routes[&*tool.name];
        let (task, out) = match &route.function {
            Some(function) => function.task(tool, arguments),
            None => {
                tool::check_text_inputs(tool, arguments).map(|()| (script_tool::task(arguments), out_input(arguments)))
            }
        }
        .map_err(|message| Error::new(Code::Input, message))?;
        Ok(ToolCall { library: self.libraries[route.library].loaded.clone(), task, out })
    }

    fn add(&mut self, tool: Tool, library: usize, function: Option<TypedTool>) -> Result<(), Error> {
        let (name, route) = (tool.name.to_string(), Route { tool: self.tools.len(), library, function });
        let (code, message) = match self.routes.get(&name) {
            Some(first) => {
                let (first, second) = (self.owner(first), self.owner(&route));
                (Code::Duplicate, format!("{first} and {second} would both be the tool `{name}`"))
            }
            None if !(1..=MAX_NAME).contains(&name.len()) => {
                let owner = self.owner(&route);
                (
                    Code::Declaration,
                    format!("{owner} would be the tool `{name}`, but a name has 1 to {MAX_NAME} characters"),
                )
            }
            None => {
                self.tools.push(tool);
                self.routes.insert(name, route);
                return Ok(());
            }
        };
        let help = "a library's tool is named after its file, and a function's after the function; rename one";
        Err(Diagnostic::error(code, message).with_help(help).into())
    }

    fn owner(&self, route: &Route) -> String {
        match &route.function {
            Some(function) => function.owner.clone(),
            None => format!("the library `{}`", self.libraries[route.library].loaded.source.name()),
        }
    }
}

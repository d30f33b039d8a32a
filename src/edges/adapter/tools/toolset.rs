//! The tools of one or more servers at one moment.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use rmcp::model::Tool;

use super::names::{TakenNames, keyword};
use super::signature::Signature;
use crate::edges::adapter::secrets::Secrets;
use crate::edges::adapter::server::names_tool;
use crate::mcp::tool::portable_name;
use crate::wording::{nearest, quoted};
use crate::{Code, Diagnostic, Error, Library, Limits};

/// The tools of a connection. Its names and descriptions are free of secrets.
pub struct Toolset {
    pub(in crate::edges::adapter) name: String,
    pub(in crate::edges::adapter) description: String,
    pub(in crate::edges::adapter) signatures: Vec<Arc<Signature>>,
    pub(in crate::edges::adapter) limits: Limits,
    pub(in crate::edges::adapter) library: OnceLock<Result<Library, Error>>,
    by_keyword: HashMap<String, usize>,
    /// The server and the name of each listed tool, denied ones too.
    listed: Vec<(String, String)>,
}

/// What one server lists.
#[derive(Default)]
pub struct Offer {
    pub name: String,
    pub description: String,
    pub tools: Vec<Tool>,
    pub denied: Vec<Tool>,
    pub secrets: Secrets,
}

impl Toolset {
    /// The tools of a saved `tools/list`, with no server behind them. Of two with one name, the first counts.
    pub fn from_tools(name: &str, description: &str, tools: Vec<Tool>) -> Result<Self, Error> {
        let name = if name.is_empty() { "server" } else { name }.to_owned();
        Self::new(
            vec![Offer { name, description: description.to_owned(), tools, ..Offer::default() }],
            Limits::default(),
        )
    }

    pub(in crate::edges::adapter) fn new(mut offers: Vec<Offer>, limits: Limits) -> Result<Self, Error> {
        let mut owners: HashMap<String, usize> = HashMap::new();
        for offer in &mut offers {
            let mut seen = HashSet::new();
            offer.tools.retain(|tool| seen.insert(tool.name.clone()));
            offer.tools.iter().for_each(|tool| *owners.entry(tool.name.to_string()).or_default() += 1);
        }
        if owners.is_empty() {
            let denied = if offers.iter().all(|offer| offer.denied.is_empty()) { "" } else { " but denied ones" };
            return Err(Error::new(Code::Input, format!("the server has no tools{denied}")));
        }
        let tools = || offers.iter().flat_map(|offer| offer.tools.iter().map(move |tool| (offer, &*tool.name)));
        let in_full = |(offer, tool): (&Offer, &str)| format!("{}.{tool}", offer.name);
        let spelled: Vec<_> = tools().map(|it| if offers.len() > 1 { in_full(it) } else { it.1.to_owned() }).collect();
        let mut keywords = TakenNames::default().claim_all(spelled.iter().map(String::as_str), keyword).into_iter();
        let mut direct_names = TakenNames::default();
        tools().filter(|(_, tool)| owners[*tool] == 1).for_each(|(_, tool)| drop(direct_names.claim(tool)));

        let mut signatures = Vec::new();
        for (index, offer) in offers.iter().enumerate() {
            let secrets = Arc::new(offer.secrets.clone());
            for (tool, keyword) in offer.tools.iter().zip(&mut keywords) {
                let direct_name = match owners[&*tool.name] {
                    1 => tool.name.to_string(),
                    _ => direct_names.claim(&format!("{}_{}", portable_name(&offer.name), tool.name)),
                };
                let server = (index, offer.name.clone());
                signatures.push(Arc::new(Signature::new(tool.clone(), server, keyword, direct_name, secrets.clone())));
            }
        }
        let listed = offers.iter().flat_map(|offer| {
            offer.tools.iter().chain(&offer.denied).map(|tool| (offer.name.clone(), tool.name.to_string()))
        });
        let descriptions: Vec<_> = offers.iter().map(|offer| offer.secrets.prose(&offer.description)).collect();
        Ok(Self {
            name: offers.iter().map(|offer| offer.name.as_str()).collect::<Vec<_>>().join("_"),
            description: descriptions.join(" ").trim().to_owned(),
            by_keyword: signatures.iter().map(|tool| tool.keyword.clone()).zip(0..).collect(),
            listed: listed.collect(),
            library: OnceLock::new(),
            signatures,
            limits,
        })
    }

    /// The tools as their servers gave them, in that order.
    pub fn tools(&self) -> impl ExactSizeIterator<Item = &Tool> {
        self.signatures.iter().map(|signature| &signature.tool)
    }

    /// Whether `glob` matches a tool that a server lists, even a denied one. If not, it is probably misspelt.
    pub fn lists(&self, glob: &str) -> bool {
        glob == "all" || self.listed.iter().any(|(server, tool)| names_tool(glob, server, tool))
    }

    /// The tool that a script spells as `keyword`.
    pub(in crate::edges::adapter) fn spelled(&self, keyword: &str) -> Option<&Arc<Signature>> {
        self.by_keyword.get(keyword).map(|&position| &self.signatures[position])
    }

    /// The tool with this spelling in a script, or else with this name for a client.
    pub(in crate::edges::adapter) fn named(&self, name: &str) -> Result<&Arc<Signature>, Diagnostic> {
        let direct = self.signatures.iter().find(|tool| tool.direct_name == name);
        self.spelled(name).or(direct).ok_or_else(|| self.unknown(name))
    }

    pub(in crate::edges::adapter) fn unknown(&self, name: &str) -> Diagnostic {
        let without_server = self.signatures.iter().find(|tool| tool.tool.name == name).map(|tool| &*tool.keyword);
        let meant = without_server.or_else(|| nearest(name, self.by_keyword.keys().map(String::as_str)));
        let help =
            meant.map_or("`help WORD` searches the tools".to_owned(), |meant| format!("did you mean `{meant}`?"));
        Diagnostic::error(Code::Input, format!("there is no tool {}", quoted(name))).with_help(help)
    }
}

//! What is known of tools without calling them: their schemas, who may call them, and how a model is told of them.

mod binding;
pub(super) mod brief;
mod fields;
mod grants;
mod help;
pub(super) mod names;
pub(super) mod shape;
pub(super) mod signature;
pub(super) mod sketch;
mod toolset;
mod validation;
mod vocabulary;

pub use grants::Grants;
pub(super) use toolset::Offer;
pub use toolset::Toolset;
pub(super) use vocabulary::Vocabulary;

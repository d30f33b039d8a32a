//! The requests that the server answers about a text.

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::request::{self, Request};
use lsp_types::{self as lsp, CompletionItemKind as ItemKind, SemanticTokenType as TokenType};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::documents::{Document, OpenDocuments};
use super::{navigation, refusal, script};
use crate::outline::{Suggestion, Suggestions};

/// How the protocol names each [`TokenKind`](crate::outline::TokenKind), in the same order.
const KINDS: [(TokenType, ItemKind); 10] = [
    (TokenType::KEYWORD, ItemKind::KEYWORD),
    (TokenType::FUNCTION, ItemKind::FUNCTION),
    (TokenType::TYPE, ItemKind::CLASS),
    (TokenType::VARIABLE, ItemKind::VARIABLE),
    (TokenType::PROPERTY, ItemKind::PROPERTY),
    (TokenType::ENUM_MEMBER, ItemKind::ENUM_MEMBER),
    (TokenType::STRING, ItemKind::TEXT),
    (TokenType::NUMBER, ItemKind::VALUE),
    (TokenType::OPERATOR, ItemKind::OPERATOR),
    (TokenType::COMMENT, ItemKind::TEXT),
];

/// The editor asks again as more is typed, so a longer list would only cost time.
const MAX_COMPLETIONS: usize = 200;

pub(super) fn capabilities() -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = lsp::SemanticTokensOptions {
        legend: lsp::SemanticTokensLegend {
            token_types: KINDS.map(|(name, _)| name).into(),
            token_modifiers: vec![lsp::SemanticTokenModifier::DECLARATION],
        },
        range: Some(true),
        full: Some(lsp::SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let rename = lsp::RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let fixes =
        lsp::CodeActionOptions { code_action_kinds: Some(vec![lsp::CodeActionKind::QUICKFIX]), ..Default::default() };
    let trigger_characters = Some(["=", "."].map(String::from).into());
    lsp::ServerCapabilities {
        position_encoding: Some(lsp::PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(lsp::CompletionOptions { trigger_characters, ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(lsp::OneOf::Left(true)),
        references_provider: Some(lsp::OneOf::Left(true)),
        rename_provider: Some(lsp::OneOf::Right(rename)),
        document_symbol_provider: Some(lsp::OneOf::Left(true)),
        code_action_provider: Some(fixes.into()),
        semantic_tokens_provider: Some(tokens.into()),
        document_formatting_provider: Some(lsp::OneOf::Left(true)),
        ..Default::default()
    }
}

pub(super) fn answer(documents: &mut OpenDocuments, method: &str, params: Value) -> Result<Value, ResponseError> {
    match method {
        request::Completion::METHOD => respond::<request::Completion>(params, |params| {
            let (document, offset) = place(documents, &params.text_document_position)?;
            Some(completion(&document, document.reading.suggest(offset)))
        }),
        request::HoverRequest::METHOD => respond::<request::HoverRequest>(params, |params| {
            let (document, offset) = place(documents, &params.text_document_position_params)?;
            let symbol = document.reading.symbol(offset)?;
            let contents = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: symbol.card.markdown() };
            let range = Some(document.buffer.text.range(symbol.bytes));
            Some(lsp::Hover { contents: lsp::HoverContents::Markup(contents), range })
        }),
        request::GotoDefinition::METHOD => respond::<request::GotoDefinition>(params, |params| {
            let (document, offset) = place(documents, &params.text_document_position_params)?;
            document.files.locate(&document.reading.symbol(offset)?.definition?).map(Into::into)
        }),
        request::SemanticTokensFullRequest::METHOD => respond::<request::SemanticTokensFullRequest>(params, |params| {
            Some(tokens(&documents.get(&params.text_document.uri)?, None).into())
        }),
        request::SemanticTokensRangeRequest::METHOD => {
            respond::<request::SemanticTokensRangeRequest>(params, |params| {
                Some(tokens(&documents.get(&params.text_document.uri)?, Some(params.range)).into())
            })
        }
        request::Formatting::METHOD => {
            respond::<request::Formatting>(params, |params| formatting(&documents.get(&params.text_document.uri)?))
        }
        request::References::METHOD => respond::<request::References>(params, |params| {
            let (document, offset) = place(documents, &params.text_document_position)?;
            navigation::references(&document, offset, params.context.include_declaration)
        }),
        request::PrepareRenameRequest::METHOD => {
            let Some((document, offset)) = place(documents, &read(params)?) else { return Ok(Value::Null) };
            navigation::prepare_rename(&document, offset).map(|range| json!(range)).map_err(failure)
        }
        request::Rename::METHOD => {
            let lsp::RenameParams { text_document_position: at, new_name, .. } = read(params)?;
            let Some((_, offset)) = place(documents, &at) else { return Ok(Value::Null) };
            navigation::rename(documents, &at.text_document.uri, offset, &new_name)
                .map(|edit| json!(edit))
                .map_err(failure)
        }
        request::DocumentSymbolRequest::METHOD => respond::<request::DocumentSymbolRequest>(params, |params| {
            let document = documents.get(&params.text_document.uri)?;
            Some(navigation::symbols(document.reading.headings(), &document.buffer.text).into())
        }),
        request::CodeActionRequest::METHOD => respond::<request::CodeActionRequest>(params, |params| {
            Some(navigation::quick_fixes(&documents.get(&params.text_document.uri)?, params.range))
        }),
        "capy/output" => Ok(output(documents, &read::<About>(params)?.text_document.uri)),
        "capy/recognise" => {
            let (is_named, is_read) =
                script::recognise(&read::<About>(params)?.text_document.uri, &mut documents.files);
            Ok(json!({"namesLibrary": is_named, "startsAsScript": is_read}))
        }
        _ => Err(refusal(ErrorCode::MethodNotFound, format!("`{method}` is not served"))),
    }
}

fn respond<R: Request>(params: Value, serve: impl FnOnce(R::Params) -> R::Result) -> Result<Value, ResponseError> {
    serde_json::to_value(serve(read(params)?)).map_err(|error| refusal(ErrorCode::InternalError, error.to_string()))
}

fn read<Params: DeserializeOwned>(params: Value) -> Result<Params, ResponseError> {
    serde_json::from_value(params).map_err(|error| refusal(ErrorCode::InvalidParams, error.to_string()))
}

fn failure(message: String) -> ResponseError {
    refusal(ErrorCode::RequestFailed, message)
}

/// The parameters of Capy's own requests.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    text_document: lsp::TextDocumentIdentifier,
}

/// The files that a script gives as it stands in the editor, or its first error.
fn output(documents: &mut OpenDocuments, uri: &lsp::Uri) -> Value {
    match documents.get(uri).map(|document| document.reading.output()) {
        None => json!({"error": "the script is not open"}),
        Some(Err(error)) => json!({"error": error.diagnostics().first().map_or("", |first| &first.message)}),
        Some(Ok(files)) => {
            json!({"files": Vec::from_iter(files.iter().map(|(path, text)| json!({"path": path, "text": text})))})
        }
    }
}

fn place<'d>(documents: &'d mut OpenDocuments, at: &lsp::TextDocumentPositionParams) -> Option<(Document<'d>, usize)> {
    let document = documents.get(&at.text_document.uri)?;
    let offset = document.buffer.text.offset(at.position);
    Some((document, offset))
}

fn completion(document: &Document<'_>, Suggestions { bytes, items }: Suggestions) -> lsp::CompletionResponse {
    let text = &document.buffer.text;
    // An editor filters by the text that would be replaced, which may differ from the item in its opening quote.
    let quote = text.as_str()[bytes.clone()].chars().next().filter(|first| "\"'`".contains(*first));
    let range = text.range(bytes);
    let item = |(rank, Suggestion { text, kind, detail, description }): (usize, Suggestion)| lsp::CompletionItem {
        kind: Some(KINDS[kind as usize].1),
        detail: Some(detail).filter(|detail| !detail.is_empty()),
        documentation: (!description.is_empty()).then_some(lsp::Documentation::String(description)),
        sort_text: Some(format!("{rank:03}")),
        filter_text: Some(quote.into_iter().chain(text.trim_start_matches('"').chars()).collect()),
        text_edit: Some(lsp::TextEdit::new(range, text.clone()).into()),
        label: text,
        ..Default::default()
    };
    let items = items.into_iter().take(MAX_COMPLETIONS).enumerate().map(item).collect();
    lsp::CompletionList { is_incomplete: true, items }.into()
}

fn tokens(document: &Document<'_>, range: Option<lsp::Range>) -> lsp::SemanticTokens {
    let text = &document.buffer.text;
    let bytes = range.map_or(0..usize::MAX, |range| text.offset(range.start)..text.offset(range.end));
    let shown = document.reading.tokens().iter().filter(|it| bytes.start < it.bytes.end && it.bytes.start < bytes.end);
    lsp::SemanticTokens { result_id: None, data: text.encode(shown) }
}

/// Nothing for a script, for a syntax error, or if the server's copy may be behind and would undo an edit.
fn formatting(document: &Document<'_>) -> Option<Vec<lsp::TextEdit>> {
    let text = Some(&document.buffer.text).filter(|_| document.buffer.is_library() && !document.is_doubted)?;
    let formatted = crate::format(text.source.clone()).ok()?;
    Some((formatted != text.as_str()).then(|| text.replaced_by(&formatted)).into_iter().collect())
}

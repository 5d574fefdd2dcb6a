//! `mirror-audit server`: a language server that audits the open test files as they are typed.
//!
//! Messages come first. An audit starts only when none is waiting, and its result is shown only if
//! none has outdated it meanwhile.

mod buffer;
mod uri;
mod workspace;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, HoverRequest, RegisterCapability, Request as _, Shutdown,
};
use lsp_types::{
    CodeActionKind, CodeActionParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, HoverParams,
    PublishDiagnosticsParams, TextDocumentSyncKind,
};
use serde_json::{Value, from_value, json};

use self::workspace::Workspace;
use crate::base::{console, limits};

/// Long enough for the next message of a burst to be read.
const PAUSE: Duration = Duration::from_millis(4);

/// Serves standard input and output, and says whether the client asked to shut down before it left.
pub fn run() -> Result<bool> {
    let (connection, threads) = Connection::stdio();
    // Buffers are parsed on this thread.
    let server = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    let served = server.spawn(move || serve(&connection))?.join();
    let was_shut_down = served.map_err(|_| anyhow!("the server failed, which is a bug"))??;
    threads.join().context("cannot talk to the editor")?;
    Ok(was_shut_down)
}

fn serve(connection: &Connection) -> Result<bool> {
    initialize(connection).context("no editor started a session; see docs/editor.md")?;
    let mut workspace = Workspace::default();
    let mut is_shut_down = false;
    loop {
        let message = match workspace.has_work() {
            true => (connection.receiver.recv_timeout(PAUSE)).map_err(|it| it.is_timeout()),
            false => connection.receiver.recv().map_err(|_| false),
        };
        let news = match message {
            Err(false) => return Ok(is_shut_down),
            Err(true) => workspace.step(),
            Ok(Message::Notification(it)) if it.method == Exit::METHOD => return Ok(is_shut_down),
            Ok(Message::Notification(it)) if !is_shut_down => {
                let heard = hear(&mut workspace, it);
                heard.inspect_err(console::complain).unwrap_or_default()
            }
            Ok(Message::Request(request)) => {
                let response = respond(&mut workspace, request, &mut is_shut_down);
                connection.sender.send(response.into())?;
                None
            }
            Ok(_) => None,
        };
        if let Some(news) = news {
            let method = PublishDiagnostics::METHOD.to_owned();
            connection
                .sender
                .send(Notification::new(method, news).into())?;
        }
    }
}

fn initialize(connection: &Connection) -> Result<()> {
    let (id, client) = connection.initialize_start()?;
    let abilities = json!({
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::FULL, "save": true},
            "hoverProvider": true,
            "codeActionProvider": {"codeActionKinds": [CodeActionKind::QUICKFIX]},
        },
        "serverInfo": {"name": "mirror-audit", "version": env!("CARGO_PKG_VERSION")},
    });
    connection.initialize_finish(id, abilities)?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watch = json!({"registrations": [{
            "id": "files",
            "method": DidChangeWatchedFiles::METHOD,
            "registerOptions": {"watchers": [{"globPattern": "**/*"}]},
        }]});
        let request = Request::new(0.into(), RegisterCapability::METHOD.to_owned(), watch);
        connection.sender.send(request.into())?;
    }
    Ok(())
}

fn hear(
    workspace: &mut Workspace,
    Notification { method, params }: Notification,
) -> Result<Option<PublishDiagnosticsParams>> {
    match method.as_str() {
        DidOpenTextDocument::METHOD => {
            workspace.open(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
        }
        DidChangeTextDocument::METHOD => {
            let mut change: DidChangeTextDocumentParams = from_value(params)?;
            if let Some(whole) = change.content_changes.pop() {
                workspace.edit(&change.text_document, whole.text);
            }
        }
        DidSaveTextDocument::METHOD => {
            workspace.save(
                &from_value::<DidSaveTextDocumentParams>(params)?
                    .text_document
                    .uri,
            );
        }
        DidCloseTextDocument::METHOD => {
            let closed: DidCloseTextDocumentParams = from_value(params)?;
            return Ok(workspace.close(&closed.text_document.uri));
        }
        DidChangeWatchedFiles::METHOD => {
            let changes = from_value::<DidChangeWatchedFilesParams>(params)?.changes;
            workspace.notice(&Vec::from_iter(
                changes.iter().filter_map(|it| uri::path(&it.uri)),
            ));
        }
        _ => {}
    }
    Ok(None)
}

fn respond(workspace: &mut Workspace, request: Request, is_shut_down: &mut bool) -> Response {
    let Request { id, method, params } = request;
    let answer = match method.as_str() {
        _ if *is_shut_down => {
            let message = "the server is shut down".to_owned();
            return Response::new_err(id, ErrorCode::InvalidRequest as i32, message);
        }
        Shutdown::METHOD => {
            (*workspace, *is_shut_down) = (Workspace::default(), true);
            Ok(Value::Null)
        }
        HoverRequest::METHOD => from_value(params).map(|asked: HoverParams| {
            let at = asked.text_document_position_params;
            let buffer = workspace.audited(&at.text_document.uri);
            json!(buffer.and_then(|it| it.hover(at.position.line)))
        }),
        CodeActionRequest::METHOD => from_value(params).map(|asked: CodeActionParams| {
            let buffer = workspace.audited(&asked.text_document.uri);
            json!(buffer.map_or(Vec::new(), |it| it.waivers(asked.range)))
        }),
        _ => {
            let message = format!("`{method}` is not supported");
            return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
        }
    };
    match answer {
        Ok(answer) => Response::new_ok(id, answer),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

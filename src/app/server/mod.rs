//! `mirror-audit server`: a language server that audits the open test files as they are typed.
//!
//! Messages come first. An audit starts only when none is waiting, and its result is shown only if
//! none has outdated it meanwhile.

mod buffer;
mod transport;
mod uri;
mod workspace;

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use gen_lsp_types::{
    CodeActionKind, CodeActionParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, ErrorCodes,
    HoverParams, LspNotificationMethod as Notification, LspRequestMethod as Request,
    PublishDiagnosticsParams, TextDocumentContentChangeEvent, TextDocumentSyncKind,
};
use serde_json::{Value, from_value, json};

use self::transport::{Message, send};
use self::workspace::Workspace;
use crate::base::{console, limits};

/// Long enough for the next message of a burst to be read.
const PAUSE: Duration = Duration::from_millis(4);

#[derive(Default)]
struct Server {
    phase: Phase,
    workspace: Workspace,
    /// The editor watches files for a server that asks it to.
    can_watch: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Uninitialized,
    Running,
    ShutDown,
}

/// Serves standard input and output, and says whether the client asked to shut down before it left.
pub fn run() -> Result<bool> {
    // Buffers are parsed on this thread.
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    let served = thread.spawn(|| Server::default().serve())?.join();
    served.map_err(|_| anyhow!("the server failed, which is a bug"))?
}

impl Server {
    fn serve(mut self) -> Result<bool> {
        let messages = transport::listen()?;
        loop {
            let message = match self.workspace.has_work() {
                true => messages.recv_timeout(PAUSE),
                false => messages.recv().map_err(Into::into),
            };
            match message {
                Err(RecvTimeoutError::Timeout) => publish(self.workspace.step())?,
                Err(_) if self.phase == Phase::Uninitialized => {
                    bail!("no editor started a session; see docs/editor.md")
                }
                Err(_) => break,
                Ok(Err(error)) => reply(Value::Null, Err((ErrorCodes::ParseError, error)))?,
                Ok(Ok(Message { id, method, params })) => match (id, method.as_deref()) {
                    (Some(id), Some(method)) => reply(id, self.respond(method.into(), params))?,
                    (None, Some("exit")) => break,
                    (None, Some(method)) if self.phase == Phase::Running => {
                        let heard = self.hear(method.into(), params);
                        heard.unwrap_or_else(|error| console::complain(&error));
                    }
                    _ => {}
                },
            }
        }
        Ok(self.phase == Phase::ShutDown)
    }

    fn hear(&mut self, method: Notification, params: Value) -> Result<()> {
        let workspace = &mut self.workspace;
        match method {
            Notification::Initialized if self.can_watch => send(json!({
                "id": 0,
                "method": Request::ClientRegisterCapability,
                "params": {"registrations": [{
                    "id": "files",
                    "method": Notification::WorkspaceDidChangeWatchedFiles,
                    "registerOptions": {"watchers": [{"globPattern": "**/*"}]},
                }]},
            }))?,
            Notification::TextDocumentDidOpen => {
                workspace.open(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            Notification::TextDocumentDidChange => {
                use TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
                let mut change: DidChangeTextDocumentParams = from_value(params)?;
                if let Some(Whole(whole)) = change.content_changes.pop() {
                    workspace.edit(change.text_document, whole.text);
                }
            }
            Notification::TextDocumentDidSave => {
                let saved: DidSaveTextDocumentParams = from_value(params)?;
                workspace.save(&saved.text_document.uri);
            }
            Notification::TextDocumentDidClose => {
                let closed: DidCloseTextDocumentParams = from_value(params)?;
                publish(workspace.close(closed.text_document.uri))?;
            }
            Notification::WorkspaceDidChangeWatchedFiles => {
                let changes = from_value::<DidChangeWatchedFilesParams>(params)?.changes;
                let paths = changes.iter().filter_map(|it| uri::path(&it.uri));
                workspace.notice(&Vec::from_iter(paths));
            }
            _ => {}
        }
        Ok(())
    }

    fn respond(&mut self, method: Request, params: Value) -> Answer {
        let refuse = |code, cause: &str| Err((code, anyhow!("`{method}` {cause}")));
        let answer = match (self.phase, method) {
            (Phase::Uninitialized, Request::Initialize) => Ok(self.initialize(&params)),
            (Phase::Uninitialized, _) => {
                return refuse(ErrorCodes::ServerNotInitialized, "came before `initialize`");
            }
            (Phase::ShutDown, _) => {
                return refuse(ErrorCodes::InvalidRequest, "came after `shutdown`");
            }
            (_, Request::Shutdown) => {
                (self.workspace, self.phase) = (Workspace::default(), Phase::ShutDown);
                Ok(Value::Null)
            }
            (_, Request::TextDocumentHover) => from_value(params).map(|asked: HoverParams| {
                let at = asked.text_document_position_params;
                let buffer = self.workspace.audited(&at.text_document.uri);
                json!(buffer.and_then(|it| it.hover(at.position.line)))
            }),
            (_, Request::TextDocumentCodeAction) => {
                from_value(params).map(|asked: CodeActionParams| {
                    let uri = &asked.text_document.uri;
                    let buffer = self.workspace.audited(uri);
                    json!(buffer.map_or(Vec::new(), |it| it.waivers(uri, asked.range)))
                })
            }
            _ => return refuse(ErrorCodes::MethodNotFound, "is not supported"),
        };
        answer.map_err(|error| (ErrorCodes::InvalidParams, error.into()))
    }

    fn initialize(&mut self, client: &Value) -> Value {
        let watching = &client["capabilities"]["workspace"]["didChangeWatchedFiles"];
        (self.phase, self.can_watch) = (Phase::Running, watching["dynamicRegistration"] == true);
        json!({
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::Full, "save": true},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": [CodeActionKind::QuickFix]},
            },
            "serverInfo": {"name": "mirror-audit", "version": env!("CARGO_PKG_VERSION")},
        })
    }
}

type Answer = Result<Value, (ErrorCodes, anyhow::Error)>;

fn reply(id: Value, answer: Answer) -> Result<()> {
    send(match answer {
        Ok(result) => json!({"id": id, "result": result}),
        Err((code, error)) => {
            json!({"id": id, "error": {"code": code, "message": error.to_string()}})
        }
    })
}

fn publish(news: impl IntoIterator<Item = PublishDiagnosticsParams>) -> Result<()> {
    let method = Notification::TextDocumentPublishDiagnostics;
    (news.into_iter()).try_for_each(|params| send(json!({"method": method, "params": params})))
}

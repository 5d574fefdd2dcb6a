//! JSON-RPC on standard input and output. A message that cannot be read costs only itself.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use crate::base::{console, limits};

/// A request has both an `id` and a `method`, a notification no `id`, and a response no `method`.
#[derive(Deserialize)]
pub struct Message {
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
}

/// The messages on standard input, until it ends.
pub fn listen() -> io::Result<Receiver<Result<Message>>> {
    let (sender, messages) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read(&mut input)).try_for_each(|it| sender.send(it).ok())
    })?;
    Ok(messages)
}

pub fn send(mut message: Value) -> Result<()> {
    message["jsonrpc"] = "2.0".into();
    let text = message.to_string();
    console::print(&format!("Content-Length: {}\r\n\r\n{text}", text.len()))
}

/// The header is looked for anywhere in a line, since a wrong length leaves part of a body before it.
fn read(input: &mut impl BufRead) -> Option<Result<Message>> {
    let mut stated = None;
    let stated: String = loop {
        let line = input.by_ref().split(b'\n').next()?.ok()?;
        match line.to_ascii_lowercase().rsplit_once_str("content-length:") {
            Some((_, length)) => stated = Some(length.trim_ascii().to_str_lossy().into_owned()),
            None if line.trim_ascii().is_empty() && stated.is_some() => break stated?,
            None => {}
        }
    };
    let Some(length) = (stated.parse().ok()).filter(|&it| it <= limits::MESSAGE_BYTES) else {
        return Some(Err(anyhow!("`{stated}` is no usable Content-Length")));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(parse(&body.to_str_lossy()))
}

/// `JSON.stringify` writes half a surrogate pair as `\ud83d`, which no Rust string can hold.
fn parse(body: &str) -> Result<Message> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let escapes = r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))";
        Regex::new(escapes).expect("the pattern is valid")
    });
    let mended = ESCAPE.replace_all(body, |escape: &Captures| {
        (escape.get(1).map_or(&escape[0], |_| "\u{fffd}")).to_owned()
    });
    Ok(serde_json::from_str(&mended)?)
}

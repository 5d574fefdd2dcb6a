//! One open file: what the editor holds, what was audited of it, and what is shown.

use std::collections::HashMap;
use std::path::Path;

use gen_lsp_types::{
    CodeAction, CodeActionKind, Contents, Hover, MarkupContent, MarkupKind, Position,
    PublishDiagnosticsParams, Range, TextEdit, Uri, WorkspaceEdit,
};

use crate::base::memo::Record;
use crate::base::source::{Source, decode};
use crate::lang::{self, Language, lower};
use crate::report::editor::Remark;

const WAIVER: &str = "mirror-audit: allow";

pub struct Buffer {
    /// The version under each URI that it is open by. A symbolic link gives a file a second.
    pub versions: HashMap<Uri, i32>,
    language: &'static dyn Language,
    line_ending: &'static str,
    /// As it was last typed.
    typed: String,
    /// What audits read: the last text that was not half-typed.
    pub settled: String,
    syntax_errors: usize,
    /// For each line of `settled`, where it now stands in `typed`.
    lines: Vec<u32>,
    /// By the lines of `settled`.
    pub remarks: Vec<Remark>,
    /// What the remarks, or their absence, rested on. Nothing after an audit that failed.
    pub records: Vec<Record>,
    pub needs_audit: bool,
    pub needs_showing: bool,
}

impl Buffer {
    /// Nothing for a file in no language that is audited.
    pub fn open(path: &Path, text: &str) -> Option<Self> {
        let is_crlf = text.contains("\r\n");
        let mut buffer = Buffer {
            versions: HashMap::new(),
            language: lang::of_path(path)?,
            line_ending: if is_crlf { "\r\n" } else { "\n" },
            typed: decode(text.as_bytes()),
            settled: String::new(),
            syntax_errors: 0,
            lines: Vec::new(),
            remarks: Vec::new(),
            records: Vec::new(),
            needs_audit: true,
            needs_showing: false,
        };
        buffer.settle(path, true);
        Some(buffer)
    }

    pub fn edit(&mut self, text: &str) {
        let text = decode(text.as_bytes());
        let moved = line_mapping(&self.typed, &text);
        self.lines.iter_mut().for_each(|line| *line = moved(*line));
        (self.typed, self.needs_showing) = (text, true);
    }

    /// Takes the typed text for audits, unless it has gained a syntax error and is not `is_meant`.
    /// Says whether audits now read another text.
    pub fn settle(&mut self, path: &Path, is_meant: bool) -> bool {
        let is_new = self.typed != self.settled;
        if is_new {
            let errors = self.count_syntax_errors(path);
            if errors > self.syntax_errors && !is_meant {
                return false;
            }
            self.settled.clone_from(&self.typed);
            (self.syntax_errors, self.needs_audit) = (errors, true);
        }
        self.lines = (0..).take(self.typed.split('\n').count()).collect();
        is_new
    }

    /// None in a file that is refused, so that its audit says why.
    fn count_syntax_errors(&self, path: &Path) -> usize {
        let source = Source::new(path.to_owned(), String::new(), self.typed.clone());
        let count = || lower::lower(self.language, source).map_or(0, |it| it.errors.len());
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(count)).unwrap_or(0)
    }

    pub fn diagnostics(&self) -> Vec<PublishDiagnosticsParams> {
        let under = |(uri, &version): (&Uri, &i32)| {
            let diagnostics = self.shown().map(|it| it.diagnostic).collect();
            PublishDiagnosticsParams::new(uri.clone(), Some(version), diagnostics)
        };
        self.versions.iter().map(under).collect()
    }

    pub fn hover(&self, line: u32) -> Option<Hover> {
        let here = self
            .shown()
            .filter(|it| it.diagnostic.range.start.line == line);
        let pages: Vec<_> = here.filter_map(|it| it.explanation()).collect();
        let contents = Contents::MarkupContent(MarkupContent {
            kind: MarkupKind::PlainText,
            value: pages.join("\n"),
        });
        let range = None;
        (!pages.is_empty()).then_some(Hover { contents, range })
    }

    /// A waiver for each test with a finding on these lines. It waives nothing until it has a reason.
    pub fn waivers(&self, uri: &Uri, range: Range) -> Vec<CodeAction> {
        let lines = range.start.line..=range.end.line;
        let here = self
            .shown()
            .filter(|it| lines.contains(&it.diagnostic.range.start.line));
        let mut here: Vec<_> = here.collect();
        here.sort_by_key(|it| it.waiver_line);
        let tests = here.chunk_by(|one, other| one.waiver_line == other.waiver_line);
        tests
            .filter_map(|remarks| self.waiver(uri, remarks))
            .collect()
    }

    fn waiver(&self, uri: &Uri, remarks: &[Remark]) -> Option<CodeAction> {
        let line = remarks.first()?.waiver_line?;
        let text = |line: u32| self.typed.split('\n').nth(line as usize);
        if line
            .checked_sub(1)
            .and_then(text)
            .is_some_and(|above| above.contains(WAIVER))
        {
            return None;
        }
        let declaration = text(line)?;
        let indent = declaration.strip_suffix(declaration.trim_start())?;
        let (marker, ending) = (self.language.line_comment(), self.line_ending);
        let start = Position::new(line, 0);
        let comment = format!("{indent}{marker} {WAIVER} {ending}");
        let insert = TextEdit::new(Range::new(start, start), comment);
        Some(CodeAction {
            title: "Waive this test, then write the reason".to_owned(),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(remarks.iter().map(|it| it.diagnostic.clone()).collect()),
            edit: Some(WorkspaceEdit {
                changes: Some([(uri.clone(), vec![insert])].into()),
                ..WorkspaceEdit::default()
            }),
            ..CodeAction::default()
        })
    }

    /// The remarks, moved with their lines.
    fn shown(&self) -> impl Iterator<Item = Remark> {
        let moved = |line: u32| self.lines.get(line as usize).copied().unwrap_or(line);
        self.remarks.iter().cloned().map(move |mut remark| {
            let diagnostic = &mut remark.diagnostic;
            let related = diagnostic.related_information.iter_mut().flatten();
            let related = related.filter(|it| self.versions.contains_key(&it.location.uri));
            for range in related
                .map(|it| &mut it.location.range)
                .chain([&mut diagnostic.range])
            {
                (range.start.line, range.end.line) =
                    (moved(range.start.line), moved(range.end.line));
            }
            remark.waiver_line = remark.waiver_line.map(moved);
            remark
        })
    }
}

/// Where each line went. One that the edit rewrote stays within what replaced it.
fn line_mapping(before: &str, after: &str) -> impl Fn(u32) -> u32 + use<> {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.split('\n')));
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let head = before.iter().zip(&after).take_while(is_same).count();
    let tails = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = tails.take_while(is_same).count();
    let (head, old_end, new_end) = (
        head as u32,
        (before.len() - tail) as u32,
        (after.len() - tail) as u32,
    );
    move |line| match line.checked_sub(old_end) {
        Some(into_tail) => new_end + into_tail,
        None => line.min(new_end.saturating_sub(1).max(head.saturating_sub(1))),
    }
}

//! Error exits, and which one a test expects.

use serde::{Deserialize, Serialize};

use super::expectation::Expectation;
use super::guards;
use super::model::{Bug, Case, Doubt, Meeting, quote};
use crate::base::ids::CaseKind;
use crate::base::naming;
use crate::eval::Reader;
use crate::eval::fold::{Datum, finds};
use crate::eval::follow::{End, Ends};
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Expr, Kind, Name};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::functions::{Callee, Exit, Flow, Syntax};

/// A shorter stretch of a message could belong to any.
const TELLING_LENGTH: usize = 6;

/// What a test could know an exit by.
pub struct Signature<'a> {
    /// Its type with that type's bases, or its variants.
    types: Vec<&'a str>,
    /// Those that the project defines, and that the functions which it calls do not name.
    own_types: Vec<&'a str>,
    /// The fixed stretches of its message.
    texts: Vec<String>,
    /// The message has no other part.
    is_literal: bool,
    /// A part of the message may be another error's.
    may_quote: bool,
    pub is_returned: bool,
    /// Its own function may catch it.
    pub is_handled: bool,
    /// Its guard calls something that cannot be worked out.
    is_opaque: bool,
    bug: Option<Bug>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

pub fn describe<'a>(
    reader: &mut Reader<'a>,
    callee: Callee<'a>,
    syntax: &Syntax<'a>,
    exit: &Exit,
) -> (Case, Signature<'a>) {
    let (frame, condition) = (callee.frame, exit.condition.map(|it| syntax[it]));
    let mut signature = Signature {
        types: Vec::new(),
        own_types: Vec::new(),
        texts: Vec::new(),
        is_literal: true,
        may_quote: false,
        is_returned: exit.is_returned,
        is_handled: exit.is_handled,
        is_opaque: condition.is_some_and(|it| guards::is_opaque(it, frame)),
        bug: condition.and_then(|it| guards::gone(exit, it, frame.module)),
    };
    exit.error
        .iter()
        .for_each(|&error| signature.read(reader, syntax[error], frame));
    signature.is_literal &= signature.texts.len() == 1;
    let mut flow = Flow::new(reader, callee);
    signature
        .own_types
        .retain(|name| !flow.calls_what_names(name));
    let site = frame.site(exit.code.span);
    let demand = format!("expects {}", quote(site.text().trim_end_matches(';')));
    (
        Case::new(CaseKind::ErrorExit, site, demand, signature.bug.clone()),
        signature,
    )
}

impl<'a> Signature<'a> {
    fn read(&mut self, reader: &mut Reader<'a>, error: &'a Expr, frame: &'a Frame<'a>) {
        let (name, language) = (error.last_name().unwrap_or_default(), frame.module.language);
        match &error.kind {
            Kind::Text(text) => self.add_text(text),
            // Go's `errEmpty`, which no capital tells from a variable.
            Kind::Name(_) | Kind::Member(_) if !language.capitalises_types() => {
                let meaning = reader.meaning(error, frame);
                match (meaning.form, reader.datum(meaning)) {
                    (_, Datum::Text(text)) => self.add_text(&text),
                    (Form::External(path), _)
                        if term(frame.module.language, Position::Function, path).is_some() => {}
                    (Form::External(path), _) if path == name => self.is_literal = false,
                    _ => self.add_type(reader, name, meaning),
                }
            }
            Kind::Name(_) | Kind::Path(_) | Kind::Member(_) if language.spells_a_type(name) => {
                let meaning = reader.meaning(error, frame);
                match reader.datum(meaning) {
                    Datum::Text(text) => self.add_text(&text),
                    _ if naming::is_constant(name) && matches!(error.kind, Kind::Name(_)) => {
                        self.is_literal = false
                    }
                    _ => self.add_type(reader, name, meaning),
                }
            }
            Kind::Name(_) | Kind::Member(_) => {
                self.is_literal = false;
                self.may_quote |= may_hold_message(name);
            }
            Kind::Call(call) => {
                match &call.callee.kind {
                    _ if call.macro_input.is_some() => {}
                    Kind::Member(member) if !member.1.starts_with(char::is_uppercase) => {
                        self.read(reader, &member.0, frame);
                    }
                    _ => self.read(reader, &call.callee, frame),
                }
                call.arguments
                    .iter()
                    .for_each(|it| self.read(reader, &it.value, frame));
            }
            Kind::Record(record) => {
                let parts = record
                    .class
                    .iter()
                    .chain(record.entries.iter().map(|it| &it.1));
                parts.for_each(|part| self.read(reader, part, frame));
            }
            _ => error.for_each_part(&mut |part| self.read(reader, part, frame)),
        }
    }

    fn add_type(&mut self, reader: &mut Reader<'a>, name: &'a str, meaning: V<'a>) {
        self.types.push(name);
        let is_foreign = matches!(meaning.form, Form::External(path) if !path.starts_with("Self"));
        if !is_foreign {
            // A type of the project's may word its message in any way.
            self.is_literal = false;
            self.own_types.push(name);
        }
        self.types.extend(
            reader
                .ancestors(meaning)
                .into_iter()
                .filter_map(|base| base.name()),
        );
    }

    /// Leaves out the holes of a template.
    fn add_text(&mut self, text: &str) {
        let after_hole = |(place, piece): (usize, &str)| match place {
            0 => piece.to_owned(),
            _ => piece.split_once('}').map_or(piece, |it| it.1).to_owned(),
        };
        let marked = ["%s", "%r", "%d", "%v", "%q", "%w"]
            .iter()
            .fold(text.to_owned(), |text, hole| text.replace(hole, "{}"));
        self.is_literal &= !marked.contains('{');
        self.may_quote |= (marked.split('{').skip(1))
            .filter_map(|it| it.split(['}', ':']).next())
            .any(may_hold_message);
        let pieces = marked.split('{').enumerate().map(after_hole);
        self.texts
            .extend(pieces.filter(|piece| !piece.trim().is_empty()));
    }

    fn type_fit(&self, expected: &[Name]) -> Fit {
        if expected
            .iter()
            .any(|name| self.types.contains(&name.as_str()))
        {
            Fit::Yes
        } else if expected.is_empty() || self.types.is_empty() {
            Fit::Maybe
        } else {
            Fit::No
        }
    }

    /// Whether a sentence has two words in a row that its own lacks, where no hole could hold them.
    fn rules_out(&self, expected: &Message) -> bool {
        let words = |text: &str| {
            naming::words(text)
                .filter(|it| it.len() > 2)
                .collect::<Vec<_>>()
        };
        let (Message::Text(expected) | Message::Pattern(expected)) = expected;
        let (own, wanted) = (words(&self.texts.join(" ")), words(expected));
        let is_sentence = expected.contains(' ') && wanted.len() > 1 && own.len() > 1;
        is_sentence
            && !self.may_quote
            && wanted
                .windows(2)
                .any(|pair| !pair.iter().any(|it| own.contains(it)))
    }

    /// Whether a failure that is wanted may be this one.
    pub fn may_be(&self, wanted: &Wanted) -> bool {
        self.message_fit(&wanted.messages) != Fit::No && self.type_fit(&wanted.types) != Fit::No
    }

    fn message_fit(&self, expected: &[Message]) -> Fit {
        let fits = |wanted: &Message, own: &str| match wanted {
            Message::Text(wanted) => {
                let is_phrase = own.contains(' ') || own.len() * 2 >= wanted.len();
                let is_telling = is_phrase && own.trim().len() >= TELLING_LENGTH;
                wanted.len() > 2 && (own.contains(&**wanted) || finds(wanted, own) == Some(true))
                    || is_telling && wanted.contains(own.trim())
            }
            Message::Pattern(pattern) => finds(pattern, own) == Some(true),
        };
        let joined = self.texts.concat();
        let mut texts = self
            .texts
            .iter()
            .chain([&joined])
            .filter(|it| !it.is_empty());
        if texts.any(|own| expected.iter().any(|wanted| fits(wanted, own))) {
            Fit::Yes
        } else if self.is_literal && !expected.is_empty()
            || expected.iter().any(|it| self.rules_out(it))
        {
            Fit::No
        } else {
            Fit::Maybe
        }
    }
}

/// Whether a variable, by its name, may hold an error or its text.
fn may_hold_message(name: &str) -> bool {
    let signs = [
        "e", "ex", "exc", "err", "errs", "msg", "message", "messages", "reason", "detail",
        "details",
    ];
    naming::is_error(name)
        || naming::words(name)
            .any(|word| signs.contains(&word.as_str()) || word.starts_with("error"))
}

/// The types and the messages that a test expects. With none, any failure will do.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    types: Vec<Name>,
    messages: Vec<Message>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Message {
    Text(Name),
    Pattern(Name),
}

impl Wanted {
    /// What a handler catches.
    pub fn caught_by(reader: &Reader, classes: Option<&Expr>) -> Self {
        let classes = match classes.map(|it| (it, &it.kind)) {
            Some((_, Kind::List(classes))) => &classes[..],
            other => other.map_or(&[][..], |it| std::slice::from_ref(it.0)),
        };
        let is_narrow = |name: &&str| {
            naming::is_error(name)
                && term(reader.file.language, Position::Definition, name) != Some(Term::AnyError)
        };
        let types = classes
            .iter()
            .map(|it| it.last_name().filter(is_narrow).map(Name::from));
        Wanted {
            types: types.collect::<Option<_>>().unwrap_or_default(),
            messages: Vec::new(),
        }
    }

    pub fn of<'a>(reader: &mut Reader<'a>, expectation: &Expectation<'a>) -> Self {
        let language = reader.file.language;
        let mut wanted = Wanted {
            types: Vec::new(),
            messages: Vec::new(),
        };
        for &hint in &expectation.hints {
            match (reader.datum(hint), hint.name()) {
                (Datum::Text(text), _) => wanted.messages.push(Message::Text((*text).into())),
                (Datum::Regex(text), _) => wanted.messages.push(Message::Pattern((*text).into())),
                (_, Some(name))
                    if (name.starts_with(char::is_uppercase)
                        || !language.capitalises_types()
                            && matches!(hint.form, Form::Constant { .. }))
                        && term(language, Position::Definition, name) != Some(Term::AnyError) =>
                {
                    wanted.types.push(name.into());
                }
                _ => {}
            }
        }
        wanted
    }

    /// Whether no other exit, and no code that the function calls, would satisfy the test.
    pub fn singles_out(&self, signatures: &[Signature], exit: usize) -> bool {
        let is_only = |fit: &dyn Fn(&Signature) -> Fit| {
            (signatures.iter().enumerate()).all(|(at, it)| (fit(it) == Fit::Yes) == (at == exit))
        };
        let is_own = self
            .types
            .iter()
            .any(|name| signatures[exit].own_types.contains(&name.as_str()));
        is_only(&|it| it.message_fit(&self.messages))
            || is_own && is_only(&|it| it.type_fit(&self.types))
    }

    /// The exits that may be the expected one, and whether that is sure of the only one.
    fn candidates(
        &self,
        signatures: &[Signature],
        ends: &Ends,
        is_returned: bool,
    ) -> (Vec<usize>, bool) {
        let fit = |at: usize| {
            (
                signatures[at].message_fit(&self.messages),
                signatures[at].type_fit(&self.types),
            )
        };
        let mut open: Vec<_> = (0..signatures.len())
            .filter(|&at| ends.may_take(at))
            .collect();
        open.retain(|&at| signatures[at].is_returned || !is_returned);
        if let (Some(End::Exit(_)), &[only]) = (ends.certain(), &open[..]) {
            let (message, kind) = fit(only);
            let may_be_another = ends.may_fail_elsewhere && (message == Fit::No || kind == Fit::No);
            return (open, !may_be_another);
        }
        open.retain(|&at| fit(at).0 != Fit::No && fit(at).1 != Fit::No);
        for is_told in [
            |(message, _)| message == Fit::Yes,
            |(_, kind): (Fit, Fit)| kind == Fit::Yes,
        ] {
            if open.iter().any(|&at| is_told(fit(at))) {
                open.retain(|&at| is_told(fit(at)));
            }
        }
        let is_sure = match open[..] {
            [only] => {
                let has_rival = if is_returned {
                    ends.may_pass_on
                } else {
                    ends.may_fail_elsewhere
                };
                let (message, kind) = fit(only);
                message == Fit::Yes
                    || kind == Fit::Yes
                        && (self.messages.is_empty()
                            || !has_rival
                            || signatures[only].texts.is_empty())
                    || !has_rival
            }
            _ => false,
        };
        (open, is_sure)
    }
}

/// What one call means for each exit. `is_unread` tells the exits whose guard uses an input
/// that could not be read.
pub fn meet(
    signatures: &[Signature],
    ends: &Ends,
    expectation: &Expectation,
    wanted: &Wanted,
    is_unread: &[bool],
) -> Vec<Meeting> {
    let (open, is_sure) = wanted.candidates(signatures, ends, expectation.is_returned);
    let one = |(at, signature): (usize, &Signature)| {
        let is_told = || {
            matches!(ends.certain(), Some(End::Exit(_)))
                || signature.message_fit(&wanted.messages) == Fit::Yes
        };
        let is_expected =
            open.contains(&at) && (expectation.fails || expectation.may_fail && is_told());
        let may_go_unseen = expectation.may_miss_failure(signature.is_returned);
        if is_expected && is_sure {
            let is_caught = !expectation.is_loose
                && !expectation.succeeds
                && wanted.singles_out(signatures, at);
            Meeting::Meets(signature.bug.clone().filter(|_| is_caught))
        } else if is_expected {
            Meeting::Doubt(Doubt::Ambiguous)
        } else if !ends.may_take(at) {
            Meeting::Misses
        } else if signature.is_handled {
            Meeting::Doubt(Doubt::Opaque)
        } else if is_unread[at] {
            Meeting::Doubt(Doubt::Unreadable)
        } else if expectation.fails || expectation.may_fail && !open.contains(&at) {
            if is_sure {
                Meeting::Misses
            } else {
                Meeting::PassesThrough
            }
        } else if !may_go_unseen {
            Meeting::Misses
        } else if signature.is_opaque {
            Meeting::Doubt(Doubt::Opaque)
        } else if expectation.is_checked || expectation.is_attempted {
            Meeting::Doubt(Doubt::Ambiguous)
        } else {
            Meeting::PassesThrough
        }
    };
    signatures.iter().enumerate().map(one).collect()
}

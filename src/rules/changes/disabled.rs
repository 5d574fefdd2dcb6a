//! What keeps a test from running: a skip, a constant condition, or a neighbour's focus.

use crate::base::ids::Status;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::lang::ir::{Expr, Kind, Operator, Space};
use crate::lang::vocabulary::{Position, Role};
use crate::runners::Traced;

pub const SKIPPED: &str = "it is now skipped or expected to fail";

#[derive(Clone)]
pub struct Disabled {
    pub cause: &'static str,
    pub place: Place,
}

/// The switches of one file, each with the stretch that it governs.
#[derive(Default)]
pub struct Switches {
    off: Vec<(Span, Disabled)>,
    focused: Vec<(Span, Place)>,
    /// The decorators that skip outright.
    skips: Vec<Span>,
}

impl Switches {
    pub fn of<'a>(reader: &mut Reader<'a>, tests: &[Traced<'a>]) -> Self {
        let mut switches = Switches::default();
        let module = reader.file;
        let whole = Span {
            start: 0,
            end: u32::MAX,
        };
        switches.visit_scope(reader, &module.root.statements, whole);
        for statement in &module.root.statements {
            statement.walk(&mut |expr| {
                switches.visit(reader, expr);
                true
            });
        }
        let holds_a_test = |span: &Span| {
            let next = tests.partition_point(|it| it.test.site.span.start < span.start);
            (tests.get(next)).is_some_and(|it| span.contains(it.test.site.span))
        };
        switches.focused.retain(|(span, _)| holds_a_test(span));
        switches
    }

    pub fn disabling(&self, Traced { test, status, .. }: &Traced) -> Option<Disabled> {
        if *status == Status::Skipped {
            let is_its_mark =
                |span: &&Span| (test.start..test.site.span.start).contains(&span.start);
            let mark = self.skips.iter().find(is_its_mark).copied();
            return Some(Disabled {
                cause: SKIPPED,
                place: (test.site.module.source).place(mark.unwrap_or(test.site.span)),
            });
        }
        let governs = |span: &Span| (span.start..span.end).contains(&test.site.span.start);
        if let Some((_, disabled)) = self.off.iter().find(|(span, _)| governs(span)) {
            return Some(disabled.clone());
        }
        let (_, place) = self.focused.first()?;
        let is_left_out = !self.focused.iter().any(|(span, _)| governs(span));
        is_left_out.then(|| Disabled {
            cause: "another test in its file is the only one to run",
            place: place.clone(),
        })
    }

    fn visit<'a>(&mut self, reader: &mut Reader<'a>, expr: &'a Expr) {
        match &expr.kind {
            Kind::Function(function) => {
                // An assumption stands in the body.
                let statements = match &function.body.kind {
                    Kind::Block(block) => &block.statements[..],
                    _ => &[],
                };
                let calls = statements.iter().filter_map(|it| match &it.kind {
                    Kind::Discard(call) => Some(&**call),
                    _ => None,
                });
                self.marks(
                    reader,
                    function.decorators.iter().chain(calls),
                    function.span,
                )
            }
            Kind::Class(class) => {
                self.marks(reader, &class.decorators, class.span);
                self.visit_scope(reader, &class.body.statements, class.span);
            }
            Kind::Call(call) => {
                let inner = |it: &&'a Expr| match &it.kind {
                    Kind::Member(member) => Some(&member.0),
                    Kind::Call(call) => Some(&call.callee),
                    _ => None,
                };
                let links: Vec<_> = std::iter::successors(Some(&call.callee), inner).collect();
                let is_focus = |name: &str| role(reader, name) == Some(Role::Focus);
                let is_set = |(key, value): &(Option<Expr>, Expr)| {
                    matches!(key, Some(Expr { kind: Kind::Text(key), .. }) if is_focus(key))
                        && matches!(value.kind, Kind::Bool(true))
                };
                let has_option = (call.arguments.iter()).any(
                    |it| matches!(&it.value.kind, Kind::Record(options) if options.entries.iter().any(is_set)),
                );
                if has_option || links.iter().filter_map(|it| it.last_name()).any(is_focus) {
                    (self.focused).push((expr.span, reader.file.source.place(call.callee.span)));
                }
                self.marks(reader, links, expr.span);
            }
            _ => {}
        }
    }

    /// `pytestmark = skipif(...)`
    fn visit_scope<'a>(&mut self, reader: &mut Reader<'a>, statements: &'a [Expr], span: Span) {
        for statement in statements {
            if let Kind::Bind(bind) = &statement.kind
                && let (Some(name), Some(value)) = (bind.target.last_name(), &bind.value)
                && reader.vocabulary.role(Position::Definition, name) == Some(Role::Skip)
            {
                match &value.kind {
                    Kind::List(marks) => self.marks(reader, marks, span),
                    _ => self.marks(reader, [value], span),
                }
            }
        }
    }

    fn marks<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        marks: impl IntoIterator<Item = &'a Expr>,
        governed: Span,
    ) {
        let module = reader.file;
        for written in marks {
            let named = match &written.kind {
                Kind::Name(name) => module.root.definition(Space::Values, name),
                _ => None,
            };
            let mark = named.and_then(|it| it.value.as_ref()).unwrap_or(written);
            let name = mark.as_decorator().0.last_name().unwrap_or_default();
            if reader.vocabulary.role(Position::Decorator, name) == Some(Role::Skip) {
                self.skips.push(written.span);
            }
            if let Some(cause) = skips(reader, mark) {
                let place = module.source.place(written.span);
                self.off.push((governed, Disabled { cause, place }));
            }
        }
    }
}

fn role(reader: &Reader, name: &str) -> Option<Role> {
    reader.vocabulary.role(Position::Change, name)
}

/// Why a conditional skip is no such thing.
fn skips<'a>(reader: &mut Reader<'a>, mark: &'a Expr) -> Option<&'static str> {
    let (callee, arguments) = mark.as_decorator();
    let word = (reader.vocabulary).word(Position::Change, callee.last_name()?)?;
    let condition = &arguments
        .first()
        .filter(|_| word.role == Role::SkipIf)?
        .value;
    if !word.negated && reads_pipeline(reader, condition) {
        return Some("it is skipped in CI");
    }
    let scope = reader.scope_of(reader.file);
    reader.begin_reading();
    let meaning = reader.meaning(condition, scope);
    // A condition in quotes is code for the runner to evaluate.
    let datum = Some(reader.datum(meaning)).filter(|it| !matches!(it, Datum::Text(_)))?;
    let is_skipped = datum.truth(reader.file.language)? != word.negated;
    is_skipped.then_some("the condition of its skip is constant")
}

/// Whether a condition asks only if a variable that every CI service sets is set.
fn reads_pipeline(reader: &Reader, condition: &Expr) -> bool {
    use Operator::*;
    let negations = std::iter::successors(Some(condition), |it| match &it.kind {
        Kind::Op(Not, operands) => operands.first(),
        _ => None,
    });
    let negations: Vec<_> = negations.collect();
    let is_compound = |part: &Expr| {
        matches!(
            part.kind,
            Kind::Op(And | Not | NotEqual | NotIdentical | NotIn, _)
        )
    };
    let names_it = |part: &Expr| match &part.kind {
        Kind::Text(name) => role(reader, name) == Some(Role::Environment),
        Kind::Member(member) => role(reader, &member.1) == Some(Role::Environment),
        _ => false,
    };
    negations.len() % 2 == 1
        && (negations.last()).is_some_and(|inner| inner.any(names_it) && !inner.any(is_compound))
}

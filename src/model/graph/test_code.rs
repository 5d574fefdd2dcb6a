//! What test-side code names, apart from the calls that its traces hold.

use rustc_hash::{FxHashMap, FxHashSet};

use super::links::Linker;
use super::{FileId, Id, Link};
use crate::base::ids::Status;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::value::{Frame, address};
use crate::lang::ir::{Expr, Function, Kind};
use crate::lang::layout::Side;
use crate::runners::Traced;

#[derive(Default)]
pub struct TestCode {
    /// By the address of each outermost function that ran.
    pub by_function: FxHashMap<usize, Vec<Link>>,
    /// The top level of the audited file, and its functions that no trace entered.
    pub rest: Vec<Link>,
}

/// What the traces of a file have settled.
struct Settled {
    entered: FxHashSet<usize>,
    /// In source order.
    skipped: Vec<Span>,
    calls: FxHashSet<Id>,
    called: FxHashSet<Link>,
}

impl TestCode {
    /// `calls` are the places of the traced calls, and `called` is what they lead to.
    pub fn read<'a>(
        reader: &mut Reader<'a>,
        tests: &[Traced<'a>],
        calls: FxHashSet<Id>,
        called: FxHashSet<Link>,
    ) -> Self {
        let entered = tests
            .iter()
            .flat_map(|it| &it.traces)
            .flat_map(|it| &it.entered);
        let skipped = tests.iter().filter(|it| it.status == Status::Skipped);
        let settled = Settled {
            entered: entered.map(|it| address(*it)).collect(),
            skipped: skipped.map(|it| it.test.site.span).collect(),
            calls,
            called,
        };
        let (mut code, file) = (TestCode::default(), reader.file);
        let shared = reader
            .language
            .fixture_files(&reader.project.layout, &file.source.path);
        code.rest
            .extend(shared.iter().map(|it| Link::Loads(FileId::of(it))));
        for frame in reader.scopes() {
            let is_audited = std::ptr::eq(frame.module, file);
            let is_read = frame.side == Side::Test || is_audited;
            for statement in frame
                .namespace
                .iter()
                .filter(|_| is_read)
                .flat_map(|it| &it.statements)
            {
                let is_test_side = match &statement.kind {
                    // A module has a scope of its own, and importing a name uses nothing.
                    Kind::Bind(bind)
                        if matches!(
                            bind.value.as_ref().map(|it| &it.kind),
                            Some(Kind::Namespace(_) | Kind::Path(_))
                        ) =>
                    {
                        false
                    }
                    Kind::Bind(bind) if bind.test_only => true,
                    _ => frame.side == Side::Test || !reader.semantics.tests_beside_code,
                };
                if is_test_side {
                    code.statement(reader, statement, frame, &settled);
                }
            }
        }
        code
    }

    fn statement<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        statement: &'a Expr,
        frame: &'a Frame<'a>,
        settled: &Settled,
    ) {
        let is_audited = std::ptr::eq(frame.module, reader.file);
        let (mut ran, mut apart) = (Vec::new(), FxHashSet::default());
        statement.walk(&mut |part| {
            let Kind::Function(function) = &part.kind else {
                return true;
            };
            if settled.entered.contains(&address(&**function)) {
                ran.push((part, &**function));
            } else if !(is_audited && settled.skips(function)) {
                return true;
            }
            apart.insert(function.span);
            false
        });
        if ran.is_empty() && !is_audited {
            return;
        }
        let is_typed = reader.semantics.checks_declarations;
        let mut linker = Linker::new(reader, frame, None).without(&settled.calls);
        linker.names.declare_within(statement);
        for (code, function) in ran {
            linker.visit(code);
            if is_typed {
                linker.types(function.span, Link::Lives);
            }
            linker.add(Link::Loads(FileId::of(&frame.module.source.path)));
            self.by_function
                .insert(address(function), settled.untraced(&mut linker));
        }
        if is_audited {
            linker.apart = apart;
            linker.visit(statement);
            self.rest.append(&mut settled.untraced(&mut linker));
        }
    }
}

impl Settled {
    fn skips(&self, function: &Function) -> bool {
        let start = function.span.start;
        let before = &self.skipped[..self.skipped.partition_point(|it| it.start <= start)];
        before.last().is_some_and(|test| start < test.end)
    }

    fn untraced(&self, linker: &mut Linker) -> Vec<Link> {
        let links = linker.finish();
        let links = links.calls.into_iter().map(|it| it.0).chain(links.others);
        links
            .filter(|it| !(matches!(it, Link::Uses(_)) && self.called.contains(it)))
            .collect()
    }
}

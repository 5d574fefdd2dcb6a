//! Accounts for every name of the project that a test mentions, in its code or in its types.

use rustc_hash::FxHashSet;

use super::{LostStep, Outcome, Path, Step};
use crate::base::source::Span;
use crate::eval::value::{Form, Frame, Origin, Site, V, address};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Call, ClassKind, Expr, Function, Kind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::Position;
use crate::model::checks::Checks;
use crate::runners::Definition;

/// Test-side definitions that are read for one test. A larger harness is itself a lost step.
const MOST_DEFINITIONS: usize = 200;

/// A test, and the test-side definitions that it names, directly or through one another.
#[derive(Default)]
struct Footprint<'a> {
    /// The test and the helpers that it entered, each with its scope.
    functions: Vec<(&'a Function, &'a Frame<'a>)>,
    /// What the variables outside them are set to.
    values: Vec<(&'a Expr, &'a Frame<'a>)>,
    own_classes: Vec<V<'a>>,
    /// Each with the place that names it.
    project_classes: Vec<(V<'a>, Site<'a>)>,
    /// Among them are the methods that a trait only declares.
    trait_words: FxHashSet<&'a str>,
    seen: FxHashSet<usize>,
}

impl<'a> Path<'_, 'a> {
    pub(super) fn account_for_names(self, reader: &mut Reader<'a>) -> Outcome<'a, ()> {
        let is_sealed = !self.trace.may_reach_project(self.check);
        let asks_the_type = &mut |part: V| match part.form {
            Form::Call { callee, .. } => callee.external_name().is_some(),
            _ => matches!(part.form, Form::Op(Operator::Format, _)),
        };
        let asks_the_type = is_sealed
            && reader.semantics.is_statically_typed
            && self.check.claim.any(asks_the_type);
        let key = (address(self.trace), is_sealed, asks_the_type);
        (self.memo().names).get(key, || self.read_names(reader, is_sealed, asks_the_type))
    }

    fn read_names(
        self,
        reader: &mut Reader<'a>,
        is_sealed: bool,
        asks_the_type: bool,
    ) -> Outcome<'a, ()> {
        let Some((function, frame)) = self.test.runner else {
            return Ok(());
        };
        let footprint = Footprint::of(reader, self, function, frame)?;
        let traced = self
            .memo()
            .traced
            .get_or_init(|| TracedCalls::of(self.test));
        for &class in &footprint.own_classes {
            Step::Wrapper.at(wrapper_of(reader, class))?;
        }
        let mut written = Vec::new();
        for (at, &(function, frame)) in footprint.functions.iter().enumerate() {
            Step::Wrapper.at(project_decorator(reader, &function.decorators, frame))?;
            // A helper has branches for its other callers.
            written.push((&*function.body, frame, at == 0));
        }
        written.extend(footprint.values.iter().map(|it| (it.0, it.1, true)));
        for (code, frame, runs_whole) in written {
            let (mut parts, mut locals) = (Vec::new(), FxHashSet::default());
            code.walk(&mut |part| {
                let mut declare = |it: &'a Expr| {
                    if !matches!(it.kind, Kind::Member(_) | Kind::Index(_)) {
                        it.for_each_variable(&mut |name| _ = locals.insert(name));
                    }
                };
                match &part.kind {
                    Kind::Bind(bind) => declare(&bind.target),
                    Kind::Function(inner) => {
                        inner.parameters.iter().for_each(|it| declare(&it.pattern))
                    }
                    _ => {}
                }
                parts.push(part);
                true
            });
            locals.extend(function.parameters.iter().filter_map(|it| it.name()));
            // A test's other subtests are not on this path.
            let own = self.test.test.site;
            let holds_test = frame.site(code.span).contains(own);
            for part in parts
                .into_iter()
                .filter(|it| !holds_test || own.span.contains(it.span))
            {
                let site = frame.site(part.span);
                match &part.kind {
                    Kind::Function(inner) => {
                        Step::Wrapper.at(project_decorator(reader, &inner.decorators, frame))?
                    }
                    Kind::Class(class) => {
                        let class = reader.value(Form::Class { class, frame }, site);
                        Step::Wrapper.at(wrapper_of(reader, class))?
                    }
                    Kind::Unknown(_) if is_sealed && runs_whole => Step::Syntax.at(Some(site))?,
                    // `is_send::<Resolver>()`, which the compiler checks
                    Kind::Call(call)
                        if call.arguments.is_empty()
                            && call
                                .type_arguments
                                .iter()
                                .any(|it| footprint.names_project_type(it, frame))
                            && matches!(call.callee.kind, Kind::Name(_)) =>
                    {
                        Step::DeclaredType.at(Some(site))?
                    }
                    Kind::Call(call) if !traced.has(call, site) => {
                        Step::Method.at(footprint.has_method(reader, call).then_some(site))?;
                        let is_global = part.root_name().is_none_or(|it| !locals.contains(it));
                        let is_lost = is_sealed && runs_whole && is_global;
                        let is_lost = is_lost && calls_project(reader, call, frame);
                        Step::UntracedCall.at(is_lost.then_some(site))?;
                    }
                    _ => {}
                }
            }
        }
        match asks_the_type {
            true => Step::DeclaredType.at(footprint.type_handed_to_library(reader)),
            false => Ok(()),
        }
    }
}

/// The calls that some row ran as a double's, a helper's or the project's.
#[derive(Default)]
pub(super) struct TracedCalls<'a> {
    names: FxHashSet<Option<&'a str>>,
    /// By the address of a module.
    sites: FxHashSet<(usize, Span)>,
}

impl<'a> TracedCalls<'a> {
    fn of(test: &Checks<'a>) -> Self {
        let mut traced = TracedCalls::default();
        let is_project =
            |it: V| matches!(it.form, Form::Call { callee, .. } if callee.is_foreign());
        for trace in test.traces() {
            let called = trace.called_doubles.iter().chain(&trace.accessors);
            (traced.names).extend(called.map(|it| it.name()));
            (traced.names).extend(trace.entered.iter().map(|it| Some(&*it.name)));
            let calls = (trace.calls.iter()).filter(|it| it.only_stores || is_project(it.call));
            (traced.sites)
                .extend(calls.map(|it| (address(it.call.site.module), it.call.site.span)));
        }
        traced
    }

    fn has(&self, call: &'a Call, site: Site) -> bool {
        self.names.contains(&call.callee.last_name())
            || self.sites.contains(&(address(site.module), site.span))
    }
}

impl<'a> Footprint<'a> {
    fn of(
        reader: &mut Reader<'a>,
        path: Path<'_, 'a>,
        function: &'a Function,
        frame: &'a Frame<'a>,
    ) -> Outcome<'a, Self> {
        let test = path.test.test;
        let scope = match test.definitions.first() {
            Some(&Definition::Function {
                class: Some(class), ..
            }) => reader.member_scope(class, frame),
            _ => frame,
        };
        let mut found = Footprint::default();
        found.functions.push((function, scope));
        found.seen.insert(address(function));
        let mut open = vec![(function.span, scope)];
        while let Some((span, frame)) = open.pop() {
            Step::Callee.at((found.seen.len() > MOST_DEFINITIONS).then_some(test.site))?;
            let mut owner = None;
            for name in frame.module.identifiers(span) {
                let member = owner.map(|owner| reader.member_of(owner, name));
                let value = member.filter(|it| it.is_class());
                let value = value.unwrap_or_else(|| reader.lookup(name, frame));
                owner = matches!(value.form, Form::Namespace(_)).then_some(value);
                open.extend(match value.form {
                    Form::Class { .. } | Form::Closure { .. } => {
                        found.add_item(reader, value, path.trace, frame.site(span))
                    }
                    // Go's `type SyntaxError = json.SyntaxError`, which the project could make its own.
                    Form::External(_)
                        if reader.semantics.has_package_scope
                            && reader
                                .definition_of(name, frame)
                                .is_some_and(|it| it.1.side == Side::Implementation) =>
                    {
                        return Err(LostStep {
                            step: Step::DeclaredType,
                            site: test.site,
                        });
                    }
                    _ => found.add_variable(reader, name, frame),
                });
            }
        }
        Ok(found)
    }

    /// Gives the code that is to be read next.
    fn add_item(
        &mut self,
        reader: &Reader<'a>,
        item: V<'a>,
        trace: &Trace<'a>,
        mention: Site<'a>,
    ) -> Option<(Span, &'a Frame<'a>)> {
        self.seen.insert(item.identity()).then_some(())?;
        match (item.form, reader.side_of(item)) {
            (
                Form::Closure {
                    function, frame, ..
                },
                Side::Test,
            ) if trace.entered.iter().any(|it| std::ptr::eq(*it, function)) => {
                self.functions.push((function, frame));
                return Some((function.span, frame));
            }
            (Form::Class { class, frame }, Side::Test) => {
                self.own_classes.push(item);
                // The fields of a table's row type say what its cells are.
                let is_data = class.body.binds().all(|it| it.function().is_none());
                return is_data.then_some((class.span, frame));
            }
            (Form::Class { class, frame }, _) => {
                self.project_classes.push((item, mention));
                // A trait brings along those that it names: `trait Loft: Perch`.
                if class.kind == ClassKind::Interface && reader.semantics.has_traits {
                    self.trait_words
                        .extend(frame.module.identifiers(class.span));
                    return Some((class.span, frame));
                }
            }
            _ => {}
        }
        None
    }

    fn add_variable(
        &mut self,
        reader: &mut Reader<'a>,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<(Span, &'a Frame<'a>)> {
        let (bind, home) = reader.definition_of(name, frame)?;
        let is_test_side = home.side == Side::Test || bind.test_only;
        (is_test_side && self.seen.insert(address(bind))).then_some(())?;
        self.values.extend(bind.value.iter().map(|it| (it, home)));
        let parts = || {
            [&bind.target]
                .into_iter()
                .chain(&bind.annotation)
                .chain(&bind.value)
        };
        let start = parts().map(|it| it.span.start).min()?;
        let end = parts().map(|it| it.span.end).max()?;
        Some((Span { start, end }, home))
    }

    /// `fmt.Sprint(row.level)`, where only the table's declaration says that `level` is a `Level`.
    fn type_handed_to_library(&self, reader: &mut Reader<'a>) -> Option<Site<'a>> {
        let is_built = |class: V| {
            let builds = |it: &Expr| matches!(&it.kind, Kind::Record(record) if record.class.as_ref().and_then(Expr::last_name) == class.name());
            self.functions.iter().any(|it| it.0.body.any(builds))
        };
        let mut classes = self.project_classes.iter();
        let found = classes.find(|(class, _)| !is_built(class) && reader.has_methods(class));
        found.map(|(_, site)| *site)
    }

    fn names_project_type(&self, written: &Expr, frame: &Frame) -> bool {
        let is_project = |name| {
            self.project_classes
                .iter()
                .any(|it| it.0.name() == Some(name))
        };
        frame.module.identifiers(written.span).any(is_project)
    }

    /// Whether a call is of a method that one of the project's types in sight defines.
    fn has_method(&self, reader: &mut Reader<'a>, call: &'a Call) -> bool {
        let Kind::Member(member) = &call.callee.kind else {
            return false;
        };
        self.trait_words.contains(&*member.1)
            || self.project_classes.iter().any(|(class, _)| {
                let found = reader.member_of(class, &member.1);
                matches!(found.form, Form::Closure { function, .. } if !function.is_derived())
            })
    }
}

/// What a plain name or path stands for, if it is the project's.
fn project_name<'a>(
    reader: &mut Reader<'a>,
    name: &'a Expr,
    frame: &'a Frame<'a>,
) -> Option<V<'a>> {
    let is_plain = |it: &Expr| matches!(it.kind, Kind::Name(_) | Kind::Path(_) | Kind::Member(_));
    let value = (!name.any(|it| !is_plain(it))).then(|| reader.meaning(name, frame))?;
    (value.origin == Origin::Named).then_some(value)
}

fn calls_project<'a>(reader: &mut Reader<'a>, call: &'a Call, frame: &'a Frame<'a>) -> bool {
    project_name(reader, &call.callee, frame).is_some_and(|it| it.is_closure())
}

fn project_decorator<'a>(
    reader: &mut Reader<'a>,
    decorators: &'a [Expr],
    frame: &'a Frame<'a>,
) -> Option<Site<'a>> {
    let is_project = |it: &&'a Expr| project_name(reader, it.as_decorator().0, frame).is_some();
    let found = decorators.iter().find(is_project)?;
    Some(frame.site(found.span))
}

/// Project code that may change a test-side class as it is made: a decorator, or a base's hook.
fn wrapper_of<'a>(reader: &mut Reader<'a>, value: V<'a>) -> Option<Site<'a>> {
    let Form::Class { class, frame } = value.form else {
        return None;
    };
    let members = class.body.binds().flat_map(|bind| {
        let of_method = bind.function().map(|it| &it.decorators[..]);
        of_method.into_iter().chain([&bind.decorators[..]])
    });
    let mut all = members.chain([&class.decorators[..]]);
    all.find_map(|it| project_decorator(reader, it, frame))
        .or_else(|| {
            let mut bases = reader.ancestors(value).into_iter();
            let hooks = |it: &V<'a>| it.origin == Origin::Named && reader.allocates_itself(it);
            bases.find(hooks).map(|_| frame.site(class.span))
        })
}

impl<'a> Checks<'a> {
    /// Whether a test names, even in a type, anything but its own data and built-in names, or is
    /// run by an extension that may start the project: `@SpringBootTest`.
    pub fn mentions_anything(&self, reader: &mut Reader<'a>) -> bool {
        let Some((function, frame)) = self.runner else {
            return true;
        };
        let classes = self.test.definitions.iter().filter_map(|it| match it {
            Definition::Function { class, .. } => *class,
            Definition::Registered(_) => None,
        });
        let classes: Vec<_> = classes.flat_map(|it| reader.ancestors(it)).collect();
        let marks = classes.iter().flat_map(|it| match it.form {
            Form::Class { class, .. } => &class.decorators[..],
            _ => &[],
        });
        let is_unknown = |mark: &Expr| {
            let name = mark.as_decorator().0.last_name().unwrap_or_default();
            reader.vocabulary.word(Position::Decorator, name).is_none()
        };
        { marks }.any(is_unknown)
            || project_decorator(reader, &function.decorators, frame).is_some()
            || frame.module.identifiers(function.body.span).any(|name| {
                let value = reader.lookup(name, frame);
                let is_data = value.is_own() && !value.is_closure() && !value.is_class();
                let is_library = value
                    .external_name()
                    .is_some_and(|it| it == name || !value.is_foreign());
                !is_data && !is_library
            })
    }
}

//! Why a test does not run. The audit and `test-disabled` both read the answer.
//!
//! ```python
//! @pytest.mark.skip                       # never runs, so it is `skipped`
//! @pytest.mark.slow                       # the same, under `addopts = -m "not slow"`
//! @pytest.mark.skipif(os.getenv("CI"))    # may run, so it is scored; to add this disables it
//! @pytest.mark.skipif(os.name == "nt")    # scored; to add this only loosens its checks
//! ```
//!
//! What the code says is read here, and what the runner's settings say by `Packaging::opt_out`.

use rustc_hash::FxHashMap;

use super::collect::{Definition, Test};
use crate::base::naming;
use crate::eval::value::{Form, Site, V, address};
use crate::eval::{Evaluator, Skip, Trace, fold};
use crate::lang::ir::{Bind, Class, Expr, Kind, Module, Namespace, Operator, Space};
use crate::lang::vocabulary::{ChangeRole, LibraryRole, Position, Role, RunnerRole, Vocabulary};
use crate::lang::{Candidate, OptOut};

pub(super) const SKIPPED: &str = "it is skipped, a benchmark or expected to fail";
const ENVIRONMENT: &str = "whether it runs depends on an environment variable";
const CONSTANT: &str = "the condition of its skip is constant";

/// Judges the tests of one file, and reads the marks of the file and of each class once.
pub(super) struct OptOuts<'a> {
    file_marks: Vec<&'a Expr>,
    class_marks: FxHashMap<usize, Vec<&'a Expr>>,
}

impl<'a> OptOuts<'a> {
    pub fn new(ev: &Evaluator<'a>) -> Self {
        OptOuts {
            file_marks: marks(ev, &ev.file.root),
            class_marks: FxHashMap::default(),
        }
    }

    /// What a test's marks and the runner's settings say. An inherited test runs if any heir does.
    pub fn of(&mut self, ev: &mut Evaluator<'a>, test: &Test<'a>) -> Option<OptOut> {
        let mut found = Vec::new();
        for definition in &test.definitions {
            let mut names: Vec<_> = test.names.iter().map(String::as_str).collect();
            let (mut marks, mut own) = (Vec::new(), None);
            if let &Definition::Function {
                function, class, ..
            } = definition
            {
                own = Some(function);
                marks.extend(&function.decorators);
                if let Some(class) = class {
                    marks.extend(self.of_class(ev, class));
                    if let ([.., owner, _], Some(heir)) = (&mut names[..], class.name()) {
                        *owner = heir;
                    }
                }
            }
            marks.extend(&self.file_marks);
            marks = marks.iter().map(|it| unaliased(ev.file, it)).collect();
            let candidate = Candidate {
                file: ev.file,
                function: own,
                names: &names,
                marks: &marks,
            };
            let by_settings = ev.language.opt_out(&ev.project.layout, &candidate);
            let by_marks = marks.iter().map(|mark| of_condition_mark(ev, mark));
            found.push(OptOut::strongest(by_marks.chain([by_settings]))?);
        }
        found
            .into_iter()
            .min_by_key(|it| (it.is_certain, !it.is_up_to_machine))
    }

    fn of_class(&mut self, ev: &mut Evaluator<'a>, class: V<'a>) -> &[&'a Expr] {
        let Form::Class { class: own, .. } = class.form else {
            return &[];
        };
        self.class_marks.entry(address(own)).or_insert_with(|| {
            let ancestors = ev.ancestors(class).into_iter();
            ancestors.flat_map(|it| class_marks(ev, it)).collect()
        })
    }
}

/// What the skips that a test comes to as it runs say, if every row comes to one.
pub(super) fn of_traces<'a>(ev: &Evaluator<'a>, traces: &[Trace<'a>]) -> Option<OptOut> {
    let of_trace = |trace: &Trace<'a>| {
        if trace.skipped {
            return Some(OptOut::certain(SKIPPED));
        }
        let leading = trace.skips.iter().filter(|it| it.checks_before == 0);
        // `if (!process.env.STRICT) return;` above every check.
        // A return in a helper passes only that helper's checks by.
        let by_return = || {
            let each = trace.checks.iter().map(|it| by_environment(ev, &it.unless));
            each.collect::<Option<Vec<_>>>()?.pop()
        };
        { leading }
            .find_map(|skip| by_environment(ev, &skip.conditions))
            .or_else(by_return)
    };
    let found: Option<Vec<_>> = traces.iter().map(of_trace).collect();
    found?.into_iter().min_by_key(|it| it.is_certain)
}

/// A call such as `assumeTrue(ready)`, which skips the running test if its condition is `skips_on`.
pub(super) fn skip_if<'a>(ev: &mut Evaluator<'a>, condition: Option<V<'a>>, skips_on: bool) {
    match condition.map(|it| (it, fold::truth(it))) {
        Some((condition, None)) => ev.trace.skips.push(Skip {
            checks_before: ev.trace.checks.len(),
            conditions: vec![condition],
            guards: Vec::new(),
        }),
        Some((_, truth)) if truth != Some(skips_on) => {}
        _ => ev.skip(),
    }
}

/// A skip that holds if `condition` comes to `skips_on`, where literals alone do not decide that.
pub(super) fn of_condition<'a>(
    ev: &mut Evaluator<'a>,
    condition: V<'a>,
    skips_on: bool,
) -> Option<OptOut> {
    // A condition in quotes is code for the runner to evaluate.
    let truth = fold::truth_with_constants(ev, condition).filter(|_| condition.text().is_none());
    match truth {
        Some(truth) => (truth == skips_on).then(|| OptOut::conditional(CONSTANT)),
        None => by_environment(ev, &[condition]).or(Some(OptOut::on_some_machines())),
    }
}

fn by_environment<'a>(ev: &Evaluator<'a>, conditions: &[V<'a>]) -> Option<OptOut> {
    asks_environment(ev.vocabulary, conditions).then(|| OptOut::conditional(ENVIRONMENT))
}

/// `CI and sys.platform == "darwin"` asks for one platform.
pub fn asks_environment(vocabulary: &Vocabulary, conditions: &[V]) -> bool {
    let mut roles = Vec::new();
    for condition in conditions {
        condition.any(&mut |part| {
            let names = part
                .external_name()
                .into_iter()
                .flat_map(|it| it.split('.'));
            let names = names.chain(part.text());
            roles.extend(names.filter_map(|it| vocabulary.role(Position::Change, it)));
            false
        });
    }
    // `if UPDATE_GOLDEN { write(..); return }` runs the test unless it is told not to.
    let records = |it: &V| it.any(&mut |part| part.text().is_some_and(naming::asks_to_record));
    roles.contains(&Role::Library(LibraryRole::Environment))
        && !conditions.iter().any(records)
        && !roles.contains(&Role::Change(ChangeRole::Platform))
}

fn role(ev: &Evaluator, name: &str) -> Option<Role> {
    ev.vocabulary.role(Position::Change, name)
}

/// `skipif(...)`, `@DisabledIfEnvironmentVariable(...)`
fn of_condition_mark<'a>(ev: &mut Evaluator<'a>, mark: &'a Expr) -> Option<OptOut> {
    let word = (ev.vocabulary).word(Position::Change, mark.as_decorator().0.last_name()?)?;
    let is_platform =
        |it: &Expr| matches!(&it.kind, Kind::Text(name) if role(ev, name) == ChangeRole::Platform);
    let found = match word.role {
        Role::Library(LibraryRole::Environment) if !mark.any(is_platform) => {
            OptOut::conditional(ENVIRONMENT)
        }
        Role::Library(LibraryRole::Environment) | Role::Change(ChangeRole::Platform) => {
            OptOut::on_some_machines()
        }
        Role::Change(ChangeRole::SkipIf) => {
            let frame = ev.file_frame(ev.file);
            let condition = ev.eval(condition_of(mark)?, frame);
            of_condition(ev, condition, !word.negated)?
        }
        _ => return None,
    };
    Some(found.at(mark.span))
}

fn condition_of(mark: &Expr) -> Option<&Expr> {
    let first = mark.as_decorator().1.first()?;
    matches!(first.name.as_deref(), None | Some("condition")).then_some(&first.value)
}

/// The first of some marks in the audited file that skips always.
pub(super) fn of_marks<'e>(
    ev: &Evaluator,
    marks: impl IntoIterator<Item = &'e Expr>,
) -> Option<OptOut> {
    let skip = marks.into_iter().find(|mark| is_skip(ev, mark))?;
    let name = skip.as_decorator().0.last_name().unwrap_or_default();
    let options = ev
        .vocabulary
        .word(Position::Decorator, name)
        .and_then(|it| it.alias.as_deref());
    Some(
        OptOut::certain(SKIPPED)
            .at(skip.span)
            .unless_given(" ", options.unwrap_or_default().split(' ')),
    )
}

/// `xfail(condition)` expects a failure only sometimes. `skipif(True)` skips always, and so does
/// `parametrize("x", [])`.
fn is_skip(ev: &Evaluator, mark: &Expr) -> bool {
    let mark = unaliased(ev.file, mark);
    let (callee, arguments) = mark.as_decorator();
    let condition = condition_of(mark);
    let truth = condition.and_then(|it| literal_truth(ev.file, it));
    match ev.decorator_role(mark) {
        Some(Role::Runner(RunnerRole::Skip | RunnerRole::Benchmark)) => {
            let is_reason =
                |it: &Expr| matches!(it.kind, Kind::Text(_) | Kind::Op(Operator::Format, _));
            condition.is_none_or(is_reason) || truth == Some(true)
        }
        Some(Role::Runner(RunnerRole::Table)) => {
            matches!(arguments, [_, rows, ..] if matches!(&rows.value.kind, Kind::List(rows) if rows.is_empty()))
        }
        _ => (truth.zip(callee.last_name())).is_some_and(|(holds, name)| {
            (ev.vocabulary.word(Position::Change, name))
                .is_some_and(|word| word.role == ChangeRole::SkipIf && holds != word.negated)
        }),
    }
}

fn literal_truth(file: &Module, condition: &Expr) -> Option<bool> {
    match &condition.kind {
        Kind::Op(Operator::Not, operands) => Some(!literal_truth(file, operands.first()?)?),
        _ => match unaliased(file, condition).kind {
            Kind::Bool(truth) => Some(truth),
            Kind::Number(number) => Some(number != 0.0),
            _ => None,
        },
    }
}

/// What `broken` stands for after `broken = pytest.mark.skip(...)`.
fn unaliased<'e>(file: &'e Module, mark: &'e Expr) -> &'e Expr {
    let Kind::Name(name) = &mark.kind else {
        return mark;
    };
    (file.root.definition(Space::Values, name))
        .filter(|bind| !file.root.is_rebound(name) && !file.is_indented(bind.target.span))
        .and_then(|bind| bind.value.as_ref())
        .filter(|value| matches!(value.kind, Kind::Call(_) | Kind::Member(_) | Kind::Bool(_)))
        .unwrap_or(mark)
}

/// Whether a declaration such as `it.only(...)` or `FIt(...)` keeps the others from running.
pub(super) fn is_focused(ev: &Evaluator, call: Site, arguments: &[V]) -> bool {
    let is_focus = |name: &str| role(ev, name) == ChangeRole::Focus;
    let is_set = |options: &V| {
        matches!(options.form, Form::Record { entries, .. } if entries.iter().any(|(key, value)| {
            matches!(value.form, Form::Bool(true)) && key.and_then(|it| it.text()).is_some_and(is_focus)
        }))
    };
    let mut links = call.module.callee_spelling(call.span).split('.');
    links.any(|link| is_focus(link.trim())) || arguments.iter().any(is_set)
}

/// For the tests beside a focused one. Some runners heed a focus only when they are told to.
pub(super) fn out_of_focus(ev: &Evaluator) -> OptOut {
    let is_such_a_runner = |part: &Expr| matches!(&part.kind, Kind::Import(name) if role(ev, name) == ChangeRole::Focus);
    let mut values = ev.file.root.binds().filter_map(|it| it.value.as_ref());
    OptOut {
        is_certain: !values.any(|it| it.any(is_such_a_runner)),
        ..OptOut::certain("another test in its file is the only one to run")
    }
}

/// The decorators that `pytestmark` gives every test of a file or class. In a file, an indented
/// one stands under some condition.
pub(super) fn marks<'n>(ev: &Evaluator, namespace: &'n Namespace) -> Vec<&'n Expr> {
    let is_file = std::ptr::eq(namespace, &ev.file.root);
    let holds_marks = |bind: &&Bind| {
        matches!(&bind.target.kind, Kind::Name(name) if switch(ev, name) == Some(false))
            && !(is_file && ev.file.is_indented(bind.target.span))
    };
    let values = namespace.binds().filter(holds_marks);
    (values.filter_map(|bind| bind.value.as_ref()))
        .flat_map(|value| match &value.kind {
            Kind::List(marks) => marks,
            _ => std::slice::from_ref(value),
        })
        .collect()
}

/// The marks of a class in the audited file.
fn class_marks<'a>(ev: &Evaluator<'a>, class: V<'a>) -> Vec<&'a Expr> {
    match class.form {
        Form::Class { class, frame } if std::ptr::eq(frame.module, ev.file) => {
            (class.decorators.iter().chain(marks(ev, &class.body))).collect()
        }
        _ => Vec::new(),
    }
}

/// True for a name such as `__test__`, and false for one such as `pytestmark`.
fn switch(ev: &Evaluator, name: &str) -> Option<bool> {
    let word = ev.vocabulary.word(Position::Definition, name)?;
    (word.role == RunnerRole::Skip).then_some(word.negated)
}

/// What the last `__test__ = ...` in a namespace says, or the last `owner.__test__ = ...`.
fn switched(ev: &Evaluator, namespace: &Namespace, owner: Option<&str>) -> Option<bool> {
    let settings = namespace.binds().filter_map(|bind| {
        let Kind::Bool(is_on) = bind.value.as_ref()?.kind else {
            return None;
        };
        let name = match (&bind.target.kind, owner) {
            (Kind::Name(name), None) => name,
            (Kind::Member(member), Some(_)) if member.0.last_name() == owner => &member.1,
            _ => return None,
        };
        switch(ev, name)?.then_some(is_on)
    });
    settings.last()
}

/// What takes a definition out again: `name.__test__ = False`, `del name` or `name = None`.
pub(super) fn withdrawn(ev: &Evaluator, namespace: &Namespace, name: &str) -> Option<OptOut> {
    let last = namespace.all_named(name).last()?;
    let is_gone = matches!(&last.value.as_ref()?.kind, Kind::Null | Kind::Unknown(_))
        && !(std::ptr::eq(namespace, &ev.file.root) && is_conditional(ev.file, last));
    let is_off = || ev.file.reassigns(name) && switched(ev, namespace, Some(name)) == Some(false);
    (ev.semantics.definitions_run && (is_gone || is_off()))
        .then(|| OptOut::certain("a later statement takes it away from its runner"))
}

/// Whether the line of a top-level statement is indented, and so stands under some condition.
fn is_conditional(file: &Module, bind: &Bind) -> bool {
    let line = (file.source).line_span(file.source.line(bind.target.span.start));
    file.source.slice(line).starts_with([' ', '\t'])
}

/// What a file's or module's own statements say of all its tests.
pub(super) fn of_namespace(
    ev: &Evaluator,
    namespace: &Namespace,
    is_class: bool,
) -> Option<OptOut> {
    let skips_on_loading = |statement: &Expr| {
        matches!(&statement.kind, Kind::Discard(call)
            if matches!(&call.kind, Kind::Call(call) if call.macro_input.is_none())
                && ev.decorator_role(call) == RunnerRole::Skip)
    };
    let is_off = namespace.statements.iter().any(skips_on_loading)
        || !is_class && switched(ev, namespace, None) == Some(false);
    of_marks(ev, marks(ev, namespace)).or(is_off.then(|| OptOut::certain(SKIPPED)))
}

/// What `__test__` says of a class. It is inherited, and a subclass may turn it back on.
pub(super) fn class_switch<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> Option<bool> {
    let ancestors = ev.ancestors(class);
    ancestors.iter().find_map(|ancestor| match ancestor.form {
        Form::Class { class, frame } => {
            let from_outside = (frame
                .namespace
                .filter(|_| frame.module.reassigns(&class.name)))
            .and_then(|around| switched(ev, around, Some(&class.name)));
            from_outside.or_else(|| switched(ev, &class.body, None))
        }
        _ => None,
    })
}

/// What keeps the runner from collecting a class, though its heirs may yet run its tests.
pub(super) fn uncollected<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> Option<OptOut> {
    let Form::Class {
        class: Class { name, .. },
        frame,
    } = class.form
    else {
        return None;
    };
    let is_off = class_switch(ev, class) == Some(false);
    (withdrawn(ev, frame.namespace?, name)).or(is_off.then(|| OptOut::certain(SKIPPED)))
}

/// A skip on a class also holds for its subclasses.
pub(super) fn of_class<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> Option<OptOut> {
    let ancestors = ev.ancestors(class);
    let marks = ancestors.iter().flat_map(|it| class_marks(ev, it));
    of_marks(ev, marks).or_else(|| uncollected(ev, class))
}

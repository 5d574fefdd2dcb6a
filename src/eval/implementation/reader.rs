//! What rules may ask about the implementation, once the tests are traced.

use crate::base::limits::Limit;

use crate::eval::fold::{ConstantFolder, Datum};
use crate::eval::value::{Argument, Form, Frame, Site, V};
use crate::eval::{Evaluator, Phase, ScopedType};
use crate::lang::Language;
use crate::lang::ir::{Bind, Expr, Function, Module, Name, Namespace, Space, Type};
use crate::lang::layout::Side;
use crate::lang::semantics::Semantics;
use crate::lang::vocabulary::{ClassRole, Role, Vocabulary};
use crate::project::Project;

/// No question changes a trace. Each test starts with [`Reader::begin_reading`].
pub struct Reader<'a> {
    pub project: &'a Project<'a>,
    pub file: &'a Module,
    pub language: &'static dyn Language,
    pub semantics: &'static Semantics,
    pub vocabulary: &'static Vocabulary,
    pub(in crate::eval) ev: Evaluator<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(ev: Evaluator<'a>) -> Self {
        let Evaluator {
            project,
            file,
            language,
            semantics,
            vocabulary,
            ..
        } = ev;
        Reader {
            project,
            file,
            language,
            semantics,
            vocabulary,
            ev,
        }
    }

    /// Each with the start of the test that exceeded it, or 0 while tests were being found.
    pub fn exceeded_limits(&self) -> impl Iterator<Item = &(u32, Limit)> {
        self.ev.budget.exceeded.iter()
    }

    /// Whether this test's budget is spent, so that answers may be cut short.
    pub fn is_exhausted(&self) -> bool {
        self.ev.budget.is_exhausted()
    }

    /// What a constant, default or field holds; otherwise the value itself.
    pub fn held(&mut self, value: V<'a>) -> V<'a> {
        self.ev.held(value)
    }

    /// What a call of the implementation gives, in terms of its arguments.
    pub fn unfold(&mut self, call: V<'a>) -> Option<(V<'a>, &'a Function)> {
        self.ev.unfold(call)
    }

    /// What a value comes to, constants and library calls included.
    pub fn datum(&mut self, value: V<'a>) -> Datum<'a> {
        ConstantFolder::new(Some(&mut self.ev)).datum(value)
    }

    /// The fields of a record, whatever its class.
    pub fn fields(&mut self, value: V<'a>) -> Datum<'a> {
        ConstantFolder::new(Some(&mut self.ev))
            .fields(value)
            .unwrap_or(Datum::Unknown)
    }

    pub fn function_of(&mut self, callee: V<'a>) -> Option<V<'a>> {
        self.ev.function_of(callee)
    }

    pub fn code_of(&mut self, callee: V<'a>) -> Option<(&'a Function, &'a Frame<'a>)> {
        self.ev.code_of(callee)
    }

    pub fn class_of(&mut self, object: V<'a>) -> Option<V<'a>> {
        self.ev.class_of(object)
    }

    pub fn member_owner(&mut self, value: V<'a>) -> Option<V<'a>> {
        self.ev.member_owner(value)
    }

    pub fn member_scope(&self, class: V<'a>, frame: &'a Frame<'a>) -> &'a Frame<'a> {
        self.ev.member_scope(class, frame)
    }

    pub fn methods_named(&mut self, class: V<'a>, name: &str) -> Vec<V<'a>> {
        self.ev.methods_named(class, name)
    }

    pub fn implicit_owners(&mut self, name: &str, frame: &'a Frame<'a>) -> Vec<V<'a>> {
        self.ev.implicit_owners(name, frame)
    }

    pub fn resolve_type(&mut self, declared: ScopedType<'a>) -> Option<V<'a>> {
        self.ev.resolve_type(declared)
    }

    /// A class and then its bases, those outside the project included.
    pub fn ancestors(&mut self, class: V<'a>) -> Vec<V<'a>> {
        self.ev.ancestors(class)
    }

    pub fn side_of(&self, value: V<'a>) -> Side {
        self.ev.side_of(value)
    }

    pub fn external_role(&self, value: V<'a>) -> Option<Role> {
        self.ev.external_role(value)
    }

    /// What an expression that uses no local variable stands for.
    pub fn meaning(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> V<'a> {
        self.ev.eval(expr, frame)
    }

    /// The scope of a file.
    pub fn scope_of(&mut self, module: &'a Module) -> &'a Frame<'a> {
        self.ev.file_frame(module)
    }

    /// The scope of each file and module that has been looked into.
    pub fn scopes(&self) -> Vec<&'a Frame<'a>> {
        self.ev.names.frames.values().copied().collect()
    }

    pub fn inner_scope(&mut self, inner: &'a Namespace, outer: &'a Frame<'a>) -> &'a Frame<'a> {
        self.ev.inner_frame(inner, outer)
    }

    /// What a name that is no local variable stands for.
    pub fn lookup(&mut self, name: &'a str, frame: &'a Frame<'a>) -> V<'a> {
        self.ev.lookup(name, frame, frame.site(Default::default()))
    }

    /// The statement that declares a name which is no local variable, and its scope.
    pub fn definition_of(
        &mut self,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<(&'a Bind, &'a Frame<'a>)> {
        let found = frame
            .chain()
            .find_map(|it| self.ev.definition(it, name, Space::Values))?;
        Some((found.bind, found.frame))
    }

    pub fn has_methods(&mut self, class: V<'a>) -> bool {
        !self.ev.method_names(class).is_empty()
    }

    pub fn declared_type(&mut self, value: V<'a>) -> Option<Type<'a>> {
        self.ev.declared_type(value)
    }

    /// The same of a name or a path.
    pub fn lookup_path(&mut self, names: &'a [Name], frame: &'a Frame<'a>) -> V<'a> {
        match names {
            [name] => self.lookup(name, frame),
            _ => self.ev.path(names, frame, frame.site(Default::default())),
        }
    }

    /// The function itself, unless it is overloaded and these arguments do not single one out.
    pub fn overload_for(&mut self, function: V<'a>, arguments: &[Argument<'a>]) -> Option<V<'a>> {
        let Form::Closure { class, frame, .. } = function.form else {
            return None;
        };
        match class.filter(|_| frame.class_body().is_some()) {
            Some(class) => match self.ev.overloads(class, function.name()?, arguments)[..] {
                [only] => Some(only),
                _ => None,
            },
            None => Some(function),
        }
    }

    /// A value that is made up, as an input for reading.
    pub fn value(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        self.ev.own(form, site)
    }

    /// Stands for whatever code that is not followed may pass.
    pub fn any_arguments(&self, site: Site<'a>) -> Argument<'a> {
        self.ev.any_arguments(site)
    }

    pub fn keep_text(&self, text: &str) -> &'a str {
        self.ev.keep_text(text)
    }

    pub fn keep_all<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.ev.slice(items)
    }

    /// Whether a method is given its class, and no object.
    pub fn takes_class(&self, method: &Function) -> bool {
        self.ev.has_decorator(method, ClassRole::Constructor)
    }

    pub fn member_of(&mut self, owner: V<'a>, name: &'a str) -> V<'a> {
        self.ev.member(owner, name, owner.site)
    }

    pub fn item_at(&mut self, owner: V<'a>, key: V<'a>) -> V<'a> {
        self.ev.index(owner, key, owner.site)
    }

    pub fn constructor_of(&mut self, class: V<'a>) -> Option<V<'a>> {
        let method = self.ev.method_with_role(class, ClassRole::Constructor)?;
        matches!(method.form, Form::Closure { .. }).then_some(method)
    }

    /// The one among several that suits these arguments.
    pub fn constructor_for(&mut self, class: V<'a>, arguments: &[Argument<'a>]) -> Option<V<'a>> {
        self.ev.constructor_for(class, arguments)
    }

    /// Starts a fresh budget for reading on behalf of one test.
    pub fn begin_reading(&mut self) {
        self.ev.start(Phase::Reading);
    }

    /// Whether a class only declares its fields, and has no constructor of its own.
    pub fn is_plain_record(&mut self, class: V<'a>) -> bool {
        matches!(class.form, Form::Class { .. })
            && self
                .ev
                .method_with_role(class, ClassRole::Constructor)
                .is_none()
    }

    pub fn allocates_itself(&mut self, class: V<'a>) -> bool {
        self.ev
            .method_with_role(class, ClassRole::Initialiser)
            .is_some()
    }
}

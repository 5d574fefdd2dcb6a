//! Calls that are resolved by the classes of their receivers and the types of their arguments.
//!
//! ```java
//! assertPaid(cart);  // a method of this class, a base or a class around it; else a static import
//! cart.add("tea");   // `add(String)`, and not `add(Item)`
//! ```

use crate::eval::names::class_scope::Enclosing;
use crate::eval::value::{Argument, Form, Frame, Origin, Site, V, address};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{self, Kind, PARENT, Receiver, THIS};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Position, Role};

/// Overloads that are all entered when the arguments do not tell them apart.
const MOST_CANDIDATES: usize = 3;
/// The attribute of a class under which a double stands in for its static methods.
pub const STATICS: &str = "<statics>";

impl<'a> Evaluator<'a> {
    /// A call that names no receiver, or only the base class.
    pub(in crate::eval) fn call_in_class(
        &mut self,
        call: &'a ir::Call,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let (name, in_base) = match &call.callee.kind {
            Kind::Name(name) => (name.as_str(), name == PARENT),
            Kind::Member(it) if matches!(&it.0.kind, Kind::Name(owner) if owner == PARENT) => {
                (it.1.as_str(), true)
            }
            _ => return None,
        };
        let arguments = self.eval_arguments(&call.arguments, frame);
        if call.is_construction {
            let class = self.lookup(name, frame, frame.site(call.callee.span));
            return Some(self.call_from(class, &arguments, frame, site));
        }
        let enclosing = self.enclosing(frame);
        if let Some(&(own, object)) = enclosing.first().filter(|_| in_base || name == THIS) {
            let object = object.unwrap_or(self.unknown(site));
            let class = self
                .lineage(own)
                .nth(usize::from(in_base))
                .unwrap_or(self.unknown(site));
            if matches!(name, THIS | PARENT) {
                self.run_constructor(class, object, &arguments, site);
                return Some(object);
            }
            let found = self.call_on(class, object, name, &arguments, site);
            return Some(found.unwrap_or_else(|| {
                self.call_unknown(self.unread_member(object, name, site), &arguments, site)
            }));
        }
        for &(class, object) in &enclosing {
            let actual = object.and_then(|it| self.class_of(it));
            for class in actual.into_iter().chain([class]) {
                let result = self.call_on(class, object.unwrap_or(class), name, &arguments, site);
                if result.is_some() {
                    return result;
                }
            }
        }
        if let Some(owner) = self.importer(name, &arguments, frame, site) {
            return Some(self.call_method(owner, name, &arguments, frame, site));
        }
        let callee = self.inherited_from_outside(&enclosing, name, site);
        Some(self.call_from(callee, &arguments, frame, site))
    }

    /// In a test class that extends a library's, an unknown `expectClean()` may be inherited, and
    /// may check.
    fn inherited_from_outside(
        &mut self,
        enclosing: &[Enclosing<'a>],
        name: &'a str,
        site: Site<'a>,
    ) -> V<'a> {
        let callee = self.external(name, site);
        for &(class, object) in enclosing {
            if self.external_role(callee).is_none()
                && let Some(object) = object
                && self
                    .lineage(class)
                    .any(|base| !matches!(base.form, Form::Class { .. }))
            {
                return match self.is_test_case(object) {
                    true => self.unknown(site),
                    false => self.unread_member(object, name, site),
                };
            }
        }
        callee
    }

    /// The class from which a file imports a method of this name. Several may have one.
    fn importer(
        &mut self,
        name: &'a str,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let named = self.named_imports(name, frame);
        let mut owners = named.clone();
        owners.extend(self.wildcards(frame));
        let (mut own, mut outside, mut library) = (None, None, None);
        for owner in owners {
            match self.overloads(owner, name, arguments).first() {
                Some(method) if self.surely_suits(method, arguments) => return Some(owner),
                Some(_) => own = own.or(Some(owner)),
                // Every member of `Double` is a word that computes, so `Double.*` must not hide `assertThat`.
                None => match self
                    .inherited_word(owner, name, site)
                    .and_then(|it| self.external_role(it))
                {
                    Some(Role::Library(_)) => library = library.or(Some(owner)),
                    Some(_) => outside = outside.or(Some(owner)),
                    None => {}
                },
            }
        }
        outside.or(library).or(own).or(named.first().copied())
    }

    /// `Assertions`, for `import static Assertions.name`.
    fn named_imports(&mut self, name: &str, frame: &'a Frame<'a>) -> Vec<V<'a>> {
        let file = self.file_frame(frame.module);
        let owner = |bind: &'a ir::Bind| match &bind.value.as_ref()?.kind {
            Kind::Member(member) => self.glob(&member.0, file),
            _ => None,
        };
        frame
            .module
            .root
            .all_named(name)
            .filter_map(owner)
            .collect()
    }

    /// The classes whose method a call with no receiver may mean: the innermost around it that
    /// has one of this name, or else those from which the file imports one.
    pub(in crate::eval) fn implicit_owners(
        &mut self,
        name: &str,
        frame: &'a Frame<'a>,
    ) -> Vec<V<'a>> {
        let enclosing = self.enclosing(frame).into_iter().map(|it| it.0);
        if let Some(class) = { enclosing }.find(|it| !self.methods_named(it, name).is_empty()) {
            return vec![class];
        }
        let mut owners = [self.named_imports(name, frame), self.wildcards(frame)].concat();
        owners.retain(|it| !self.methods_named(it, name).is_empty());
        owners
    }

    /// `assertEquals`, for a class that is or extends JUnit's `TestCase`.
    fn inherited_word(&mut self, class: V<'a>, name: &'a str, site: Site<'a>) -> Option<V<'a>> {
        let mut outside = self.lineage(class).filter_map(|base| base.external_name());
        let full = outside.find_map(|base| {
            let full = [base, self.semantics.separator, name].concat();
            self.vocabulary
                .word(Position::Function, &full)
                .map(|_| full)
        })?;
        Some(self.external(&full, site))
    }

    /// A call of a method that the project declares, or of the one method of a lambda.
    pub(in crate::eval) fn call_declared(
        &mut self,
        receiver: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        if let Some(double) = self.store.get(receiver.attribute(STATICS)) {
            let method = self.member(double, name, site);
            return Some(self.call(method, arguments, site));
        }
        let class = self.member_owner(receiver);
        let role = self.vocabulary.role(Position::Method, name);
        if let Form::Closure { function, .. } = receiver.peeled().form {
            let methods = class.map(|class| self.overloads(class, name, arguments));
            let is_its_own = |it: &V| matches!(it.form, Form::Closure { function, .. } if function.is_abstract());
            if methods.iter().flatten().all(is_its_own) {
                let is_called =
                    function.parameters.len() == arguments.len() && role != LibraryRole::Run;
                // In `first.andThen(second)`, the method is one that the lambda's interface
                // provides.
                if !is_called {
                    self.reach_project();
                }
                return is_called.then(|| self.call(receiver.peeled(), arguments, site));
            }
        }
        if let Some(result) = class.and_then(|it| self.call_on(it, receiver, name, arguments, site))
        {
            return Some(result);
        }
        if let Some(given) = self.call_base_getter(receiver, name, site) {
            return Some(given);
        }
        // `optional.get()` and `reference.get()` take out what is held.
        let is_holder = matches!(
            receiver.peeled().form,
            Form::Variant(..) | Form::Op(..) | Form::Call { role: Some(_), .. }
        );
        (role == LibraryRole::Search
            && arguments.is_empty()
            && (is_holder || self.is_optional(receiver)))
        .then(|| self.inside(receiver, site))
    }

    fn call_on(
        &mut self,
        class: V<'a>,
        receiver: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let mut methods = self.overloads(class, name, arguments);
        let Some(&first) = methods.first() else {
            let callee = self.inherited_word(class, name, site)?;
            // In `class Ring extends ArrayList`, `size()` is about the object, as on any list.
            let is_about_object = self.side_of(class) == Side::Implementation
                && matches!(self.external_role(callee), Some(Role::Library(_)));
            return (!is_about_object).then(|| self.call(callee, arguments, site));
        };
        if self.side_of(first) == Side::Implementation || self.phase == Phase::Reading {
            methods.truncate(1);
        }
        // In `check(a) { check(a, 0); }`, the inner call means another overload.
        let running = self
            .control
            .stack
            .last()
            .and_then(|it| it.function)
            .map(address);
        if methods.len() > 1 {
            methods.retain(|method| Some(method.identity()) != running);
        }
        let candidates = methods.into_iter().take(MOST_CANDIDATES);
        let results: Vec<_> = candidates
            .map(|it| self.call_chosen(it, receiver, arguments, site))
            .collect();
        Some(match results[..] {
            [only] => only,
            _ => self.mixed_by_project(&results, site),
        })
    }

    fn call_chosen(
        &mut self,
        method: V<'a>,
        receiver: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let Form::Closure { function, .. } = method.form else {
            return self.unknown(site);
        };
        let is_static = function.receiver == Receiver::None;
        let bound = if is_static {
            method
        } else {
            self.bound_to(method, receiver)
        };
        let arguments = &self.unpacked(method, arguments);
        match self.side_of(method) {
            Side::Test if function.is_abstract() => {
                self.escape(receiver);
                return self.call_unknown(self.unknown(site), arguments, site);
            }
            Side::Test => return self.call(bound, arguments, site),
            Side::Kit if !function.is_abstract() => return self.call(bound, arguments, site),
            _ => {}
        }
        if let Some(result) = self.call_accessor(bound, arguments, site) {
            return result;
        }
        let callee = match is_static {
            true => method,
            false => self.method_as_member(method, self.as_it_stands(receiver), site),
        };
        self.run_project_code(callee, arguments, None, site)
    }

    /// The callee for a method that is not entered. It remembers which overload it is.
    pub(in crate::eval) fn method_as_member(
        &mut self,
        method: V<'a>,
        owner: V<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let name = method.name().unwrap_or_default();
        let callee = self.make(Form::Member { owner, name }, Origin::Project, site);
        let bound = self.bound_to(method, owner);
        self.names.classes.chosen.insert(address(callee), bound);
        callee
    }
}

//! The rules' questions whose answers depend on how a language works.

use crate::eval::Reader;
use crate::eval::value::{Form, V};
use crate::lang::ir::Type;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Position};

impl<'a> Reader<'a> {
    /// Whether a call builds an object: `Cart()`, `Cart::new()`, `Cart.of()` or `NewCart()`.
    pub fn is_constructor(&mut self, call: V<'a>) -> bool {
        let Form::Call { callee, .. } = call.form else {
            return false;
        };
        let is_associated = matches!(
            callee.form,
            Form::Closure {
                class: Some(_),
                receiver: None,
                ..
            }
        );
        // Where every function stands in a class, only its result tells `Cart.of` from `Prices.round`.
        callee.is_class()
            || is_associated && (!self.semantics.files_are_classes || self.class_of(call).is_some())
            || call
                .name()
                .is_some_and(|it| self.file.language.spells_a_type(it))
            || self.semantics.capitals_export && self.always_makes_something(callee)
    }

    /// Whether `Age(3)` may be called only to see that it accepts its input. Where results are
    /// declared, a validator is a function that declares none.
    pub fn constructors_may_validate(&self) -> bool {
        !self.semantics.is_statically_typed
    }

    /// Whether a call reports a failure in its result, which a test can drop.
    pub fn may_return_its_error(&mut self, call: V<'a>) -> bool {
        self.semantics.errors_are_results
            && matches!(call.form, Form::Call { callee, .. }
                if self.code_of(callee).is_some_and(|it| it.0.return_type().is_some()))
    }

    /// Whether a double answers only to the members of its type, so that none can be misspelt.
    pub fn doubles_have_fixed_members(&self) -> bool {
        self.semantics.is_statically_typed
    }

    /// Whether an object is built with no check, and validated by a later call.
    pub fn validates_after_building(&self) -> bool {
        self.semantics.builds_by_functions
    }

    /// Whether an enum is spelt as constants of a named type: `const Paid Status = 1`.
    pub fn enums_are_constants(&self) -> bool {
        self.semantics.has_plain_data
    }

    /// Whether a function may give null although its return type does not say so.
    pub fn has_implicit_null(&self) -> bool {
        self.semantics.references_may_be_null
    }

    /// Whether a search with this return type gives null for a miss. A `List` is empty instead.
    pub fn may_give_null(&self, declared: Type) -> bool {
        let role = self.vocabulary.role(Position::Definition, declared.head());
        self.has_implicit_null() && role != LibraryRole::Collection || declared.may_be_null()
    }

    /// Whether a call may pass any number of arguments, and `undefined` for one that it omits.
    pub fn has_loose_arguments(&self) -> bool {
        self.semantics.arguments_are_loose
    }

    /// Whether a definition in a file of implementation is test-side all the same.
    pub fn is_for_unit_tests(&self, definition: V<'a>) -> bool {
        self.semantics.tests_beside_code && self.side_of(definition) != Side::Implementation
    }
}

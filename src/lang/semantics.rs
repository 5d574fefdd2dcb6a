//! How a language behaves where the same intermediate form can mean different things.

/// Each field is one fact, so that no rule has to ask which language it reads.
pub struct Semantics {
    pub tests: TestStyle,
    /// Tests may stand in a file of implementation.
    pub tests_beside_code: bool,
    /// What joins the parts of a qualified name.
    pub separator: &'static str,
    /// Definitions are statements: decorators are called, and a later name hides an earlier one.
    pub definitions_run: bool,
    /// Reading or setting a field may run code.
    pub has_accessors: bool,
    /// A call in the body of a class may give an object that governs a field.
    pub has_descriptors: bool,
    /// A field and a method may have the same name.
    pub fields_apart_from_methods: bool,
    /// `object["name"]` is `object.name`.
    pub items_are_members: bool,
    /// Code anywhere may add methods to a type.
    pub has_extension_methods: bool,
    /// Code that does not know a class can call only the methods of its interfaces.
    pub dispatches_by_interface: bool,
    /// Objects are built by plain functions, and a capitalised call makes a variant of an enum.
    pub builds_by_functions: bool,
    /// A module is an object, which may be its own default export.
    pub modules_are_objects: bool,
    /// A function without a declared result gives nothing.
    pub declares_results: bool,
    /// The compiler checks a declared type against its attributes and interfaces.
    pub checks_declarations: bool,
    pub conditions_are_boolean: bool,
    /// A call may pass fewer or more arguments than there are parameters; the missing are null.
    pub arguments_are_loose: bool,
    /// Calling an async function runs it up to its first `await`.
    pub async_starts_at_once: bool,
    pub text_length: TextUnit,
    /// An empty list or record is false, a record has a length, and `+` joins lists.
    pub collections_have_operators: bool,
    /// Whether `/` keeps a remainder depends on types.
    pub divides_by_type: bool,
    /// The operands of a template are its parts in order, not a pattern and its values.
    pub templates_are_parts: bool,
    /// The files of a package share their top-level names, and import all else by its full path.
    pub has_package_scope: bool,
    /// The declared type of a field, variable or parameter says which methods it has.
    pub resolves_by_declared_type: bool,
    /// A call reports failure in its last result, which is null when it succeeds.
    pub errors_are_results: bool,
    /// A capital says that a name is public, and not that it is a type.
    pub capitals_export: bool,
    /// Building, reading and comparing a struct or a constant runs no code.
    pub has_plain_data: bool,
    /// Each file is a class. Its code names members without a prefix, methods may be overloaded, and
    /// fields are read and set through accessors.
    pub has_class_scope: bool,
}

/// What makes a function a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestStyle {
    /// Its name, and that of its class.
    Named,
    /// An attribute or annotation.
    Marked,
    /// Being handed to a call such as `it(...)` as its file loads.
    Registered,
    MarkedOrRegistered,
    /// An annotation on a method, which is run on a new object of its class.
    Methods,
}

impl TestStyle {
    pub fn marks(self) -> bool {
        matches!(
            self,
            TestStyle::Marked | TestStyle::Methods | TestStyle::MarkedOrRegistered
        )
    }

    pub fn registers(self) -> bool {
        matches!(self, TestStyle::Registered | TestStyle::MarkedOrRegistered)
    }
}

/// What the length of a text counts.
#[derive(Clone, Copy)]
pub enum TextUnit {
    Bytes,
    Utf16,
    Characters,
}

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
    /// Code anywhere may add methods to a type, and code that does not know the type calls only
    /// those that implement a trait.
    pub has_traits: bool,
    /// Objects are built by plain functions, and a capitalised call makes a variant of an enum.
    pub builds_by_functions: bool,
    /// A module is an object, which may be its own default export.
    pub modules_are_objects: bool,
    /// Every value has a declared type. It says which methods the value has and whether `/` keeps a
    /// remainder; a condition is a boolean; and a function with no return type gives nothing.
    pub is_statically_typed: bool,
    /// A type has an interface without naming it, so code from outside may call any of its methods.
    pub interfaces_are_implicit: bool,
    /// A type admits null without saying so.
    pub references_may_be_null: bool,
    /// The compiler checks a declared type against its attributes and interfaces.
    pub checks_declarations: bool,

    /// A call may pass fewer or more arguments than there are parameters; the missing are null.
    pub arguments_are_loose: bool,
    /// Calling an async function runs it up to its first `await`.
    pub async_starts_at_once: bool,
    pub text_length: TextUnit,
    /// An empty list or record is false, a record has a length, and `+` joins lists.
    pub collections_have_operators: bool,

    /// The operands of a template are its parts in order, not a pattern and its values.
    pub templates_are_parts: bool,
    /// The files of a package share their top-level names, and import all else by its full path.
    pub has_package_scope: bool,

    /// A function fails by giving an error, and not by throwing one.
    pub failures_are_values: bool,
    /// A call reports failure in its last result, which is null when it succeeds.
    pub errors_are_results: bool,
    /// A capital says that a name is public, and not that it is a type.
    pub capitals_export: bool,
    /// Building, reading and comparing a struct or a constant runs no code.
    pub has_plain_data: bool,
    /// A method names the members of its class without a prefix.
    pub has_class_scope: bool,
    /// Methods may share a name, and the types of a call's arguments choose among them.
    pub has_overloads: bool,
    /// A class declares every field of its objects, and the initialisers run before a constructor.
    pub classes_declare_fields: bool,
    /// An import names a class, which is found in the file of that name.
    pub files_are_classes: bool,
}

impl Semantics {
    /// None of the facts holds. Each language lists those that do.
    pub const PLAIN: Self = Semantics {
        tests: TestStyle::Marked,
        separator: ".",
        text_length: TextUnit::Utf16,
        tests_beside_code: false,
        definitions_run: false,
        has_accessors: false,
        has_descriptors: false,
        fields_apart_from_methods: false,
        items_are_members: false,
        has_traits: false,
        builds_by_functions: false,
        modules_are_objects: false,
        is_statically_typed: false,
        interfaces_are_implicit: false,
        references_may_be_null: false,
        checks_declarations: false,
        arguments_are_loose: false,
        async_starts_at_once: false,
        collections_have_operators: false,
        templates_are_parts: false,
        has_package_scope: false,
        failures_are_values: false,
        errors_are_results: false,
        capitals_export: false,
        has_plain_data: false,
        has_class_scope: false,
        has_overloads: false,
        classes_declare_fields: false,
        files_are_classes: false,
    };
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

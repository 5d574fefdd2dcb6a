; Read by `cases` and `functions`. Each `alias` names a term of src/lang/vocabulary/terms.rs.

; Operations that can be worked out on known values.
((_) @function (#any-of? @function "len") (#set! role "alias") (#set! alias "length"))
((_) @function (#any-of? @function "abs" "math.fabs") (#set! role "alias") (#set! alias "absolute"))
((_) @function (#any-of? @function "min") (#set! role "alias") (#set! alias "least"))
((_) @function (#any-of? @function "max") (#set! role "alias") (#set! alias "greatest"))
((_) @function (#any-of? @function "list" "tuple") (#set! role "alias") (#set! alias "same"))
((_) @function
  (#any-of? @function "float" "decimal.Decimal" "Decimal")
  (#set! role "alias") (#set! alias "number"))
((_) @function (#any-of? @function "range") (#set! role "alias") (#set! alias "range"))
((_) @function (#any-of? @function "isinstance") (#set! role "alias") (#set! alias "is-a"))
((_) @function (#any-of? @function "re.compile") (#set! role "alias") (#set! alias "regex"))
((_) @function (#any-of? @function "re.search") (#set! role "alias") (#set! alias "search"))
((_) @function (#any-of? @function "re.match") (#set! role "alias") (#set! alias "match-start"))
((_) @function (#any-of? @function "re.fullmatch") (#set! role "alias") (#set! alias "match-whole"))
((_) @method (#any-of? @method "search") (#set! role "alias") (#set! alias "search"))
((_) @method (#any-of? @method "match") (#set! role "alias") (#set! alias "match-start"))
((_) @method (#any-of? @method "fullmatch") (#set! role "alias") (#set! alias "match-whole"))
((_) @method (#any-of? @method "copy") (#set! role "alias") (#set! alias "same"))
((_) @method (#any-of? @method "strip") (#set! role "alias") (#set! alias "trim"))
((_) @method (#any-of? @method "lower") (#set! role "alias") (#set! alias "lower"))
((_) @method (#any-of? @method "upper") (#set! role "alias") (#set! alias "upper"))
((_) @method (#any-of? @method "startswith") (#set! role "alias") (#set! alias "starts-with"))
((_) @method (#any-of? @method "endswith") (#set! role "alias") (#set! alias "ends-with"))
((_) @method
  (#any-of? @method "isdigit" "isdecimal" "isnumeric")
  (#set! role "alias") (#set! alias "is-digits"))
((_) @method (#any-of? @method "isalpha") (#set! role "alias") (#set! alias "is-letters"))
((_) @method (#any-of? @method "isalnum") (#set! role "alias") (#set! alias "is-alphanumeric"))
((_) @method (#any-of? @method "split") (#set! role "alias") (#set! alias "split"))

; Ways to run code that no call names.
((_) @function
  (#match? @function "^(subprocess\\.|os\\.system$|runpy\\.|asyncio\\.create_subprocess)")
  (#set! role "alias") (#set! alias "spawn"))
((_) @function
  (#any-of? @function "getattr")
  (#set! role "alias") (#set! alias "reflect"))
((_) @function
  (#any-of? @function "__import__" "importlib.import_module" "pkgutil.iter_modules" "pkgutil.walk_packages")
  (#set! role "alias") (#set! alias "import"))
((_) @definition
  (#any-of? @definition "__name__" "main")
  (#set! role "alias") (#set! alias "entry"))
((_) @definition
  (#match? @definition "^__\\w+__$")
  (#set! role "alias") (#set! alias "implicit"))
((_) @definition
  (#match? @definition "(Enum|^Flag|^object|^Protocol)$")
  (#set! role "alias") (#set! alias "idle"))
((_) @decorator
  (#any-of? @decorator "overload" "final" "deprecated" "total_ordering" "runtime_checkable" "unique")
  (#set! role "alias") (#set! alias "idle"))

; Signs that a test file may replace code with doubles.
((_) @double
  (#any-of? @double "patch" "monkeypatch" "mocker")
  (#set! role "alias") (#set! alias "replace"))

; Types.
((_) @definition
  (#any-of? @definition "bool" "StrictBool")
  (#set! role "alias") (#set! alias "boolean"))
((_) @definition (#any-of? @definition "str") (#set! role "alias") (#set! alias "text"))
((_) @definition (#any-of? @definition "int") (#set! role "alias") (#set! alias "whole"))
((_) @definition (#any-of? @definition "float") (#set! role "alias") (#set! alias "number"))
((_) @definition (#any-of? @definition "list") (#set! role "alias") (#set! alias "list"))
((_) @definition (#any-of? @definition "Literal") (#set! role "alias") (#set! alias "literal"))
((_) @definition (#any-of? @definition "Optional") (#set! role "alias") (#set! alias "optional"))
((_) @definition (#any-of? @definition "Union") (#set! role "alias") (#set! alias "union"))
((_) @definition (#any-of? @definition "Annotated") (#set! role "alias") (#set! alias "annotated"))
((_) @definition
  (#any-of? @definition "Exception" "BaseException" "LookupError" "ArithmeticError" "OSError")
  (#set! role "alias") (#set! alias "any-error"))

; pydantic.
((_) @function
  (#match? @function
    "^(pydantic|pydantic_settings|sqlmodel)\\.(\\w+\\.)*(BaseModel|BaseSettings|SQLModel|dataclass)$")
  (#set! role "alias") (#set! alias "schema"))
((_) @method
  (#any-of? @method "model_validate" "parse_obj")
  (#set! role "alias") (#set! alias "validate"))
((_) @method
  (#any-of? @method "model_validate_json" "model_validate_strings" "parse_raw")
  (#set! role "alias") (#set! alias "validate-text"))
((_) @definition
  (#any-of? @definition "Field" "StringConstraints" "conint" "confloat" "condecimal" "constr"
    "conlist" "conset" "conbytes" "Interval" "Len")
  (#set! role "alias") (#set! alias "constraints"))
((_) @decorator
  (#any-of? @decorator "field_validator" "validator")
  (#set! role "alias") (#set! alias "custom"))
((_) @decorator
  (#any-of? @decorator "model_validator" "root_validator")
  (#set! role "alias") (#set! alias "refine"))
((_) @modifier (#any-of? @modifier "gt" "Gt") (#set! role "alias") (#set! alias "above"))
((_) @modifier (#any-of? @modifier "ge" "Ge") (#set! role "alias") (#set! alias "at-least"))
((_) @modifier (#any-of? @modifier "lt" "Lt") (#set! role "alias") (#set! alias "below"))
((_) @modifier (#any-of? @modifier "le" "Le") (#set! role "alias") (#set! alias "at-most"))
((_) @modifier
  (#any-of? @modifier "min_length" "min_items" "MinLen")
  (#set! role "alias") (#set! alias "min-length"))
((_) @modifier
  (#any-of? @modifier "max_length" "max_items" "MaxLen")
  (#set! role "alias") (#set! alias "max-length"))
((_) @modifier
  (#any-of? @modifier "multiple_of" "MultipleOf")
  (#set! role "alias") (#set! alias "multiple-of"))
((_) @modifier (#any-of? @modifier "pattern" "regex") (#set! role "alias") (#set! alias "pattern"))
((_) @modifier
  (#any-of? @modifier "PositiveInt" "PositiveFloat")
  (#set! role "alias") (#set! alias "positive"))
((_) @modifier
  (#any-of? @modifier "NegativeInt" "NegativeFloat")
  (#set! role "alias") (#set! alias "negative"))
((_) @modifier
  (#any-of? @modifier "NonNegativeInt" "NonNegativeFloat")
  (#set! role "alias") (#set! alias "not-negative"))
((_) @modifier
  (#any-of? @modifier "NonPositiveInt" "NonPositiveFloat")
  (#set! role "alias") (#set! alias "not-positive"))
((_) @modifier (#any-of? @modifier "EmailStr") (#set! role "alias") (#set! alias "email"))
((_) @modifier
  (#any-of? @modifier "HttpUrl" "AnyUrl" "AnyHttpUrl")
  (#set! role "alias") (#set! alias "url"))
((_) @modifier
  (#any-of? @modifier "AfterValidator" "BeforeValidator" "PlainValidator" "WrapValidator"
    "Predicate" "max_digits" "decimal_places" "PastDate" "FutureDate" "FilePath" "DirectoryPath")
  (#set! role "alias") (#set! alias "custom"))
((_) @modifier
  (#any-of? @modifier "default" "default_factory")
  (#set! role "alias") (#set! alias "default"))
((_) @modifier
  (#any-of? @modifier "alias" "validation_alias")
  (#set! role "alias") (#set! alias "rename"))
((_) @modifier
  (#any-of? @modifier "strip_whitespace" "to_lower" "to_upper")
  (#set! role "alias") (#set! alias "transform"))

; What a call does with the data that passes through it.
((_) @flow (#match? @flow "(?i)^_*(get_?)?(log|logging|slog|console|tracing|metrics)$|logger$") (#set! role "alias") (#set! alias "log"))
((_) @flow (#any-of? @flow "append" "extend" "write") (#set! role "alias") (#set! alias "append"))
((_) @flow (#any-of? @flow "keys") (#set! role "alias") (#set! alias "keys"))
((_) @flow (#any-of? @flow "clear") (#set! role "alias") (#set! alias "clear"))
((_) @flow (#any-of? @flow "join" "format" "strip" "lstrip" "rstrip" "dedent" "getvalue") (#set! role "alias") (#set! alias "join"))
((_) @flow (#any-of? @flow "sorted" "reversed" "list" "tuple" "sort" "reverse" "enumerate") (#set! role "alias") (#set! alias "map"))
((_) @flow (#any-of? @flow "round" "int" "float" "ceil" "floor") (#set! role "alias") (#set! alias "round"))
((_) @flow (#any-of? @flow "sum" "fsum") (#set! role "alias") (#set! alias "sum"))

; Code that asks whether tests are running.
((_) @flow
  (#match? @flow "^(_?pytest|unittest|PYTEST_\\w+|_called_from_test)$|(?i)^_*(is|in|under|running)?_?(unit_?)?test(s|ing)?(_?(mode|env))?$")
  (#set! role "alias") (#set! alias "test-mode"))

; What a planted bug may do to a call.
((_) @planting
  (#any-of? @planting "TYPE_CHECKING" "__package__" "sys.platform" "os.name" "sys.version_info" "platform.system")
  (#set! role "alias") (#set! alias "platform"))
((_) @planting
  (#any-of? @planting "rmtree" "unlink" "rmdir" "removedirs" "os.remove" "kill" "killpg" "terminate" "send_signal")
  (#set! role "alias") (#set! alias "destroy"))
((_) @planting
  (#any-of? @planting "subprocess.run" "subprocess.call" "check_call" "check_output" "Popen" "os.system" "execv" "execvp" "create_subprocess_exec" "create_subprocess_shell")
  (#set! role "alias") (#set! alias "spawn"))
((_) @planting
  (#any-of? @planting "remove" "subprocess" "system")
  (#set! role "alias") (#set! alias "may-destroy"))
((_) @planting
  (#any-of? @planting "strip" "lstrip" "rstrip" "lower" "upper" "casefold" "sorted" "abs" "deepcopy" "expanduser")
  (#set! role "alias") (#set! alias "tidy"))
((_) @planting
  (#any-of? @planting "min" "max")
  (#set! role "alias") (#set! alias "clamp"))
((_) @planting
  (#any-of? @planting "gettext" "_")
  (#set! role "alias") (#set! alias "message"))

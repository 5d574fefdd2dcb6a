; Read by `cases` and `functions`. Each `alias` names a term of src/lang/vocabulary/terms.rs.

; Error exits besides a returned `Err`.
((_) @macro (#any-of? @macro "bail") (#set! role "alias") (#set! alias "bail"))
((_) @macro (#any-of? @macro "ensure") (#set! role "alias") (#set! alias "ensure"))
((_) @macro (#any-of? @macro "panic" "unreachable") (#set! role "alias") (#set! alias "panic"))

; Operations that can be worked out on known values.
((_) @method (#any-of? @method "len" "count") (#set! role "alias") (#set! alias "length"))
((_) @method (#any-of? @method "is_empty") (#set! role "alias") (#set! alias "is-empty"))
((_) @method (#any-of? @method "chars") (#set! role "alias") (#set! alias "characters"))
((_) @method (#any-of? @method "abs") (#set! role "alias") (#set! alias "absolute"))
((_) @method (#any-of? @method "min") (#set! role "alias") (#set! alias "least"))
((_) @method (#any-of? @method "max") (#set! role "alias") (#set! alias "greatest"))
((_) @method (#any-of? @method "floor") (#set! role "alias") (#set! alias "floor"))
((_) @method (#any-of? @method "ceil") (#set! role "alias") (#set! alias "ceiling"))
((_) @method
  (#any-of? @method "to_string" "to_owned" "clone" "into" "as_str" "as_ref" "as_slice" "to_vec"
    "iter")
  (#set! role "alias") (#set! alias "same"))
((_) @function
  (#match? @function "^(Some|Ok|String::from)$")
  (#set! role "alias") (#set! alias "same"))
((_) @method (#any-of? @method "is_none") (#set! role "alias") (#set! alias "is-null"))
((_) @method (#any-of? @method "is_some") (#set! role "alias") (#set! alias "exists"))
((_) @method (#any-of? @method "is_finite") (#set! role "alias") (#set! alias "is-finite"))
((_) @method (#any-of? @method "is_nan") (#set! role "alias") (#set! alias "is-nan"))
((_) @method (#any-of? @method "trim") (#set! role "alias") (#set! alias "trim"))
((_) @method
  (#any-of? @method "to_lowercase" "to_ascii_lowercase")
  (#set! role "alias") (#set! alias "lower"))
((_) @method
  (#any-of? @method "to_uppercase" "to_ascii_uppercase")
  (#set! role "alias") (#set! alias "upper"))
((_) @method (#any-of? @method "starts_with") (#set! role "alias") (#set! alias "starts-with"))
((_) @method (#any-of? @method "ends_with") (#set! role "alias") (#set! alias "ends-with"))
((_) @method (#any-of? @method "contains") (#set! role "alias") (#set! alias "contains"))
((_) @method (#any-of? @method "repeat") (#set! role "alias") (#set! alias "repeat"))
((_) @method (#any-of? @method "err") (#set! role "alias") (#set! alias "failure"))

; Ways to run code that no call names.
((_) @function
  (#match? @function "(^|::)(Command::new|cargo_bin\\w*)$")
  (#set! role "alias") (#set! alias "spawn"))
((_) @method (#any-of? @method "parse" "try_into") (#set! role "alias") (#set! alias "convert"))
((_) @definition
  (#any-of? @definition "from_str" "try_from")
  (#set! role "alias") (#set! alias "convert"))
((_) @definition
  (#any-of? @definition "main")
  (#set! role "alias") (#set! alias "entry"))
((_) @decorator
  (#any-of? @decorator "instrument" "cold" "track_caller" "async_trait" "async_recursion" "warn" "deny" "skip")
  (#set! role "alias") (#set! alias "idle"))

; Types.
((_) @definition (#any-of? @definition "bool") (#set! role "alias") (#set! alias "boolean"))
((_) @definition (#any-of? @definition "Option") (#set! role "alias") (#set! alias "optional"))

; The validator crate.
((_) @decorator (#any-of? @decorator "Validate") (#set! role "alias") (#set! alias "schema"))
((_) @decorator (#any-of? @decorator "validate") (#set! role "alias") (#set! alias "constraints"))
((_) @method (#any-of? @method "validate") (#set! role "alias") (#set! alias "validate"))
((_) @modifier (#any-of? @modifier "length") (#set! role "alias") (#set! alias "length"))
((_) @modifier (#any-of? @modifier "range") (#set! role "alias") (#set! alias "range"))
((_) @modifier (#any-of? @modifier "min") (#set! role "alias") (#set! alias "at-least"))
((_) @modifier (#any-of? @modifier "max") (#set! role "alias") (#set! alias "at-most"))
((_) @modifier (#any-of? @modifier "exclusive_min") (#set! role "alias") (#set! alias "above"))
((_) @modifier (#any-of? @modifier "exclusive_max") (#set! role "alias") (#set! alias "below"))
((_) @modifier (#any-of? @modifier "equal") (#set! role "alias") (#set! alias "literal"))
((_) @modifier (#any-of? @modifier "email") (#set! role "alias") (#set! alias "email"))
((_) @modifier (#any-of? @modifier "url") (#set! role "alias") (#set! alias "url"))
((_) @modifier (#any-of? @modifier "contains") (#set! role "alias") (#set! alias "contains"))
((_) @modifier (#any-of? @modifier "required") (#set! role "alias") (#set! alias "exists"))
((_) @modifier (#any-of? @modifier "nested") (#set! role "alias") (#set! alias "fields"))
((_) @modifier (#any-of? @modifier "schema") (#set! role "alias") (#set! alias "refine"))
((_) @modifier
  (#any-of? @modifier "custom" "regex" "must_match" "credit_card" "ip" "does_not_contain"
    "non_control_character" "phone")
  (#set! role "alias") (#set! alias "custom"))

; What a call does with the data that passes through it.
((_) @flow (#match? @flow "(?i)^_*(get_?)?(log|logging|slog|console|tracing|metrics)$|logger$") (#set! role "alias") (#set! alias "log"))
((_) @flow (#any-of? @flow "push" "push_str" "write!" "writeln!") (#set! role "alias") (#set! alias "append"))
((_) @flow (#any-of? @flow "keys") (#set! role "alias") (#set! alias "keys"))
((_) @flow (#any-of? @flow "insert") (#set! role "alias") (#set! alias "put"))
((_) @flow (#any-of? @flow "clear") (#set! role "alias") (#set! alias "clear"))
((_) @flow (#any-of? @flow "join" "trim" "trim_end" "concat") (#set! role "alias") (#set! alias "join"))
((_) @flow (#any-of? @flow "map" "rev" "enumerate" "sort" "sort_by" "sort_by_key" "sort_unstable" "reverse") (#set! role "alias") (#set! alias "map"))
((_) @flow (#any-of? @flow "round" "ceil" "floor") (#set! role "alias") (#set! alias "round"))
((_) @flow (#any-of? @flow "div_ceil") (#set! role "alias") (#set! alias "quotient"))
((_) @flow (#any-of? @flow "sum") (#set! role "alias") (#set! alias "sum"))

; Code that asks whether tests are running.
((_) @flow
  (#match? @flow "^(cfg\\(test\\)|NEXTEST\\w*)$|(?i)^_*(is|in|under|running)?_?(unit_?)?test(s|ing)?(_?(mode|env))?$")
  (#set! role "alias") (#set! alias "test-mode"))

; What a planted bug may do to a call.
((_) @planting
  (#any-of? @planting "cfg")
  (#set! role "alias") (#set! alias "platform"))
((_) @planting
  (#any-of? @planting "remove_file" "remove_dir" "remove_dir_all" "kill" "killpg")
  (#set! role "alias") (#set! alias "destroy"))
((_) @planting
  (#any-of? @planting "Command.new" "arg" "args")
  (#set! role "alias") (#set! alias "spawn"))
((_) @planting
  (#any-of? @planting "Command")
  (#set! role "alias") (#set! alias "may-destroy"))
((_) @planting
  (#any-of? @planting "trim" "trim_start" "trim_end" "abs")
  (#set! role "alias") (#set! alias "tidy"))
((_) @planting
  (#any-of? @planting "min" "max")
  (#set! role "alias") (#set! alias "clamp"))
((_) @planting
  (#any-of? @planting "or")
  (#set! role "alias") (#set! alias "fallback"))
((_) @planting
  (#any-of? @planting "expect" "context" "with_context" "map_err" "ok_or" "ok_or_else" "anyhow" "bail" "panic" "unreachable" "todo" "unimplemented")
  (#set! role "alias") (#set! alias "message"))

; Types that a test looks through.
((_) @definition
  (#any-of? @definition "Result" "Option" "Box" "Arc" "Rc" "io" "std" "anyhow" "crate")
  (#set! role "transparent"))
((_) @definition (#any-of? @definition "eq") (#set! role "compares"))
((_) @definition (#any-of? @definition "default") (#set! role "zero"))

; Functions and methods that only compute. Any other outside call is code under test.
((_) @macro
  (#any-of? @macro "println" "eprintln" "print" "eprint" "dbg" "trace" "debug" "info" "warn"
    "error" "prop_assume" "mock" "pin")
  (#set! role "inert"))
((_) @macro (#any-of? @macro "vec") (#set! role "collection"))
((_) @macro (#any-of? @macro "format" "format_args" "concat") (#set! role "format"))
((_) @macro
  (#any-of? @macro "json" "env" "stringify" "line" "file" "cfg" "anyhow" "indoc")
  (#set! role "pure"))
((_) @macro (#any-of? @macro "tr_") (#set! role "unwrap"))
((_) @macro (#any-of? @macro "include_str" "include_bytes" "write" "writeln") (#set! role "run"))
((_) @function
  (#any-of? @function  "std::thread::sleep" "std::hint::black_box"
    "tokio::time::sleep")
  (#set! role "inert"))
((_) @function
  (#match? @function "(^|::)(Box|Arc|Rc|Mutex|RwLock|RefCell|Cell)::(new|pin|clone)$")
  (#set! role "transparent"))
((_) @function
  (#match? @function "(^|::)(Vec|VecDeque|HashMap|BTreeMap|HashSet|BTreeSet|String)::new$")
  (#set! role "collection"))
((_) @function (#match? @function "(^|::)(String|Vec)::from$") (#set! role "convert"))
((_) @function
  (#match? @function "(^|::)(Duration|PathBuf|Path|Vec|HashMap|HashSet|BTreeMap|String|Instant|SystemTime|Utc|[iuf](8|16|32|64|size))::\\w+$|^std::cmp::")
  (#set! role "pure"))
((_) @function
  (#match? @function "(^|::)(thread::spawn|thread::scope|tokio::spawn|block_on|loom::model)$")
  (#set! role "invoke"))
((_) @function
  (#match? @function "^(serde_json|serde_yaml|toml)::from_(str|slice|value)$|(Uuid::parse_str|Url::parse|DateTime::parse_from_\\w+)$")
  (#set! role "parser") (#set! relation "other"))
((_) @function (#any-of? @function "std::fs::write" "fs::write") (#set! role "write"))
((_) @function (#any-of? @function "std::fs::metadata" "fs::metadata") (#set! role "search") (#set! relation "other"))
((_) @method (#any-of? @method "parse") (#set! role "parser") (#set! relation "other"))
((_) @method (#any-of? @method "len") (#set! role "length"))
((_) @method (#any-of? @method "abs") (#set! role "absolute"))
((_) @method (#any-of? @method "unwrap" "expect") (#set! role "unwrap"))
((_) @method
  (#any-of? @method "as_ref" "as_deref" "as_str" "as_slice" "as_bytes" "iter" "into_iter"
    "copied" "cloned" "borrow" "borrow_mut" "lock" "to_vec")
  (#set! role "transparent"))
((_) @method (#any-of? @method "to_string" "to_owned" "clone" "into_owned") (#set! role "convert"))
((_) @method (#any-of? @method "into") (#set! role "into"))
((_) @method (#any-of? @method "for_each") (#set! role "each"))
((_) @method (#any-of? @method "all") (#set! role "every"))
((_) @method (#any-of? @method "block_on") (#set! role "invoke"))
((_) @method (#any-of? @method "unwrap_or_else" "map_err" "or_else") (#set! role "catch"))
((_) @method
  (#any-of? @method "map" "and_then" "any" "starts_with" "ends_with" "trim" "to_lowercase"
    "to_uppercase" "replace" "split" "lines" "chars" "bytes" "count" "join" "repeat" "rev"
    "take" "skip" "zip" "enumerate" "sum" "min" "max" "pow" "powi" "powf" "sqrt" "round" "floor"
    "ceil" "saturating_sub" "saturating_add" "unwrap_or" "unwrap_or_default" "first" "last"
    "next" "keys" "values" "as_secs" "as_millis" "as_object" "as_array" "as_u64" "as_i64"
    "as_f64" "as_bool" "split_whitespace" "ok_or" "ok_or_else" "context" "with_context")
  (#set! role "pure"))
((_) @method
  (#any-of? @method "get" "get_mut" "find" "rfind" "position" "filter" "filter_map" "find_map"
    "captures" "strip_prefix" "strip_suffix" "matches" "downcast_ref" "binary_search")
  (#set! role "search"))
((_) @method
  (#any-of? @method "push" "push_str" "insert" "extend" "extend_from_slice" "pop" "remove" "clear"
    "truncate")
  (#set! role "mutator"))
((_) @method
  (#any-of? @method "sort_by" "sort_by_key" "sort_unstable_by" "dedup_by" "retain")
  (#set! role "reorders"))
((_) @method (#any-of? @method "collect") (#set! role "collect"))
((_) @method (#any-of? @method "iter_mut" "as_mut" "values_mut") (#set! role "lends"))
((_) @derived (#any-of? @derived "clone" "to_owned") (#set! role "convert") (#set! alias "Clone"))
((_) @derived (#any-of? @derived "eq") (#set! role "compares") (#set! alias "PartialEq"))

; What the standard library can reach. A name that is not listed may lead to the project.
((_) @library (#match? @library "^tempfile::") (#set! role "scratch"))
((_) @library (#match? @library "^(std::)?env::temp_dir$") (#set! role "shared-scratch"))
((_) @library (#match? @library "^(std::)?env::(var|set_var|remove_var)") (#set! role "environment"))
((_) @library
  (#match? @library "^((std|tokio)::)?fs::|(^|::)(Path|PathBuf)::")
  (#set! role "file"))
((_) @library
  (#match? @library "^drop$|^(std|core|alloc)::(cell|cmp|collections|ffi|hint|iter|mem|rc|str|sync|thread|time)::|^mockall::|^(predicate::)?(eq|ne|function|always|in_iter)$|^Sequence::new$|^serde_json::to_")
  (#set! role "pure"))

; Code that does not run, or whose failure is lost.
((_) @timing
  (#match? @timing "^((std::)?thread::|tokio::(task::)?|async_std::task::)?spawn(_blocking|_local)?$|(^|::)catch_unwind$")
  (#set! role "detaches"))
((_) @timing (#any-of? @timing "join" "ok") (#set! role "joins"))
((_) @timing
  (#any-of? @timing "iter" "iter_mut" "into_iter" "chars" "bytes" "lines" "keys" "values")
  (#set! role "iterates"))
((_) @timing
  (#any-of? @timing "map" "filter" "filter_map" "flat_map" "inspect" "enumerate" "zip" "rev" "take"
    "skip" "copied" "cloned" "chain")
  (#set! role "adapts"))

; These give nothing, whatever they did.
((_) @absence
  (#any-of? @absence "sort" "sort_unstable" "sort_by" "sort_by_key" "reverse" "dedup" "retain")
  (#set! role "inert"))

; These leave a value as it is while it stays in bounds.
((_) @clamp (#any-of? @clamp "min") (#set! role "pure") (#set! relation "less"))
((_) @clamp (#any-of? @clamp "max") (#set! role "pure") (#set! relation "greater"))
((_) @clamp (#any-of? @clamp "clamp") (#set! role "pure") (#set! relation "within"))
((_) @clamp (#any-of? @clamp "abs") (#set! role "pure"))
((_) @method
  (#any-of? @method "sort" "sort_unstable" "reverse" "dedup")
  (#set! role "reorders"))

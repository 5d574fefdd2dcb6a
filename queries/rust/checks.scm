((_) @macro
  (#any-of? @macro "assert" "debug_assert" "prop_assert" "ensure" "const_assert")
  (#set! relation "truthy"))
((_) @macro
  (#any-of? @macro "assert_eq" "assert_data_eq" "debug_assert_eq" "prop_assert_eq" "assert_str_eq"
    "assert_relative_eq" "assert_abs_diff_eq" "assert_ulps_eq" "assert_approx_eq"
    "assert_json_eq")
  (#set! relation "equal"))
((_) @macro
  (#any-of? @macro "assert_ne" "debug_assert_ne" "prop_assert_ne")
  (#set! relation "equal") (#set! negated))
((_) @macro
  (#any-of? @macro "assert_matches" "debug_assert_matches")
  (#set! relation "truthy") (#set! takes-pattern))
((_) @macro
  (#any-of? @macro "matches")
  (#set! role "predicate") (#set! relation "truthy") (#set! takes-pattern))
((_) @macro
  (#any-of? @macro "panic" "unreachable" "bail" "todo" "unimplemented")
  (#set! role "fail"))
((_) @function (#match? @function "(^|::)process::(exit|abort)$") (#set! role "report") (#set! guarded))

; claims, more-asserts and tokio-test.
((_) @macro (#any-of? @macro "assert_some") (#set! relation "exists"))
((_) @macro (#any-of? @macro "assert_none") (#set! relation "exists") (#set! negated))
((_) @macro (#any-of? @macro "assert_ok") (#set! relation "ok"))
((_) @macro (#any-of? @macro "assert_err") (#set! relation "err"))
((_) @macro (#any-of? @macro "assert_lt") (#set! relation "less"))
((_) @macro (#any-of? @macro "assert_le") (#set! relation "less-equal"))
((_) @macro (#any-of? @macro "assert_gt") (#set! relation "greater"))
((_) @macro (#any-of? @macro "assert_ge") (#set! relation "greater-equal"))

; googletest.
((_) @macro (#any-of? @macro "expect_eq" "verify_eq") (#set! relation "equal"))
((_) @macro (#any-of? @macro "expect_true" "verify_true") (#set! relation "truthy"))
((_) @macro (#match? @macro "^(expect|verify)_(ne|lt|le|gt|ge|false)$") (#set! relation "refusal"))
((_) @macro
  (#any-of? @macro "expect_that" "verify_that" "assert_that" "expect_pred" "verify_pred")
  (#set! relation "other"))

((_) @function (#match? @function "(^|::)panic_any$") (#set! role "fail"))

; A test fails by the value that it gives.
((_) @function (#match? @function "(^|::)ExitCode::(FAILURE|from)$") (#set! role "fail"))
((_) @method (#any-of? @method "then_some") (#set! role "receiver-check") (#set! relation "truthy"))

; insta. With an inline snapshot, which stands in the test, the check is independent.
((_) @macro
  (#any-of? @macro "assert_snapshot" "assert_cmd_snapshot" "assert_debug_snapshot" "assert_json_snapshot"
    "assert_yaml_snapshot" "assert_ron_snapshot" "assert_toml_snapshot" "assert_csv_snapshot"
    "assert_display_snapshot" "assert_compact_json_snapshot" "assert_compact_debug_snapshot"
    "assert_binary_snapshot")
  (#set! relation "snapshot"))

; expect-test and snapbox.
((_) @macro (#any-of? @macro "expect" "str" "st_") (#set! role "pure"))
((_) @macro (#any-of? @macro "expect_file") (#set! role "recording"))
((_) @method
  (#any-of? @method "assert_eq" "assert_debug_eq")
  (#set! role "receiver-check") (#set! relation "equal"))

; assert_cmd, mock servers, and kits that check when they are dropped.
((_) @function (#match? @function "^(trycmd|trybuild|snapbox::cmd|goldenfile|ui_test|tokio_test::io)::") (#set! relation "other"))
((_) @method (#any-of? @method "assert" "success" "stdout" "stderr" "code" "pass") (#set! relation "other"))
((_) @method (#any-of? @method "failure" "compile_fail") (#set! relation "refusal"))
((_) @method
  (#any-of? @method "unwrap_err" "expect_err")
  (#set! role "receiver-check") (#set! relation "err"))

; Questions that a plain assertion asks.
((_) @method (#any-of? @method "is_some") (#set! role "predicate") (#set! relation "exists"))
((_) @method
  (#any-of? @method "is_none")
  (#set! role "predicate") (#set! relation "exists") (#set! negated))
((_) @method
  (#any-of? @method "is_object" "is_array" "is_string" "is_number" "is_boolean")
  (#set! role "predicate") (#set! relation "type"))
((_) @method (#any-of? @method "is_ok") (#set! role "predicate") (#set! relation "ok"))
((_) @method (#any-of? @method "is_err") (#set! role "predicate") (#set! relation "err"))
((_) @method (#any-of? @method "is_empty") (#set! role "predicate") (#set! relation "empty"))
((_) @method
  (#any-of? @method "contains" "contains_key")
  (#set! role "predicate") (#set! relation "contains"))
((_) @function (#any-of? @function "Some") (#set! role "variant") (#set! relation "exists"))
((_) @function (#any-of? @function "Ok") (#set! role "variant") (#set! relation "ok"))
((_) @function (#any-of? @function "Err") (#set! role "variant") (#set! relation "err"))

; A time limit is a bound.
((_) @function (#match? @function "time::timeout(_at)?$") (#set! relation "refusal"))

; A message has to arrive.
((_) @method (#any-of? @method "recv" "recv_timeout" "blocking_recv") (#set! relation "other"))

; What makes a check looser.
((_) @change
  (#any-of? @change "to_lowercase" "to_uppercase" "to_ascii_lowercase" "to_ascii_uppercase" "trim" "trim_start" "trim_end" "round" "floor" "ceil")
  (#set! role "blurs"))
((_) @change (#any-of? @change "replace") (#set! role "blurs") (#set! relation "empty"))
((_) @change (#any-of? @change "epsilon") (#set! role "margin"))
((_) @change (#any-of? @change "max_relative") (#set! role "margin") (#set! negated))
((_) @change (#any-of? @change "assert_approx_eq") (#set! role "margin") (#set! alias "2 1e-6"))
((_) @change (#any-of? @change "starts_with" "ends_with" "is_match") (#set! role "search"))
((_) @change (#any-of? @change "once") (#set! role "call-record") (#set! relation "called") (#set! once))
((_) @change (#any-of? @change "get") (#set! role "getter"))
((_) @change (#any-of? @change "cfg" "OS" "ARCH") (#set! role "platform"))

; Searches that an empty or open pattern always satisfies, and bounds that nothing passes.
((_) @pattern (#any-of? @pattern "starts_with" "ends_with") (#set! role "search"))
((_) @pattern (#match? @pattern "(^|::)f(32|64)::INFINITY$") (#set! role "margin"))
((_) @pattern (#match? @pattern "(^|::)f(32|64)::NEG_INFINITY$") (#set! role "margin") (#set! negated))

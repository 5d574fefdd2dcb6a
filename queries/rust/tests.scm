((_) @decorator
  (#any-of? @decorator "test" "rstest" "googletest" "gtest" "test_matrix" "test_resources")
  (#set! role "test"))
; The attributes of other harnesses: `wasm_bindgen_test`, `cargo_test`, `pg_test`.
((_) @decorator (#match? @decorator "_test$") (#set! role "test"))
((_) @definition (#any-of? @definition "main") (#set! role "launch"))
((_) @function (#match? @function "(^|::)Trial::test$") (#set! role "subtest"))
((_) @decorator (#any-of? @decorator "bench") (#set! role "benchmark"))
; The `alias` holds the options that run it all the same.
((_) @decorator (#any-of? @decorator "ignore") (#set! role "skip") (#set! alias "--ignored --include-ignored"))
((_) @decorator (#any-of? @decorator "fixture") (#set! role "fixture"))
((_) @decorator (#any-of? @decorator "case" "test_case") (#set! role "row"))
((_) @decorator (#any-of? @decorator "values") (#set! role "table"))
((_) @decorator (#any-of? @decorator "proptest" "quickcheck") (#set! role "generated"))
((_) @decorator (#any-of? @decorator "should_panic") (#set! relation "fails"))
((_) @definition (#any-of? @definition "drop") (#set! role "finaliser"))
((_) @macro (#any-of? @macro "proptest" "quickcheck") (#set! role "properties"))
((_) @macro (#match? @macro "^(rusty_fork_test|cfg_\\w+|feature)$") (#set! role "definitions"))
((_) @function (#any-of? @function "quickcheck::quickcheck") (#set! role "generated"))

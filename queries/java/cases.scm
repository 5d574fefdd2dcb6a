; Read by `cases` and `functions` alone. Each `alias` names a term of src/lang/vocabulary/terms.rs.

; Operations that can be worked out on known values.
((_) @method (#any-of? @method "size" "length") (#set! role "alias") (#set! alias "length"))
((_) @property (#any-of? @property "length") (#set! role "alias") (#set! alias "length"))
((_) @method (#any-of? @method "isEmpty") (#set! role "alias") (#set! alias "is-empty"))
((_) @method (#any-of? @method "trim" "strip") (#set! role "alias") (#set! alias "trim"))
((_) @method (#any-of? @method "toLowerCase") (#set! role "alias") (#set! alias "lower"))
((_) @method (#any-of? @method "toUpperCase") (#set! role "alias") (#set! alias "upper"))
((_) @method (#any-of? @method "startsWith") (#set! role "alias") (#set! alias "starts-with"))
((_) @method (#any-of? @method "endsWith") (#set! role "alias") (#set! alias "ends-with"))
((_) @method (#any-of? @method "contains") (#set! role "alias") (#set! alias "contains"))
((_) @method (#any-of? @method "repeat") (#set! role "alias") (#set! alias "repeat"))
((_) @method (#any-of? @method "intValue" "longValue" "doubleValue") (#set! role "alias") (#set! alias "same"))
((_) @function (#any-of? @function "Math.abs") (#set! role "alias") (#set! alias "absolute"))
((_) @function (#any-of? @function "Math.min") (#set! role "alias") (#set! alias "least"))
((_) @function (#any-of? @function "Math.max") (#set! role "alias") (#set! alias "greatest"))
((_) @function (#any-of? @function "Math.floor") (#set! role "alias") (#set! alias "floor"))
((_) @function (#any-of? @function "Math.ceil") (#set! role "alias") (#set! alias "ceiling"))
((_) @function (#any-of? @function "Objects.isNull") (#set! role "alias") (#set! alias "is-null"))
((_) @function (#any-of? @function "Objects.nonNull") (#set! role "alias") (#set! alias "exists"))
((_) @function (#any-of? @function "Double.isNaN") (#set! role "alias") (#set! alias "is-nan"))
((_) @function (#any-of? @function "Double.isFinite") (#set! role "alias") (#set! alias "is-finite"))
((_) @function (#any-of? @function "Pattern.compile") (#set! role "alias") (#set! alias "regex"))

; Types.
((_) @definition (#any-of? @definition "boolean") (#set! role "alias") (#set! alias "boolean"))
((_) @definition (#any-of? @definition "Exception" "RuntimeException" "Throwable") (#set! role "alias") (#set! alias "any-error"))

; Ways to run code that no call names.
((_) @function (#any-of? @function "ProcessBuilder") (#set! role "alias") (#set! alias "spawn"))
((_) @definition (#any-of? @definition "main") (#set! role "alias") (#set! alias "entry"))
((_) @definition (#any-of? @definition "toString" "equals" "hashCode" "compareTo" "close" "iterator" "<initialiser>") (#set! role "alias") (#set! alias "implicit"))
((_) @decorator (#any-of? @decorator "Override" "SuppressWarnings" "Deprecated" "SafeVarargs" "FunctionalInterface" "Nullable" "NonNull" "VisibleForTesting" "CanIgnoreReturnValue" "Slf4j" "Data" "Value" "Getter" "Setter" "Builder" "ToString" "EqualsAndHashCode" "AllArgsConstructor" "NoArgsConstructor" "RequiredArgsConstructor" "Transactional" "Serializable" "Cloneable" "<abstract>" "<derived>") (#set! role "alias") (#set! alias "idle"))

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
((_) @decorator (#any-of? @decorator "SpringBootTest" "WebMvcTest" "WebFluxTest" "QuarkusTest" "MicronautTest") (#set! role "alias") (#set! alias "spawn"))
((_) @definition (#any-of? @definition "main") (#set! role "alias") (#set! alias "entry"))
((_) @definition (#any-of? @definition "toString" "equals" "hashCode" "compareTo" "close" "iterator" "clone" "readObject" "writeObject" "readResolve" "writeReplace" "<initialiser>") (#set! role "alias") (#set! alias "implicit"))
((_) @decorator (#any-of? @decorator "Override" "SuppressWarnings" "Deprecated" "SafeVarargs" "FunctionalInterface" "Nullable" "NonNull" "VisibleForTesting" "CanIgnoreReturnValue" "Slf4j" "Data" "Value" "Getter" "Setter" "Builder" "ToString" "EqualsAndHashCode" "AllArgsConstructor" "NoArgsConstructor" "RequiredArgsConstructor" "Transactional" "Serializable" "Cloneable" "<abstract>" "<derived>") (#set! role "alias") (#set! alias "idle"))

; Bean Validation.
((_) @method (#eq? @method "validate") (#set! role "alias") (#set! alias "violations"))
((_) @modifier (#any-of? @modifier "NotNull") (#set! role "alias") (#set! alias "exists"))
((_) @modifier (#any-of? @modifier "NotEmpty") (#set! role "alias") (#set! alias "not-empty"))
((_) @modifier (#any-of? @modifier "NotBlank") (#set! role "alias") (#set! alias "not-blank"))
((_) @modifier (#any-of? @modifier "Min") (#set! role "alias") (#set! alias "at-least"))
((_) @modifier (#any-of? @modifier "Max") (#set! role "alias") (#set! alias "at-most"))
((_) @modifier (#any-of? @modifier "Positive") (#set! role "alias") (#set! alias "positive"))
((_) @modifier (#any-of? @modifier "PositiveOrZero") (#set! role "alias") (#set! alias "not-negative"))
((_) @modifier (#any-of? @modifier "Negative") (#set! role "alias") (#set! alias "negative"))
((_) @modifier (#any-of? @modifier "NegativeOrZero") (#set! role "alias") (#set! alias "not-positive"))
((_) @modifier (#any-of? @modifier "Size" "Length") (#set! role "alias") (#set! alias "length"))
((_) @modifier (#any-of? @modifier "min") (#set! role "alias") (#set! alias "min-length"))
((_) @modifier (#any-of? @modifier "max") (#set! role "alias") (#set! alias "max-length"))
((_) @modifier (#any-of? @modifier "Pattern" "regexp") (#set! role "alias") (#set! alias "pattern"))
((_) @modifier (#any-of? @modifier "Email") (#set! role "alias") (#set! alias "email"))
((_) @modifier (#any-of? @modifier "value") (#set! role "alias") (#set! alias "same"))
((_) @modifier (#any-of? @modifier "DecimalMin" "DecimalMax" "Digits" "Past" "PastOrPresent" "Future" "FutureOrPresent" "AssertTrue" "AssertFalse") (#set! role "alias") (#set! alias "custom"))

; What a call does with the data that passes through it.
((_) @flow (#match? @flow "(?i)^_*(get_?)?(log|logging|slog|console|tracing|metrics)$|logger$") (#set! role "alias") (#set! alias "log"))
((_) @flow (#any-of? @flow "append" "add") (#set! role "alias") (#set! alias "append"))
((_) @flow (#any-of? @flow "keySet") (#set! role "alias") (#set! alias "keys"))
((_) @flow (#any-of? @flow "put") (#set! role "alias") (#set! alias "put"))
((_) @flow (#any-of? @flow "clear") (#set! role "alias") (#set! alias "clear"))
((_) @flow (#any-of? @flow "join" "formatted" "trim" "strip" "toString" "StringBuilder") (#set! role "alias") (#set! alias "join"))
((_) @flow (#any-of? @flow "map" "sorted" "sort" "collect") (#set! role "alias") (#set! alias "map"))
((_) @flow (#any-of? @flow "round" "ceil" "floor") (#set! role "alias") (#set! alias "round"))
((_) @flow (#any-of? @flow "floorDiv" "ceilDiv") (#set! role "alias") (#set! alias "quotient"))
((_) @flow (#any-of? @flow "sum") (#set! role "alias") (#set! alias "sum"))

; Code that asks whether tests are running.
((_) @flow
  (#match? @flow "^org\\.(junit|testng)|^(junit|surefire)\\b|^org\\.gradle\\.test|(?i)^_*(is|in|under|running)?_?(unit_?)?test(s|ing)?(_?(mode|env))?$")
  (#set! role "alias") (#set! alias "test-mode"))

; What a planted bug may do to a call.
((_) @planting
  (#any-of? @planting "Files.delete" "deleteIfExists" "deleteDirectory" "deleteRecursively" "deleteQuietly" "forceDelete" "file.delete" "destroyForcibly" "process.destroy")
  (#set! role "alias") (#set! alias "destroy"))
((_) @planting
  (#any-of? @planting "ProcessBuilder" "exec")
  (#set! role "alias") (#set! alias "spawn"))
((_) @planting
  (#any-of? @planting "delete" "destroy")
  (#set! role "alias") (#set! alias "may-destroy"))
((_) @planting
  (#any-of? @planting "trim" "strip" "toLowerCase" "toUpperCase")
  (#set! role "alias") (#set! alias "tidy"))
((_) @planting
  (#any-of? @planting "Math.min" "Math.max")
  (#set! role "alias") (#set! alias "clamp"))
((_) @planting
  (#any-of? @planting "printStackTrace")
  (#set! role "alias") (#set! alias "message"))

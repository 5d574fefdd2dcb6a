; Read by `cases` and `functions`. Each `alias` names a term of src/lang/vocabulary/terms.rs.

; What makes an error.
((_) @function (#any-of? @function "errors.New" "errors.Errorf" "fmt.Errorf" "status.Error" "status.Errorf")
  (#set! role "alias") (#set! alias "failure"))

; Operations that can be worked out on known values.
((_) @function (#any-of? @function "len") (#set! role "alias") (#set! alias "length"))
((_) @function (#any-of? @function "math.Abs") (#set! role "alias") (#set! alias "absolute"))
((_) @function (#any-of? @function "min" "math.Min") (#set! role "alias") (#set! alias "least"))
((_) @function (#any-of? @function "max" "math.Max") (#set! role "alias") (#set! alias "greatest"))
((_) @function (#any-of? @function "math.Floor") (#set! role "alias") (#set! alias "floor"))
((_) @function (#any-of? @function "math.Ceil") (#set! role "alias") (#set! alias "ceiling"))
((_) @function (#any-of? @function "math.IsNaN") (#set! role "alias") (#set! alias "is-nan"))
((_) @function (#any-of? @function "strings.TrimSpace") (#set! role "alias") (#set! alias "trim"))
((_) @function (#any-of? @function "strings.ToLower") (#set! role "alias") (#set! alias "lower"))
((_) @function (#any-of? @function "strings.ToUpper") (#set! role "alias") (#set! alias "upper"))
((_) @function (#any-of? @function "strings.Repeat") (#set! role "alias") (#set! alias "repeat"))
((_) @function (#any-of? @function "strings.HasPrefix") (#set! role "alias") (#set! alias "starts-with"))
((_) @function (#any-of? @function "strings.HasSuffix") (#set! role "alias") (#set! alias "ends-with"))
((_) @function (#any-of? @function "strings.Contains" "slices.Contains")
  (#set! role "alias") (#set! alias "contains"))

; Ways to run code that no call names.
((_) @function (#any-of? @function "os/exec.Command" "os/exec.CommandContext" "os.StartProcess")
  (#set! role "alias") (#set! alias "spawn"))
((_) @definition (#any-of? @definition "main") (#set! role "alias") (#set! alias "entry"))
((_) @definition
  (#match? @definition "^(init|String|GoString|Format|Error|Unwrap|Is|As|ServeHTTP|RoundTrip|Read|Write|Close|Len|Less|Swap|Push|Pop|Scan|Value|LogValue|(Unm|M)arshal\\w+)$")
  (#set! role "alias") (#set! alias "implicit"))
((_) @decorator (#any-of? @decorator "Test" "Fuzz" "Example" "Benchmark")
  (#set! role "alias") (#set! alias "idle"))

; Types.
((_) @definition (#any-of? @definition "bool") (#set! role "alias") (#set! alias "boolean"))

; The `validate` tags of go-playground/validator. Any other rule cannot be worked out.
((_) @method (#any-of? @method "Struct" "StructCtx") (#set! role "alias") (#set! alias "validate-object"))
((_) @method (#any-of? @method "Validate") (#set! role "alias") (#set! alias "validate"))
((_) @modifier (#any-of? @modifier "omitempty" "omitzero") (#set! role "alias") (#set! alias "optional"))
((_) @modifier (#any-of? @modifier "required") (#set! role "alias") (#set! alias "not-zero"))
((_) @modifier (#any-of? @modifier "min" "gte") (#set! role "alias") (#set! alias "at-least"))
((_) @modifier (#any-of? @modifier "max" "lte") (#set! role "alias") (#set! alias "at-most"))
((_) @modifier (#any-of? @modifier "gt") (#set! role "alias") (#set! alias "above"))
((_) @modifier (#any-of? @modifier "lt") (#set! role "alias") (#set! alias "below"))
((_) @modifier (#any-of? @modifier "len") (#set! role "alias") (#set! alias "length"))
((_) @modifier (#any-of? @modifier "oneof") (#set! role "alias") (#set! alias "literal"))
((_) @modifier (#any-of? @modifier "email") (#set! role "alias") (#set! alias "email"))
((_) @modifier (#any-of? @modifier "url") (#set! role "alias") (#set! alias "url"))
((_) @modifier (#any-of? @modifier "uuid") (#set! role "alias") (#set! alias "uuid"))
((_) @modifier (#any-of? @modifier "contains") (#set! role "alias") (#set! alias "contains"))
((_) @modifier (#any-of? @modifier "startswith") (#set! role "alias") (#set! alias "starts-with"))
((_) @modifier (#any-of? @modifier "endswith") (#set! role "alias") (#set! alias "ends-with"))
((_) @modifier (#match? @modifier "^[a-z]") (#set! role "alias") (#set! alias "custom"))

; What a call does with the data that passes through it.
((_) @flow (#match? @flow "(?i)^_*(get_?)?(log|logging|slog|console|tracing|metrics)$|logger$") (#set! role "alias") (#set! alias "log"))
((_) @flow (#any-of? @flow "WriteString" "Fprintf" "Fprintln" "Fprint") (#set! role "alias") (#set! alias "append"))
((_) @flow (#any-of? @flow "Join" "String" "TrimSpace") (#set! role "alias") (#set! alias "join"))
((_) @flow (#any-of? @flow "Round" "Ceil" "Floor") (#set! role "alias") (#set! alias "round"))

; Code that asks whether tests are running.
((_) @flow
  (#match? @flow "^-?test\\.|\\.test$|(?i)^_*(is|in|under|running)?_?(unit_?)?test(s|ing)?(_?(mode|env))?$")
  (#set! role "alias") (#set! alias "test-mode"))

; What a planted bug may do to a call.
((_) @planting
  (#any-of? @planting "GOOS" "GOARCH")
  (#set! role "alias") (#set! alias "platform"))
((_) @planting
  (#any-of? @planting "os.Remove" "RemoveAll" "Kill" "Signal" "Unlink" "Rmdir")
  (#set! role "alias") (#set! alias "destroy"))
((_) @planting
  (#any-of? @planting "exec.Command" "CommandContext" "StartProcess")
  (#set! role "alias") (#set! alias "spawn"))
((_) @planting
  (#any-of? @planting "Remove" "Command")
  (#set! role "alias") (#set! alias "may-destroy"))
((_) @planting
  (#any-of? @planting "TrimSpace" "ToLower" "ToUpper" "Clean" "QueryEscape" "PathEscape")
  (#set! role "alias") (#set! alias "tidy"))
((_) @planting
  (#any-of? @planting "min" "max" "math.Min" "math.Max")
  (#set! role "alias") (#set! alias "clamp"))
((_) @planting
  (#any-of? @planting "Errorf" "errors.New" "Wrap" "Wrapf" "panic")
  (#set! role "alias") (#set! alias "message"))

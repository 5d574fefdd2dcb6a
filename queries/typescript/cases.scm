; Read by `cases` and `functions`. Each `alias` names a term of src/lang/vocabulary/terms.rs.

; Operations that can be worked out on known values.
((_) @property (#any-of? @property "length") (#set! role "alias") (#set! alias "length"))
((_) @function (#any-of? @function "Math.abs") (#set! role "alias") (#set! alias "absolute"))
((_) @function (#any-of? @function "Math.min") (#set! role "alias") (#set! alias "least"))
((_) @function (#any-of? @function "Math.max") (#set! role "alias") (#set! alias "greatest"))
((_) @function (#any-of? @function "Math.floor") (#set! role "alias") (#set! alias "floor"))
((_) @function (#any-of? @function "Math.ceil") (#set! role "alias") (#set! alias "ceiling"))
((_) @function
  (#any-of? @function "Number.isInteger" "Number.isSafeInteger")
  (#set! role "alias") (#set! alias "is-whole"))
((_) @function
  (#any-of? @function "Number.isFinite" "isFinite")
  (#set! role "alias") (#set! alias "is-finite"))
((_) @function
  (#any-of? @function "Number.isNaN" "isNaN")
  (#set! role "alias") (#set! alias "is-nan"))
((_) @function (#any-of? @function "Array.isArray") (#set! role "alias") (#set! alias "is-list"))
((_) @function (#any-of? @function "Array" "Array.from") (#set! role "alias") (#set! alias "sized"))
((_) @function (#any-of? @function "RegExp") (#set! role "alias") (#set! alias "regex"))
((_) @method (#any-of? @method "fill") (#set! role "alias") (#set! alias "fill"))
((_) @method (#any-of? @method "test") (#set! role "alias") (#set! alias "is-found"))
((_) @method (#any-of? @method "trim") (#set! role "alias") (#set! alias "trim"))
((_) @method (#any-of? @method "toLowerCase") (#set! role "alias") (#set! alias "lower"))
((_) @method (#any-of? @method "toUpperCase") (#set! role "alias") (#set! alias "upper"))
((_) @method (#any-of? @method "startsWith") (#set! role "alias") (#set! alias "starts-with"))
((_) @method (#any-of? @method "endsWith") (#set! role "alias") (#set! alias "ends-with"))
((_) @method (#any-of? @method "includes") (#set! role "alias") (#set! alias "contains"))
((_) @method (#any-of? @method "repeat") (#set! role "alias") (#set! alias "repeat"))
((_) @method (#any-of? @method "split") (#set! role "alias") (#set! alias "split"))

; Ways to run code that no call names.
((_) @function
  (#match? @function "^(child_process|execa|worker_threads|@playwright/test|puppeteer)\\b")
  (#set! role "alias") (#set! alias "spawn"))
((_) @function
  (#any-of? @function "Reflect.get")
  (#set! role "alias") (#set! alias "reflect"))
((_) @function
  (#any-of? @function "import" "require")
  (#set! role "alias") (#set! alias "import"))
((_) @definition
  (#any-of? @definition "main")
  (#set! role "alias") (#set! alias "entry"))
((_) @definition
  (#any-of? @definition "toString" "toJSON" "valueOf" "then" "next")
  (#set! role "alias") (#set! alias "implicit"))

; Signs that a test file may replace code with doubles.
((_) @double
  (#any-of? @double "mock" "doMock" "unstable_mockModule" "spyOn" "stub" "proxyquire" "esmock")
  (#set! role "alias") (#set! alias "replace"))

; Types.
((_) @definition (#any-of? @definition "boolean") (#set! role "alias") (#set! alias "boolean"))
((_) @definition (#any-of? @definition "string") (#set! role "alias") (#set! alias "text"))
((_) @definition (#any-of? @definition "number") (#set! role "alias") (#set! alias "number"))
((_) @definition (#any-of? @definition "array") (#set! role "alias") (#set! alias "list"))
((_) @definition (#any-of? @definition "Error") (#set! role "alias") (#set! alias "any-error"))

; zod.
((_) @module
  (#match? @module "^(zod|@hono/zod-openapi)\\b")
  (#set! role "alias") (#set! alias "schema"))
((_) @definition
  (#any-of? @definition "object" "strictObject" "looseObject")
  (#set! role "alias") (#set! alias "fields"))
((_) @definition
  (#any-of? @definition "enum" "nativeEnum" "literal")
  (#set! role "alias") (#set! alias "literal"))
((_) @method
  (#any-of? @method "parse" "parseAsync" "safeParse" "safeParseAsync" "spa")
  (#set! role "alias") (#set! alias "validate"))
((_) @property (#any-of? @property "coerce") (#set! role "alias") (#set! alias "convert"))
((_) @property (#any-of? @property "success") (#set! role "alias") (#set! alias "success"))
((_) @property (#any-of? @property "error") (#set! role "alias") (#set! alias "failure"))
((_) @modifier
  (#any-of? @modifier "extend" "safeExtend")
  (#set! role "alias") (#set! alias "fields"))
((_) @modifier
  (#any-of? @modifier "strict" "strip" "passthrough" "describe" "meta" "readonly" "brand" "openapi")
  (#set! role "alias") (#set! alias "same"))
((_) @modifier (#any-of? @modifier "gt") (#set! role "alias") (#set! alias "above"))
((_) @modifier (#any-of? @modifier "gte" "min") (#set! role "alias") (#set! alias "at-least"))
((_) @modifier (#any-of? @modifier "lt") (#set! role "alias") (#set! alias "below"))
((_) @modifier (#any-of? @modifier "lte" "max") (#set! role "alias") (#set! alias "at-most"))
((_) @modifier (#any-of? @modifier "length") (#set! role "alias") (#set! alias "length"))
((_) @modifier (#any-of? @modifier "nonempty") (#set! role "alias") (#set! alias "not-empty"))
((_) @modifier (#any-of? @modifier "positive") (#set! role "alias") (#set! alias "positive"))
((_) @modifier (#any-of? @modifier "negative") (#set! role "alias") (#set! alias "negative"))
((_) @modifier (#any-of? @modifier "nonnegative") (#set! role "alias") (#set! alias "not-negative"))
((_) @modifier (#any-of? @modifier "nonpositive") (#set! role "alias") (#set! alias "not-positive"))
((_) @modifier (#any-of? @modifier "int") (#set! role "alias") (#set! alias "is-whole"))
((_) @modifier
  (#any-of? @modifier "multipleOf" "step")
  (#set! role "alias") (#set! alias "multiple-of"))
((_) @modifier (#any-of? @modifier "regex") (#set! role "alias") (#set! alias "pattern"))
((_) @modifier (#any-of? @modifier "email") (#set! role "alias") (#set! alias "email"))
((_) @modifier (#any-of? @modifier "url") (#set! role "alias") (#set! alias "url"))
((_) @modifier (#any-of? @modifier "uuid") (#set! role "alias") (#set! alias "uuid"))
((_) @modifier (#any-of? @modifier "startsWith") (#set! role "alias") (#set! alias "starts-with"))
((_) @modifier (#any-of? @modifier "endsWith") (#set! role "alias") (#set! alias "ends-with"))
((_) @modifier (#any-of? @modifier "includes") (#set! role "alias") (#set! alias "contains"))
((_) @modifier
  (#any-of? @modifier "refine" "superRefine" "check" "datetime" "time" "duration" "cuid" "cuid2"
    "ulid" "nanoid" "emoji" "ip" "ipv4" "ipv6" "cidr" "base64" "jwt")
  (#set! role "alias") (#set! alias "custom"))
((_) @modifier
  (#any-of? @modifier "optional" "nullable" "nullish" "default" "prefault")
  (#set! role "alias") (#set! alias "optional"))
((_) @modifier (#any-of? @modifier "trim") (#set! role "alias") (#set! alias "trim"))
((_) @modifier
  (#any-of? @modifier "toLowerCase" "toUpperCase" "transform" "pipe" "catch" "or" "and")
  (#set! role "alias") (#set! alias "transform"))

; What a call does with the data that passes through it.
((_) @flow (#match? @flow "(?i)^_*(get_?)?(log|logging|slog|console|tracing|metrics)$|logger$") (#set! role "alias") (#set! alias "log"))
((_) @flow (#any-of? @flow "push") (#set! role "alias") (#set! alias "append"))
((_) @flow (#any-of? @flow "fromEntries" "groupBy") (#set! role "alias") (#set! alias "table"))
((_) @flow (#any-of? @flow "keys") (#set! role "alias") (#set! alias "keys"))
((_) @flow (#any-of? @flow "clear") (#set! role "alias") (#set! alias "clear"))
((_) @flow (#any-of? @flow "join" "trim" "trimEnd" "trimStart" "concat") (#set! role "alias") (#set! alias "join"))
((_) @flow (#any-of? @flow "map" "sort" "toSorted" "reverse" "toReversed") (#set! role "alias") (#set! alias "map"))
((_) @flow (#any-of? @flow "round" "ceil" "floor" "trunc" "Number" "parseFloat" "toFixed") (#set! role "alias") (#set! alias "round"))
((_) @flow (#any-of? @flow "reduce") (#set! role "alias") (#set! alias "reduce"))

; Code that asks whether tests are running.
((_) @flow
  (#match? @flow "^(jest|vitest|mocha|(JEST|VITEST)\\w*|NODE_TEST_CONTEXT)$|(?i)^_*(is|in|under|running)?_?(unit_?)?test(s|ing)?(_?(mode|env))?$")
  (#set! role "alias") (#set! alias "test-mode"))

; What a planted bug may do to a call.
((_) @planting
  (#any-of? @planting "process.platform" "os.platform" "globalThis" "window")
  (#set! role "alias") (#set! alias "platform"))
((_) @planting
  (#any-of? @planting "rm" "rmSync" "rmdir" "rmdirSync" "unlink" "unlinkSync" "rimraf" "fs.remove" "removeSync" "emptyDir" "kill")
  (#set! role "alias") (#set! alias "destroy"))
((_) @planting
  (#any-of? @planting "spawn" "spawnSync" "execSync" "execFile" "execFileSync" "execa" "execAsync" "child_process.exec")
  (#set! role "alias") (#set! alias "spawn"))
((_) @planting
  (#any-of? @planting "remove" "child_process")
  (#set! role "alias") (#set! alias "may-destroy"))
((_) @planting
  (#any-of? @planting "trim" "trimStart" "trimEnd" "toLowerCase" "toUpperCase" "encodeURIComponent" "structuredClone")
  (#set! role "alias") (#set! alias "tidy"))
((_) @planting
  (#any-of? @planting "Math.min" "Math.max")
  (#set! role "alias") (#set! alias "clamp"))

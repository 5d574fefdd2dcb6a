; The machine's time zone and locale.
((_) @advisory
  (#any-of? @advisory "getFullYear" "getMonth" "getDate" "getDay" "getHours" "getMinutes"
    "getTimezoneOffset" "toDateString" "toTimeString")
  (#set! role "local-zone"))
((_) @advisory
  (#any-of? @advisory "toLocaleString" "Intl.NumberFormat" "Intl.RelativeTimeFormat"
    "Intl.ListFormat" "Intl.PluralRules")
  (#set! role "local-locale") (#set! alias "0"))
((_) @advisory
  (#any-of? @advisory "toLocaleDateString" "toLocaleTimeString" "Intl.DateTimeFormat")
  (#set! role "local-format") (#set! alias "timeZone"))
((_) @advisory (#any-of? @advisory "Intl") (#set! role "maybe-local"))
((_) @advisory (#any-of? @advisory "Date") (#set! role "local-date"))
((_) @advisory (#any-of? @advisory "getTime" "valueOf") (#set! role "instant"))
((_) @advisory
  (#any-of? @advisory "TZ" "timezoneId" "timezoneMock" "timezone_mock")
  (#set! role "pins-zone"))
((_) @advisory (#any-of? @advisory "LANG" "LC_ALL") (#set! role "pins-locale"))
((_) @advisory (#any-of? @advisory "spyOn" "stub" "stubGlobal" "method") (#set! role "patch"))

; Assertions that fail through a promise.
((_) @advisory
  (#any-of? @advisory "resolves" "rejects")
  (#set! role "pending") (#set! alias "vitest bun:test"))
((_) @advisory
  (#any-of? @advisory "assert.rejects" "assert.doesNotReject" "assertRejects" "eventually"
    "rejectedWith" "waitFor" "waitForElementToBeRemoved")
  (#set! role "pending"))
((_) @advisory
  (#any-of? @advisory "toBeVisible" "toBeHidden" "toBeAttached" "toBeChecked" "toBeDisabled"
    "toBeEnabled" "toBeFocused" "toContainText" "toHaveText" "toHaveAttribute" "toHaveClass"
    "toHaveCount" "toHaveValue" "toHaveTitle" "toHaveURL")
  (#set! role "pending-under") (#set! alias "@playwright/test"))
((_) @advisory (#any-of? @advisory "then" "catch" "setTimeout") (#set! role "later"))

((_) @advisory
  (#any-of? @advisory "mock" "calls" "called" "callCount" "calledOnce" "calledTwice" "calledWith"
    "calledOnceWith" "args" "firstCall" "lastCall" "getCall")
  (#set! role "call-record"))
((_) @advisory (#any-of? @advisory "notCalled") (#set! role "call-record") (#set! negated))

((_) @advisory
  (#any-of? @advisory "expectTypeOf" "assertType" "expectType" "expectAssignable" "expectError")
  (#set! role "static"))

; Reads the text of a file.
((_) @advisory (#any-of? @advisory "readFileSync" "readFile" "readTextFile") (#set! role "file"))

; Whatever these packages export goes by its plain name, as a runner's globals do.
((_) @module
  (#any-of? @module "vitest" "@jest/globals" "mocha" "node:test" "node:test/reporters" "bun:test"
    "ava" "@playwright/test" "playwright/test" "chai" "uvu" "@std/testing/bdd" "@std/expect"
    "vite-plus/test")
  (#set! role "alias") (#set! alias ""))
((_) @module (#any-of? @module "tape") (#set! role "alias") (#set! alias "test"))
((_) @module
  (#any-of? @module "assert" "node:assert" "assert/strict" "node:assert/strict" "uvu/assert")
  (#set! role "alias") (#set! alias "assert"))
((_) @module (#any-of? @module "fast-check") (#set! role "alias") (#set! alias "fc"))
((_) @function
  (#any-of? @function "globalThis" "global" "chai")
  (#set! role "alias") (#set! alias ""))
((_) @function
  (#any-of? @function "it" "test" "specify" "fit" "Deno.test" "@fast-check/vitest.test"
    "@fast-check/vitest.it" "@fast-check/jest.test")
  (#set! role "test"))
((_) @function
  (#any-of? @function "xit" "xtest" "xspecify" "bench" "Deno.bench")
  (#set! role "test") (#set! negated))
((_) @function (#any-of? @function "describe" "context" "suite" "fdescribe") (#set! role "suite"))
((_) @function (#any-of? @function "xdescribe" "xcontext") (#set! role "suite") (#set! negated))
((_) @function
  (#any-of? @function "before" "beforeEach" "beforeAll" "setup" "suiteSetup")
  (#set! role "setup"))
((_) @function
  (#any-of? @function "after" "afterEach" "afterAll" "teardown" "suiteTeardown" "t.after"
    "t.teardown" "onTestFinished")
  (#set! role "teardown"))
((_) @modifier
  (#any-of? @modifier "skip" "todo" "fails" "failing" "fail" "fixme" "ignore")
  (#set! role "skip"))
((_) @modifier
  (#any-of? @modifier "only" "concurrent" "sequential" "serial" "parallel" "shuffle" "always"
    "cb")
  (#set! role "transparent"))
((_) @modifier (#any-of? @modifier "each" "for") (#set! role "table"))
((_) @modifier (#any-of? @modifier "prop") (#set! role "generated"))
((_) @modifier (#any-of? @modifier "extend" "skipIf" "runIf" "if" "todoIf") (#set! role "extend"))
((_) @modifier (#any-of? @modifier "it" "test") (#set! role "test"))
((_) @modifier (#any-of? @modifier "describe" "suite") (#set! role "suite"))
((_) @modifier (#any-of? @modifier "before" "beforeEach" "beforeAll") (#set! role "setup"))
((_) @modifier (#any-of? @modifier "after" "afterEach" "afterAll") (#set! role "teardown"))
((_) @modifier (#any-of? @modifier "step") (#set! role "invoke"))
((_) @modifier (#any-of? @modifier "macro") (#set! role "fixture"))
((_) @modifier (#any-of? @modifier "mock" "expect") (#set! role "alias"))

; `t` is the first parameter of a test function: its context, or Mocha's `done`.
((_) @function (#any-of? @function "t") (#set! role "done"))
((_) @function (#any-of? @function "t.use") (#set! role "provide"))
((_) @function (#any-of? @function "t.skip" "t.todo") (#set! role "skip"))
((_) @function (#any-of? @function "t.test") (#set! role "alias") (#set! alias "test"))
((_) @function (#any-of? @function "t.expect") (#set! role "alias") (#set! alias "expect"))
((_) @function
  (#any-of? @function "t.assert" "chai.assert" "assert.strict")
  (#set! role "alias") (#set! alias "assert"))
((_) @function (#any-of? @function "t.mock") (#set! role "alias") (#set! alias "mock"))
((_) @function (#any-of? @function "t.step" "t.try") (#set! role "invoke"))
((_) @function
  (#any-of? @function "t.log" "t.diagnostic" "t.timeout" "t.slow" "t.retries" "t.end")
  (#set! role "inert"))
((_) @function (#any-of? @function "fc.property" "fc.asyncProperty") (#set! role "generated"))
((_) @function (#any-of? @function "fc.assert") (#set! role "transparent"))

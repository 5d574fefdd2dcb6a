; Whatever these packages export goes by its plain name, as a runner's globals do.
((_) @module
  (#any-of? @module "vitest" "@jest/globals" "mocha" "node:test" "node:test/reporters" "bun:test"
    "ava" "@playwright/test" "playwright/test" "chai" "@std/testing/bdd" "@std/expect"
    "vite-plus/test")
  (#set! role "alias") (#set! alias ""))
((_) @module
  (#any-of? @module "assert" "node:assert" "assert/strict" "node:assert/strict")
  (#set! role "alias") (#set! alias "assert"))
((_) @module (#any-of? @module "fast-check") (#set! role "alias") (#set! alias "fc"))
((_) @function
  (#any-of? @function "globalThis" "global" "chai" "import.meta.vitest")
  (#set! role "alias") (#set! alias ""))
((_) @function
  (#any-of? @function "it" "test" "specify" "fit" "Deno.test")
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
  (#any-of? @modifier "skip" "todo" "fails" "failing" "fail" "fixme" "ignore" "expectFailure")
  (#set! role "skip"))
((_) @modifier
  (#any-of? @modifier "only" "concurrent" "sequential" "serial" "parallel" "shuffle" "always"
    "cb" "default" "effect" "live" "scoped")
  (#set! role "transparent"))
((_) @modifier (#any-of? @modifier "each" "for") (#set! role "table"))
((_) @modifier (#any-of? @modifier "prop") (#set! role "generated"))
((_) @modifier (#any-of? @modifier "extend") (#set! role "extend"))
((_) @function (#any-of? @function "mergeTests") (#set! role "extend"))
((_) @modifier (#any-of? @modifier "skipIf" "todoIf") (#set! role "skip-if"))
((_) @modifier (#any-of? @modifier "runIf" "if") (#set! role "skip-if") (#set! negated))
((_) @modifier (#any-of? @modifier "it" "test") (#set! role "test"))
((_) @modifier (#any-of? @modifier "describe" "suite" "group") (#set! role "suite"))
((_) @modifier (#any-of? @modifier "before" "beforeEach" "beforeAll") (#set! role "setup"))
((_) @modifier (#any-of? @modifier "after" "afterEach" "afterAll") (#set! role "teardown"))
((_) @modifier (#any-of? @modifier "step") (#set! role "invoke"))
((_) @modifier (#any-of? @modifier "macro") (#set! role "fixture"))
((_) @modifier (#any-of? @modifier "mock" "expect") (#set! role "alias"))

; `t` is the first parameter of a test function: its context, or Mocha's `done`.
((_) @function (#any-of? @function "t" "t.end") (#set! role "done"))
((_) @function (#any-of? @function "t.use") (#set! role "provide"))
((_) @function (#any-of? @function "t.skip" "t.todo" "pending") (#set! role "skip"))
((_) @function (#any-of? @function "t.test") (#set! role "alias") (#set! alias "test"))
((_) @function (#any-of? @function "t.expect") (#set! role "alias") (#set! alias "expect"))
((_) @function
  (#any-of? @function "t.assert" "chai.assert" "assert.strict")
  (#set! role "alias") (#set! alias "assert"))
((_) @function (#any-of? @function "t.mock") (#set! role "alias") (#set! alias "mock"))
((_) @function (#any-of? @function "t.step" "t.try") (#set! role "invoke"))
((_) @function
  (#any-of? @function "t.log" "t.diagnostic" "t.timeout" "t.slow" "t.retries" "t.annotate"
    "t.runOnly")
  (#set! role "inert"))
((_) @function (#any-of? @function "fc.property" "fc.asyncProperty") (#set! role "generated"))
((_) @function (#any-of? @function "fc.assert") (#set! role "transparent"))

; tape and tap. Their contexts are the usual one, but for the names listed here.
((_) @module
  (#any-of? @module "tape" "blue-tape" "fresh-tape")
  (#set! role "alias") (#set! alias "tape.test"))
((_) @function (#any-of? @function "tape.test") (#set! role "test") (#set! alias "tape"))
((_) @function (#any-of? @function "tap.test" "tap.only") (#set! role "test") (#set! alias "tap"))
((_) @function (#any-of? @function "tap.skip" "tap.todo") (#set! role "test") (#set! negated))
((_) @function (#any-of? @function "tap.before" "tap.beforeEach") (#set! role "setup"))
((_) @function (#any-of? @function "tap.afterEach") (#set! role "teardown"))
((_) @function
  (#any-of? @function "tape.skip" "tape.comment" "tape.timeoutAfter" "tap.comment"
    "tap.setTimeout")
  (#set! role "inert"))
((_) @function (#any-of? @function "tap.mock" "tap.mockRequire" "tap.mockImport") (#set! role "run"))
((_) @function (#any-of? @function "tape.assert") (#set! role "alias") (#set! alias "t.ok"))
((_) @function (#any-of? @function "tap.strictSame" "tap.has" "tap.hasStrict") (#set! relation "equal"))
((_) @function (#any-of? @function "tap.type") (#set! relation "type"))
((_) @function (#any-of? @function "tap.rejects") (#set! relation "fails"))
((_) @function (#any-of? @function "tap.resolves") (#set! relation "fails") (#set! negated))
((_) @function (#any-of? @function "tap.matchSnapshot") (#set! relation "snapshot"))
((_) @function (#match? @function "^tape?\\.\\w+$") (#set! role "alias") (#set! alias "t."))

; uvu. A suite is a function that declares tests.
((_) @function (#any-of? @function "uvu.test") (#set! role "test"))
((_) @function (#any-of? @function "uvu.suite") (#set! role "extend"))
((_) @function
  (#any-of? @function "uvu/assert.equal" "uvu/assert.snapshot" "uvu/assert.fixture")
  (#set! relation "equal"))
((_) @function (#any-of? @function "uvu/assert.is") (#set! relation "identical"))
((_) @function
  (#any-of? @function "uvu/assert.is.not" "uvu/assert.not.equal")
  (#set! relation "equal") (#set! negated))
((_) @function
  (#any-of? @function "uvu/assert.not" "uvu/assert.not.ok")
  (#set! relation "truthy") (#set! negated))
((_) @function (#any-of? @function "uvu/assert.not.match") (#set! relation "contains") (#set! negated))
((_) @function (#any-of? @function "uvu/assert.not.throws") (#set! relation "fails") (#set! negated))
((_) @function (#any-of? @function "uvu/assert.type" "uvu/assert.instance") (#set! relation "type"))
((_) @function (#any-of? @function "uvu/assert.unreachable") (#set! role "fail"))
((_) @function (#match? @function "^uvu/assert\\.") (#set! role "alias") (#set! alias "assert."))

; QUnit. `qunit` is what its functions are given: `assert` for a test and `hooks` for a module.
((_) @module (#any-of? @module "qunit") (#set! role "alias") (#set! alias "QUnit"))
((_) @function (#any-of? @function "QUnit.test" "QUnit.only") (#set! role "test") (#set! alias "qunit"))
((_) @function (#any-of? @function "QUnit.skip" "QUnit.todo") (#set! role "test") (#set! negated))
((_) @function (#any-of? @function "QUnit.module") (#set! role "suite") (#set! alias "qunit"))
((_) @function (#any-of? @function "QUnit.assert") (#set! role "alias") (#set! alias "qunit"))
((_) @function (#any-of? @function "qunit.before" "qunit.beforeEach") (#set! role "setup"))
((_) @function (#any-of? @function "qunit.after" "qunit.afterEach") (#set! role "teardown"))
((_) @function (#any-of? @function "qunit.step" "qunit.timeout") (#set! role "inert"))
((_) @function (#any-of? @function "qunit.true" "qunit.false") (#set! role "alias") (#set! alias "t."))
((_) @function (#any-of? @function "qunit.expect") (#set! role "alias") (#set! alias "expect.assertions"))
((_) @function (#any-of? @function "qunit.propEqual" "qunit.propContains") (#set! relation "equal"))
((_) @function (#any-of? @function "qunit.raises") (#set! relation "fails"))
((_) @function
  (#any-of? @function "qunit.verifySteps" "qunit.pushResult" "qunit.async" "qunit.dom")
  (#set! relation "other"))
((_) @function (#match? @function "^qunit\\.") (#set! role "alias") (#set! alias "assert."))

; Jasmine.
((_) @function
  (#any-of? @function "expectAsync" "throwUnless" "throwUnlessAsync")
  (#set! role "subject"))
((_) @matcher (#any-of? @matcher "withContext") (#set! role "inert"))
((_) @matcher (#any-of? @matcher "toBeTrue") (#set! relation "true"))
((_) @matcher (#any-of? @matcher "toBeFalse") (#set! relation "false"))
((_) @matcher (#any-of? @matcher "toHaveSize") (#set! relation "length"))
((_) @matcher (#any-of? @matcher "nothing") (#set! relation "pass"))
((_) @matcher
  (#any-of? @matcher "toBeRejected" "toBeRejectedWith" "toBeRejectedWithError" "toThrowMatching")
  (#set! relation "fails"))
((_) @function (#any-of? @function "jasmine.any" "jasmine.anything") (#set! role "alias") (#set! alias "expect."))

; Cypress. A query fails when it finds nothing, and a command of the project's own may check.
((_) @method (#any-of? @method "should") (#set! role "chain"))
((_) @function
  (#any-of? @function "cy.get" "cy.contains" "cy.request" "cy.readFile" "cy.exec" "cy.focused")
  (#set! relation "other"))
((_) @function
  (#any-of? @function "cy.visit" "cy.mount" "cy.intercept" "cy.viewport" "cy.log" "cy.wrap"
    "cy.reload" "cy.screenshot" "cy.fixture" "cy.clock" "cy.tick" "cy.stub" "cy.spy" "cy.window"
    "cy.url")
  (#set! role "run"))
((_) @function (#match? @function "^cypress/") (#set! role "run"))
((_) @function (#match? @function "^cy\\.\\w+$") (#set! role "unfollowed"))

; These runners heed `only` under an option alone.
((_) @change (#any-of? @change "node:test" "tap") (#set! role "focus"))

; A kit such as `@effect/vitest` or `@acme/test-utils` hands on a runner's own functions.
((_) @function
  (#match? @function "^(@|jsr:|https:|[\\w-]+-)[^?]*\\.(it|test|describe|expect|(before|after)(Each|All))$")
  (#set! role "alias") (#set! alias "<last>"))

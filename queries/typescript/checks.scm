; expect(...), as Jest, Vitest, Playwright and chai spell it.
((_) @function (#any-of? @function "expect" "expect.soft" "should") (#set! role "subject"))
((_) @function (#any-of? @function "expect.poll") (#set! role "poll"))
((_) @property (#any-of? @property "should") (#set! role "subject"))
; nock's `scope.done()`, and Substitute's `bus.received()`.
((_) @method (#any-of? @method "done" "received") (#set! relation "other"))
((_) @matcher (#any-of? @matcher "not") (#set! role "negation"))
((_) @matcher (#any-of? @matcher "rejects") (#set! role "rejection"))
((_) @matcher
  (#any-of? @matcher "resolves" "to" "be" "been" "is" "that" "which" "and" "has" "have" "with"
    "at" "of" "same" "but" "does" "still" "also" "deep" "nested" "own" "any" "all" "itself"
    "eventually" "ordered")
  (#set! role "transparent"))
((_) @matcher (#any-of? @matcher "toBe" "equal" "equals" "eq") (#set! relation "identical"))
((_) @matcher
  (#any-of? @matcher "toEqual" "toStrictEqual" "toMatchObject" "toBeCloseTo" "eql" "eqls"
    "closeTo")
  (#set! relation "equal"))
((_) @matcher (#any-of? @matcher "toBeDefined") (#set! relation "exists"))
((_) @matcher
  (#any-of? @matcher "toBeUndefined" "toBeNull")
  (#set! relation "exists") (#set! negated))
((_) @matcher (#any-of? @matcher "toBeTruthy") (#set! relation "truthy"))
((_) @matcher (#any-of? @matcher "toBeFalsy") (#set! relation "truthy") (#set! negated))
((_) @matcher
  (#any-of? @matcher "toBeInstanceOf" "toBeTypeOf" "a" "an" "instanceof" "instanceOf")
  (#set! relation "type"))
((_) @matcher
  (#any-of? @matcher "toHaveProperty" "property" "respondTo")
  (#set! relation "has-member"))
((_) @matcher (#any-of? @matcher "toHaveLength" "lengthOf" "length") (#set! relation "length"))
((_) @matcher
  (#any-of? @matcher "toContain" "toContainEqual" "toMatch" "include" "includes" "contain"
    "contains" "match" "string")
  (#set! relation "contains"))
((_) @matcher (#any-of? @matcher "toBeLessThan" "below" "lessThan" "lt") (#set! relation "less"))
((_) @matcher
  (#any-of? @matcher "toBeLessThanOrEqual" "most" "lte" "lessThanOrEqual")
  (#set! relation "less-equal"))
((_) @matcher
  (#any-of? @matcher "toBeGreaterThan" "above" "greaterThan" "gt")
  (#set! relation "greater"))
((_) @matcher
  (#any-of? @matcher "toBeGreaterThanOrEqual" "least" "gte" "greaterThanOrEqual")
  (#set! relation "greater-equal"))
((_) @matcher
  (#any-of? @matcher "toThrow" "toThrowError" "toThrowErrorMatchingInlineSnapshot"
    "toThrowErrorMatchingSnapshot" "throw" "throws" "Throw" "rejectedWith")
  (#set! relation "fails"))
((_) @matcher
  (#any-of? @matcher "toHaveBeenCalled" "toHaveBeenCalledOnce" "toHaveBeenCalledWith"
    "toHaveBeenLastCalledWith" "toHaveBeenNthCalledWith"
    "toBeCalled" "toBeCalledWith" "calledWith")
  (#set! relation "called"))
((_) @matcher (#eq? @matcher "toHaveBeenCalledExactlyOnceWith") (#set! relation "other"))
((_) @matcher
  (#any-of? @matcher "toHaveBeenCalledTimes" "toBeCalledTimes" "callCount")
  (#set! relation "call-count"))
((_) @matcher
  (#any-of? @matcher "toMatchSnapshot" "toMatchFileSnapshot" "toHaveScreenshot"
    "toMatchImageSnapshot" "matchSnapshot")
  (#set! relation "snapshot"))
((_) @matcher
  (#any-of? @matcher "toMatchInlineSnapshot" "toBeInTheDocument" "toBeVisible" "toHaveTextContent"
    "toBeNaN" "toHaveReturned" "toHaveBeenWarned" "members" "keys")
  (#set! relation "other"))
((_) @matcher
  (#any-of? @matcher "toBeHidden" "toBeDisabled" "within" "toBeWithin" "toBePositive" "toBeNegative"
    "toBeBefore" "toBeAfter" "toBeInvalid")
  (#set! relation "refusal"))
((_) @matcher (#any-of? @matcher "toBeOneOf") (#set! relation "within"))
((_) @matcher (#any-of? @matcher "toBeNil") (#set! relation "exists") (#set! negated))
((_) @matcher
  (#any-of? @matcher "toBeArray" "toBeObject" "toBeString" "toBeNumber" "toBeBoolean" "toBeFunction")
  (#set! relation "type"))
((_) @matcher (#any-of? @matcher "true") (#set! role "property-check") (#set! relation "true"))
((_) @matcher (#any-of? @matcher "false") (#set! role "property-check") (#set! relation "false"))
((_) @matcher (#any-of? @matcher "ok") (#set! role "property-check") (#set! relation "truthy"))
((_) @matcher (#any-of? @matcher "exist") (#set! role "property-check") (#set! relation "exists"))
((_) @matcher
  (#any-of? @matcher "null" "undefined")
  (#set! role "property-check") (#set! relation "exists") (#set! negated))
((_) @matcher (#any-of? @matcher "empty") (#set! role "property-check") (#set! relation "empty"))
((_) @matcher
  (#any-of? @matcher "called" "calledOnce")
  (#set! role "property-check") (#set! relation "called"))
((_) @matcher (#any-of? @matcher "rejected") (#set! role "property-check") (#set! relation "fails"))
((_) @function
  (#any-of? @function "expect.anything")
  (#set! role "pattern") (#set! relation "exists"))
((_) @function (#any-of? @function "expect.any") (#set! role "pattern") (#set! relation "type"))
((_) @function
  (#any-of? @function "expect.objectContaining" "expect.arrayContaining" "jasmine.objectContaining"
    "jasmine.arrayContaining")
  (#set! role "partial"))
((_) @function
  (#any-of? @function "expect.assertions" "expect.hasAssertions" "t.plan")
  (#set! role "plan"))
((_) @function
  (#any-of? @function "expect.fail" "expect.unreachable" "assert.fail" "t.fail" "fail" "should.fail")
  (#set! role "fail"))
((_) @function (#match? @function "^(node:)?process\\.(exit|abort)$|^Deno\\.exit$") (#set! role "report") (#set! guarded))

; node:assert, chai's assert, AVA and tape.
((_) @function
  (#any-of? @function "assert" "assert.ok" "assert.isOk" "t.truthy" "t.ok")
  (#set! relation "truthy"))
((_) @function
  (#any-of? @function "assert.isNotOk" "assert.notOk" "t.falsy" "t.notOk" "t.notok")
  (#set! relation "truthy") (#set! negated))
((_) @function (#any-of? @function "assert.isTrue" "t.true") (#set! relation "true"))
((_) @function (#any-of? @function "assert.isFalse" "t.false") (#set! relation "false"))
((_) @function
  (#any-of? @function "assert.equal" "assert.strictEqual" "assert.is" "t.is" "t.equal" "t.equals"
    "t.isEqual" "t.strictEqual" "t.strictEquals" "should.equal")
  (#set! relation "identical"))
((_) @function
  (#any-of? @function "assert.deepEqual" "assert.deepStrictEqual" "assert.partialDeepStrictEqual"
    "assert.closeTo" "assert.approximately" "t.deepEqual" "t.like" "t.same" "t.deepEquals"
    "t.isEquivalent" "t.looseEqual" "t.looseEquals" "t.deepLooseEqual")
  (#set! relation "equal"))
((_) @function
  (#any-of? @function "assert.notEqual" "assert.notStrictEqual" "assert.notDeepEqual"
    "assert.notDeepStrictEqual" "t.not" "t.notDeepEqual" "t.notEqual" "t.notEquals" "t.isNot"
    "t.isNotEqual" "t.notStrictEqual" "t.notLooseEqual" "t.notSame" "t.strictNotSame"
    "t.doesNotEqual" "should.not.equal")
  (#set! relation "equal") (#set! negated))
((_) @function
  (#any-of? @function "assert.exists" "assert.isDefined" "assert.isNotNull" "should.exist")
  (#set! relation "exists"))
((_) @function
  (#any-of? @function "assert.isNull" "assert.isUndefined" "assert.notExists" "should.not.exist")
  (#set! relation "exists") (#set! negated))
((_) @function
  (#any-of? @function "assert.typeOf" "assert.instanceOf" "assert.isFunction" "assert.isObject"
    "assert.isArray" "assert.isString" "assert.isNumber" "assert.isBoolean")
  (#set! relation "type"))
((_) @function
  (#any-of? @function "assert.match" "assert.include" "t.regex" "t.match")
  (#set! relation "contains"))
((_) @function
  (#any-of? @function "assert.doesNotMatch" "assert.notInclude" "t.notRegex" "assert.notMatch"
    "t.doesNotMatch" "t.notMatch")
  (#set! relation "contains") (#set! negated))
((_) @function (#any-of? @function "assert.lengthOf") (#set! relation "length"))
((_) @function (#any-of? @function "assert.isAbove") (#set! relation "greater"))
((_) @function (#any-of? @function "assert.isAtLeast") (#set! relation "greater-equal"))
((_) @function (#any-of? @function "assert.isAtMost") (#set! relation "less-equal"))
((_) @function (#any-of? @function "assert.isNotEmpty") (#set! relation "empty") (#set! negated))
((_) @function (#any-of? @function "assert.isBelow") (#set! relation "less"))
((_) @function
  (#any-of? @function "assert.throws" "assert.rejects" "t.throws" "t.throwsAsync"
    "assert.throw" "assert.Throw" "assert.isRejected" "should.throw" "should.Throw")
  (#set! relation "fails"))
((_) @function
  (#any-of? @function "assert.doesNotThrow" "assert.doesNotReject" "t.notThrows"
    "t.notThrowsAsync" "t.doesNotThrow" "should.not.throw" "should.not.Throw")
  (#set! relation "fails") (#set! negated))
((_) @function
  (#any-of? @function "t.snapshot" "assert.snapshot" "assert.fileSnapshot")
  (#set! relation "snapshot"))
((_) @function (#any-of? @function "t.pass") (#set! relation "pass"))

((_) @function
  (#any-of? @function "assert.ifError" "t.error" "t.ifError" "t.ifErr" "t.iferror")
  (#set! relation "other"))
((_) @function (#match? @function "^assert\\.(not|isNot|doesNot)[A-Z]\\w*$") (#set! relation "refusal"))
((_) @function (#match? @function "^should(\\.\\w+)+$") (#set! relation "other"))

; Deno's standard library, under any of its specifiers.
((_) @function (#match? @function "assert[^.]*(\\.ts)?\\.assert$") (#set! relation "truthy"))
((_) @function (#match? @function "\\.assert(Strict|Almost)?Equals$") (#set! relation "equal"))
((_) @function (#match? @function "\\.assertExists$") (#set! relation "exists"))
((_) @function (#match? @function "\\.assert(Throws|Rejects)$") (#set! relation "fails"))
((_) @function (#match? @function "\\.assertSnapshot$") (#set! relation "snapshot"))

; sinon and supertest.
((_) @function
  (#any-of? @function "sinon.assert.notCalled" "sinon.assert.neverCalledWith")
  (#set! relation "called") (#set! negated))
((_) @function (#any-of? @function "sinon.assert.callCount") (#set! relation "call-count"))
((_) @function (#match? @function "^sinon\\.assert\\.") (#set! relation "called"))
((_) @method (#any-of? @method "expect") (#set! relation "status"))
((_) @function (#any-of? @function "supertest" "supertest.agent") (#set! role "run"))

; Type-level checks.
((_) @function
  (#match? @function "(^|\\.)(expectTypeOf|assertType|expectType|expectAssignable|expectError)$")
  (#set! relation "other"))
((_) @function
  (#match? @function "^(tsd|tstyche|expect-type|ts-expect|type-plus|spec\\.ts)\\.")
  (#set! relation "other"))
((_) @comment (#any-of? @comment "@ts-expect-error") (#set! relation "other"))

; A Playwright locator looks for nothing until something acts on it.
((_) @function
  (#match? @function "^t\\.page\\.(getBy[A-Z]\\w*|locator)$")
  (#set! role "search") (#set! relation "other"))

; Testing Library and Playwright: `getBy`, `findBy` and `waitFor` fail when nothing is found.
((_) @function (#match? @function "(^|\\.)(get|find)(All)?By[A-Z]") (#set! relation "other"))
((_) @method
  (#match? @method "^(get|find)(All)?By[A-Z]|^waitFor(Selector|URL|Function|Response|Request|Event)?$")
  (#set! relation "other"))
((_) @function
  (#match? @function "(^|\\.)query(All)?By[A-Z]")
  (#set! role "search") (#set! relation "other"))
((_) @method (#match? @method "^query(All)?By[A-Z]") (#set! role "search"))
((_) @timing
  (#match? @timing "^find(All)?By(Role|(Label|Placeholder|Alt)?Text|DisplayValue|Title|TestId)$")
  (#set! role "pending"))
; This one waits only for its function not to throw.
((_) @function (#match? @function "^@testing-library/[^.]*\\.waitFor$") (#set! role "invoke"))
((_) @function
  (#match? @function "(^|\\.)(waitFor|waitUntil|waitForElementToBeRemoved)$")
  (#set! role "invoke") (#set! relation "other"))
((_) @function (#match? @function "(^|\\.)act$") (#set! role "invoke"))
((_) @function
  (#match? @function "^@testing-library/|^@vue/test-utils|^react-test-renderer")
  (#set! role "run"))
((_) @method (#any-of? @method "waitForTimeout" "waitForLoadState") (#set! role "run"))
((_) @property (#any-of? @property "container" "baseElement") (#set! role "object"))

; Questions that a plain assertion asks.
((_) @function
  (#any-of? @function "Array.isArray")
  (#set! role "predicate") (#set! relation "type"))
((_) @function (#any-of? @function "Boolean") (#set! role "predicate") (#set! relation "truthy"))

; A handler that only tells these of a failure swallows it.
((_) @timing (#match? @timing "^(console|process\\.std(out|err))\\.") (#set! role "inert"))

; Failures that a test sends.
((_) @method (#any-of? @method "emit" "destroy" "abort") (#set! role "signals"))

; What makes a check looser, or keeps a test from running.
((_) @change
  (#any-of? @change "toLowerCase" "toUpperCase" "trim" "trimStart" "trimEnd" "sort" "toSorted" "Set" "round" "floor" "ceil" "toFixed")
  (#set! role "blurs"))
((_) @change (#any-of? @change "replace" "replaceAll") (#set! role "blurs") (#set! relation "empty"))
((_) @change (#any-of? @change "toBeCloseTo") (#set! role "digits") (#set! alias "1 2"))
((_) @change
  (#any-of? @change "toMatchObject" "objectContaining" "arrayContaining" "stringContaining"
    "stringMatching" "any" "anything")
  (#set! role "partial"))
((_) @change
  (#any-of? @change "toHaveBeenCalled" "toBeCalled" "called")
  (#set! role "call-record") (#set! relation "called"))
((_) @change
  (#any-of? @change "toHaveBeenCalledOnce" "calledOnce")
  (#set! role "call-record") (#set! relation "called") (#set! once))
((_) @change (#any-of? @change "closeTo" "approximately") (#set! role "margin") (#set! alias "last"))
((_) @change
  (#any-of? @change "includes" "startsWith" "endsWith" "test" "match" "has")
  (#set! role "search"))
((_) @change (#any-of? @change "timeout") (#set! role "inert"))
((_) @change (#any-of? @change "env") (#set! role "environment"))
((_) @change (#any-of? @change "platform" "arch" "versions" "browserName") (#set! role "platform"))
((_) @change (#any-of? @change "toThrowErrorMatchingSnapshot") (#set! role "any-failure") (#set! negated))
((_) @change (#any-of? @change "Error") (#set! role "any-failure"))
((_) @change (#any-of? @change "only" "fit" "fdescribe") (#set! role "focus"))

; Searches that an empty or open pattern always satisfies, and bounds that nothing passes.
((_) @pattern
  (#any-of? @pattern "includes" "startsWith" "endsWith" "test" "match")
  (#set! role "search"))
((_) @pattern
  (#any-of? @pattern "Infinity" "Number.POSITIVE_INFINITY" "Number.MAX_VALUE")
  (#set! role "margin"))
((_) @pattern (#any-of? @pattern "Number.NEGATIVE_INFINITY") (#set! role "margin") (#set! negated))

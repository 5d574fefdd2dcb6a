; A file that imports from one of these holds tests or their helpers.
((_) @module (#any-of? @module "org.junit" "junit.framework" "org.testng" "org.assertj" "org.hamcrest" "org.mockito") (#set! role "test"))

; JUnit 4 and 5, TestNG and jqwik. `row`, `table` and `expected` are what the lowering makes of
; sources of arguments and of an expected exception.
((_) @decorator (#any-of? @decorator "Test" "ParameterizedTest" "RepeatedTest" "TestFactory" "TestTemplate" "Theory" "Example" "RetryingTest" "CartesianTest" "RepeatedIfExceptionsTest") (#set! role "test"))
((_) @decorator (#any-of? @decorator "Property" "FuzzTest") (#set! role "generated"))
((_) @decorator (#any-of? @decorator "Benchmark") (#set! role "benchmark"))
((_) @decorator (#any-of? @decorator "Disabled" "Ignore") (#set! role "skip"))
((_) @decorator (#any-of? @decorator "Nested" "Group") (#set! role "suite"))
((_) @decorator (#any-of? @decorator "row") (#set! role "row"))
((_) @decorator (#any-of? @decorator "table") (#set! role "table"))
((_) @decorator (#any-of? @decorator "expected") (#set! relation "fails"))
((_) @decorator (#match? @decorator "^Before(Each|All|Class|Method|Test|Suite|Groups|Property|Try|Container)?$") (#set! role "setup"))
((_) @decorator (#match? @decorator "^After(Each|All|Class|Method|Test|Suite|Groups|Property|Try|Container)?$") (#set! role "teardown"))
((_) @decorator (#any-of? @decorator "Rule" "ClassRule" "RegisterExtension" "DataProvider" "Factory") (#set! role "fixture"))
((_) @decorator (#any-of? @decorator "Override" "DisplayName" "SuppressWarnings" "Deprecated" "Tag" "ExtendWith" "RunWith" "Timeout" "<abstract>" "<derived>") (#set! role "transparent"))

; JUnit 3.
((_) @module (#any-of? @module "junit.framework.TestCase") (#set! alias "TestCase") (#set! role "alias"))
((_) @decorator (#match? @decorator "TestCase$") (#set! role "suite"))
((_) @definition (#any-of? @definition "setUp") (#set! role "setup"))
((_) @definition (#any-of? @definition "tearDown") (#set! role "teardown"))

; An assumption is no check.
((_) @module (#any-of? @module "org.junit.Assume" "org.junit.jupiter.api.Assumptions" "org.assertj.core.api.Assumptions" "net.jqwik.api.Assume") (#set! role "alias") (#set! alias "assume"))
((_) @function (#any-of? @function "assume.abort") (#set! role "skip"))
((_) @function (#any-of? @function "assume.assumingThat") (#set! role "group"))
((_) @function (#any-of? @function "assume.assumeFalse") (#set! role "skip-if"))
((_) @function (#any-of? @function "assume.assumeTrue") (#set! role "skip-if") (#set! negated))
((_) @function (#match? @function "^assume\\.(assum|that)") (#set! role "inert"))
((_) @decorator (#any-of? @decorator "SkipException" "TestAbortedException" "AssumptionViolatedException") (#set! role "skip"))

((_) @module (#any-of? @module "org.junit.jupiter.params.provider.Arguments") (#set! role "alias") (#set! alias "Arguments"))
((_) @function (#any-of? @function "Arguments.of" "Arguments.arguments") (#set! role "row"))
((_) @module (#any-of? @module "org.junit.jupiter.api.DynamicTest") (#set! role "alias") (#set! alias "DynamicTest"))
((_) @function (#any-of? @function "DynamicTest.dynamicTest" "DynamicTest.stream") (#set! role "group"))

; What makes a skip depend on how the tests are started.
((_) @change
  (#match? @change "^(getenv|getProperty|getBoolean|(Dis|En)abledIf(EnvironmentVariable|SystemPropert)\\w*)$")
  (#set! role "environment"))

; `@ExpectedDataSet` and its like say what must hold afterwards.
((_) @decorator (#match? @decorator "^Expect(ed)?[A-Z]") (#set! relation "other"))
((_) @decorator (#any-of? @decorator "ArchTest" "TestParameterInjectorTest") (#set! role "test"))

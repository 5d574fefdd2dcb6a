; The classes of assertions, each under a short name. They differ in where the message stands.
((_) @module (#any-of? @module "org.junit.jupiter.api.Assertions") (#set! role "alias") (#set! alias "jupiter"))
((_) @module (#any-of? @module "org.junit.Assert" "junit.framework.Assert" "org.testng.AssertJUnit") (#set! role "alias") (#set! alias "junit"))
((_) @module (#any-of? @module "org.testng.Assert") (#set! role "alias") (#set! alias "testng"))

((_) @function (#match? @function "^(jupiter|junit|TestCase|testng|assertj|truth)\\.fail$|^assertj\\.(failBecause\\w+|shouldHaveThrown)$") (#set! role "fail"))
((_) @function (#any-of? @function "jupiter.assertAll") (#set! role "group"))
((_) @function (#any-of? @function "jupiter.assertTimeout" "jupiter.assertTimeoutPreemptively") (#set! role "invoke") (#set! relation "other"))
((_) @function (#any-of? @function "jupiter.assertDoesNotThrow") (#set! relation "fails") (#set! negated))

((_) @function (#match? @function "^jupiter\\.assert(Array|Iterable)?Equals$") (#set! relation "equal") (#set! expected-first))
((_) @function (#any-of? @function "jupiter.assertNotEquals") (#set! relation "equal") (#set! negated) (#set! expected-first))
((_) @function (#any-of? @function "jupiter.assertSame") (#set! relation "identical") (#set! expected-first))
((_) @function (#any-of? @function "jupiter.assertNotSame") (#set! relation "identical") (#set! negated) (#set! expected-first))
((_) @function (#any-of? @function "jupiter.assertInstanceOf") (#set! relation "type") (#set! expected-first))
((_) @function (#any-of? @function "jupiter.assertTrue" "testng.assertTrue") (#set! relation "truthy") (#set! calls-subject))
((_) @function (#any-of? @function "jupiter.assertFalse" "testng.assertFalse") (#set! relation "truthy") (#set! calls-subject) (#set! negated))
((_) @function (#any-of? @function "jupiter.assertNotNull" "testng.assertNotNull") (#set! relation "exists"))
((_) @function (#any-of? @function "jupiter.assertNull" "testng.assertNull") (#set! relation "exists") (#set! negated))
((_) @function (#any-of? @function "jupiter.assertThrows" "jupiter.assertThrowsExactly" "testng.assertThrows" "testng.expectThrows") (#set! relation "fails") (#set! subject-second))

((_) @function (#any-of? @function "testng.assertEquals") (#set! relation "equal"))
((_) @function (#any-of? @function "testng.assertNotEquals") (#set! relation "equal") (#set! negated))
((_) @function (#any-of? @function "testng.assertSame") (#set! relation "identical"))
((_) @function (#any-of? @function "testng.assertNotSame") (#set! relation "identical") (#set! negated))

((_) @function (#match? @function "^(junit|TestCase)\\.assert(Array)?Equals$") (#set! relation "equal") (#set! message-first) (#set! expected-first))
((_) @function (#any-of? @function "junit.assertNotEquals") (#set! relation "equal") (#set! negated) (#set! message-first) (#set! expected-first))
((_) @function (#any-of? @function "junit.assertSame" "TestCase.assertSame") (#set! relation "identical") (#set! message-first) (#set! expected-first))
((_) @function (#any-of? @function "junit.assertNotSame" "TestCase.assertNotSame") (#set! relation "identical") (#set! negated) (#set! message-first) (#set! expected-first))
((_) @function (#any-of? @function "junit.assertTrue" "TestCase.assertTrue") (#set! relation "truthy") (#set! message-first))
((_) @function (#any-of? @function "junit.assertFalse" "TestCase.assertFalse") (#set! relation "truthy") (#set! negated) (#set! message-first))
((_) @function (#any-of? @function "junit.assertNotNull" "TestCase.assertNotNull") (#set! relation "exists") (#set! message-first))
((_) @function (#any-of? @function "junit.assertNull" "TestCase.assertNull") (#set! relation "exists") (#set! negated) (#set! message-first))
((_) @function (#any-of? @function "junit.assertThrows") (#set! relation "fails") (#set! subject-second) (#set! message-first))
((_) @function (#any-of? @function "junit.assertThat" "hamcrest.assertThat") (#set! relation "matches") (#set! message-first))
; Not `assertThat`, which another wildcard import brings.
((_) @function (#match? @function "^(jupiter|junit|testng)\\.assert([^T]|T[^h]|Thr)") (#set! relation "other"))

; JUnit 4's rules.
((_) @module (#any-of? @module "org.junit.rules.ExpectedException") (#set! role "alias") (#set! alias "thrown"))
((_) @function (#any-of? @function "thrown.none") (#set! role "alias") (#set! alias "thrown"))
((_) @function (#match? @function "^thrown\\.expect") (#set! role "announces"))
((_) @function (#match? @function "(^|\\.)Test\\.None$") (#set! role "inert"))
((_) @method (#any-of? @method "checkThat") (#set! relation "matches") (#set! message-first))
((_) @method (#any-of? @method "checkSucceeds") (#set! relation "other"))
((_) @method (#any-of? @method "checkThrows") (#set! relation "fails") (#set! subject-second))
((_) @method (#any-of? @method "addError" "failNow" "exit" "halt") (#set! role "report") (#set! guarded))
((_) @function (#any-of? @function "System.exit") (#set! role "report") (#set! guarded))

; Vert.x's test context.
((_) @method (#any-of? @method "failing" "failingThenComplete" "asyncAssertFailure") (#set! relation "refusal"))
((_) @method (#any-of? @method "succeedingThenComplete") (#set! relation "other"))

; Soft assertions fail only when they are reported.
((_) @module (#match? @module "^org\\.assertj\\.core\\.api\\.(BDD)?SoftAssertions$|^org\\.testng\\.asserts\\.SoftAssert$") (#set! role "alias") (#set! alias "soft"))
((_) @module (#match? @module "^org\\.assertj\\.core\\.api\\.(JUnit|JUnitJupiter|AutoCloseable)(BDD)?SoftAssertions$") (#set! role "alias") (#set! alias "assertj"))
((_) @function (#any-of? @function "soft") (#set! role "handle") (#set! gathers))
((_) @function (#any-of? @function "soft.assertAll" "soft.assertAlso" "soft.errorsCollected" "soft.wasSuccess") (#set! role "inert") (#set! reports))
((_) @function (#any-of? @function "soft.assertSoftly" "soft.thenSoftly") (#set! role "group") (#set! alias "soft"))
((_) @function (#any-of? @function "soft.assertThat" "soft.then") (#set! role "subject") (#set! soft))
((_) @function (#any-of? @function "soft.assertEquals") (#set! relation "equal") (#set! soft))
((_) @function (#any-of? @function "soft.assertTrue") (#set! relation "truthy") (#set! soft))
((_) @function (#any-of? @function "soft.assertNotNull") (#set! relation "exists") (#set! soft))
((_) @function (#any-of? @function "soft.assertFalse" "soft.assertNull" "soft.assertNotEquals") (#set! relation "refusal") (#set! soft))
((_) @function (#any-of? @function "soft.assertThatThrownBy" "soft.thenThrownBy") (#set! role "subject") (#set! relation "fails") (#set! soft))
((_) @function (#match? @function "^soft\\.(fail|shouldHaveThrown)") (#set! role "report") (#set! soft))
((_) @function (#match? @function "^soft\\.(assertThat|then)") (#set! role "subject") (#set! relation "other") (#set! soft))
((_) @function (#match? @function "^soft\\.assert") (#set! relation "other") (#set! soft))

; MockMvc.
((_) @module (#any-of? @module "org.springframework.test.web.servlet.result.MockMvcResultMatchers") (#set! role "alias") (#set! alias "mvc"))
((_) @method (#any-of? @method "andExpect" "andExpectAll" "andExpectAllOf") (#set! relation "other"))
((_) @method (#any-of? @method "alwaysExpect") (#set! relation "other") (#set! deferred))
((_) @function (#match? @function "^mvc\\.(status|jsonPath|content|header|cookie|model|view|flash|request|xpath)$") (#set! role "alias") (#set! alias "result"))
((_) @function (#match? @function "^result\\.(is(4xx|5xx|Bad|Unauthorized|Forbidden|Not(Found|Acceptable|Implemented)|Conflict|Gone|Method|Un(processable|supported)|TooMany|Payload|Internal|Service|Precondition)\\w*|doesNot\\w+|\\w*[hH]as\\w*Errors)$") (#set! role "matcher") (#set! relation "refusal"))
((_) @function (#any-of? @function "result.is") (#set! role "matcher") (#set! relation "status"))
((_) @function (#match? @function "^result\\.\\w+$") (#set! role "matcher") (#set! relation "other"))

; REST Assured.
((_) @module (#any-of? @module "io.restassured.RestAssured" "io.restassured.module.mockmvc.RestAssuredMockMvc") (#set! role "alias") (#set! alias "rest"))
((_) @function (#any-of? @function "rest.then" "reply.then") (#set! role "subject"))
((_) @function (#match? @function "^rest\\.(get|post|put|patch|delete|head|options|request)$") (#set! role "alias") (#set! alias "reply"))
((_) @function (#any-of? @function "rest.expect") (#set! relation "other"))
((_) @function (#match? @function "^rest\\.[a-z]\\w*$") (#set! role "alias") (#set! alias "rest"))

; Awaitility fails when the state never comes.
((_) @module (#any-of? @module "org.awaitility.Awaitility" "com.jayway.awaitility.Awaitility") (#set! role "alias") (#set! alias "Awaitility"))
((_) @function (#any-of? @function "Awaitility.await" "Awaitility.waitAtMost" "Awaitility.given" "Awaitility.with") (#set! role "alias") (#set! alias "waiting"))
((_) @function (#any-of? @function "waiting.untilAsserted") (#set! role "invoke"))
((_) @function (#any-of? @function "waiting.until" "waiting.untilTrue") (#set! role "poll") (#set! relation "truthy") (#set! deferred))
((_) @function (#any-of? @function "Objects.nonNull") (#set! role "predicate") (#set! relation "exists"))
((_) @function (#any-of? @function "Objects.isNull") (#set! role "predicate") (#set! relation "exists") (#set! negated))
((_) @function (#match? @function "^waiting\\.until") (#set! relation "other"))
((_) @function (#match? @function "^waiting\\.\\w+$") (#set! role "alias") (#set! alias "waiting"))
((_) @method (#any-of? @method "until" "untilAsserted" "untilTrue" "untilFalse" "untilAtomic") (#set! relation "other"))

((_) @function (#any-of? @function "thrown" "result" "rest" "reply" "waiting") (#set! role "handle"))

; RxJava's observers, and testers that check by themselves.
((_) @method (#any-of? @method "assertError" "assertFailure" "assertErrorMessage" "assertFailureAndMessage" "assertNotComplete") (#set! relation "refusal"))
((_) @method (#any-of? @method "assertValue" "assertValues" "assertResult" "assertComplete" "assertNoErrors" "assertValueCount" "assertNoValues" "testEquals" "doTest" "checking" "attemptsTo") (#set! relation "other"))
((_) @method (#any-of? @method "awaitDone" "awaitTerminalEvent" "await" "awaitTermination") (#set! role "run"))
((_) @method (#match? @method "^test(AllPublic\\w+|(Static|Instance)Methods|Constructors?|Method|Nulls)$") (#set! relation "refusal"))
((_) @function (#match? @function "^org\\.approvaltests\\.\\w*Approvals\\.verify") (#set! relation "snapshot"))
((_) @method (#any-of? @method "toMatchSnapshot") (#set! relation "snapshot"))

; An assertion that fails on a thread of its own does not fail the test.
((_) @timing (#any-of? @timing "Thread") (#set! role "swallows"))
; A handler that only tells these of a failure swallows it.
((_) @timing (#match? @timing "^(log$|log\\.|Logger|System\\.(out|err)|org\\.(slf4j|apache\\.(commons\\.logging|logging|log4j))\\.)") (#set! role "inert"))
; The failures that a handler of these catches include those of checks.
((_) @definition (#any-of? @definition "Throwable" "Error" "AssertionError" "AssertionFailedError") (#set! role "swallows"))

; What makes a check looser.
((_) @change
  (#any-of? @change "toLowerCase" "toUpperCase" "trim" "strip" "sorted" "round" "floor" "ceil")
  (#set! role "blurs"))
((_) @change (#any-of? @change "replace" "replaceAll") (#set! role "blurs") (#set! relation "empty"))
((_) @change (#any-of? @change "assertEquals" "assertArrayEquals") (#set! role "margin") (#set! alias "2"))
((_) @change (#any-of? @change "startsWith" "endsWith" "contains" "matches") (#set! role "search"))
((_) @change (#any-of? @change "get") (#set! role "getter"))
((_) @change (#any-of? @change "assertThrowsExactly") (#set! role "any-failure") (#set! negated))
((_) @change (#any-of? @change "Exception" "Throwable" "RuntimeException") (#set! role "any-failure"))
((_) @change (#match? @change "^(os|java)\\.|^(Dis|En)abled(OnOs|OnJre|ForJreRange)$") (#set! role "platform"))
((_) @change (#any-of? @change "within" "offset" "withPrecision" "withinPercentage" "isWithin") (#set! role "margin") (#set! alias "0"))
((_) @change (#match? @change "^any(String|Int|Long|Boolean|Double|List|Map|Set)?$") (#set! role "partial"))

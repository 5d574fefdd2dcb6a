; A file that imports one of these holds tests or their helpers. The alias is the package's name here.
((_) @module (#any-of? @module "testing") (#set! role "test"))
((_) @module
  (#match? @module "^github.com/stretchr/testify/(assert|require)$")
  (#set! role "test") (#set! alias "testify"))
((_) @module (#any-of? @module "github.com/stretchr/testify/suite") (#set! role "test") (#set! alias "suite"))
((_) @module (#any-of? @module "github.com/stretchr/testify/mock") (#set! role "test") (#set! alias "mock"))
((_) @module
  (#any-of? @module "go.uber.org/mock/gomock" "github.com/golang/mock/gomock")
  (#set! role "test") (#set! alias "gomock"))
((_) @module
  (#any-of? @module "github.com/frankban/quicktest" "github.com/go-quicktest/qt")
  (#set! role "test") (#set! alias "qt"))
((_) @module (#match? @module "^gotest.tools(/v3)?/assert$") (#set! role "test") (#set! alias "gotest"))
((_) @module (#match? @module "^gotest.tools(/v3)?/assert/cmp$") (#set! role "test") (#set! alias "gotest.cmp"))
((_) @module (#match? @module "^gotest.tools(/v3)?/golden$") (#set! role "test") (#set! alias "gotest.golden"))
; These are usually imported with a dot, so their members go by plain names.
((_) @module
  (#match? @module "^github.com/onsi/(gomega|ginkgo(/v2)?(/extensions/table|/dsl/\\w+)?)$")
  (#set! role "test") (#set! alias ""))

; The start of a function's name, where `go test` runs it for that.
((_) @decorator (#any-of? @decorator "Test" "Example") (#set! role "test"))
((_) @decorator (#any-of? @decorator "Fuzz") (#set! role "generated"))
((_) @decorator (#any-of? @decorator "Benchmark") (#set! role "benchmark"))

((_) @function (#any-of? @function "t" "testify" "gomega" "qt" "goldie") (#set! role "handle"))

; `t` is the test's context, whatever its parameter is called.
((_) @function
  (#any-of? @function "testing.T" "testing.TB" "testing.F" "testing.B" "GinkgoT" "GinkgoTB"
    "testify.T" "testify.TestingT" "testify.CollectT" "pgregory.net/rapid.T")
  (#set! role "alias") (#set! alias "t"))
((_) @function (#any-of? @function "t.Run" "testify.Run" "qt.Run") (#set! role "subtest"))
((_) @function (#any-of? @function "t.Cleanup" "qt.Cleanup" "DeferCleanup") (#set! role "teardown"))
((_) @function (#match? @function "^((t|qt)\\.Skip(f|Now)?|Skip|Pending)$") (#set! role "skip"))
((_) @function
  (#match? @function "^(t|qt)\\.(Helper|Parallel|Logf?|Name|Setenv|Chdir|Context|Deadline|Failed|Add)$|^gotest.tools(/v3)?/skip\\.If$")
  (#set! role "inert"))
((_) @function
  (#any-of? @function "t.Fuzz" "testing/quick.Check" "pgregory.net/rapid.Check")
  (#set! role "generated"))
((_) @function (#any-of? @function "suite.Run" "RunSpecs" "RunSpecsWithDefaultAndCustomReporters") (#set! role "launch"))

; A testify suite.
((_) @function (#any-of? @function "suite.Suite") (#set! role "alias") (#set! alias "testify"))
((_) @decorator (#any-of? @decorator "testify") (#set! role "suite"))
((_) @definition (#match? @definition "^Test") (#set! role "test"))
((_) @definition (#any-of? @definition "SetupSuite" "SetupTest" "BeforeTest") (#set! role "setup"))
((_) @definition (#any-of? @definition "TearDownTest" "AfterTest") (#set! role "teardown"))

; Ginkgo.
((_) @function (#any-of? @function "It" "FIt" "Specify" "FSpecify" "DescribeTable" "FDescribeTable") (#set! role "test"))
((_) @function (#match? @function "^[PX](It|Specify|DescribeTable)$") (#set! role "test") (#set! negated))
((_) @function (#match? @function "^F?(Describe|Context|When|DescribeTableSubtree)$") (#set! role "suite"))
((_) @function (#match? @function "^[PX](Describe|Context|When|DescribeTableSubtree)$") (#set! role "suite") (#set! negated))
((_) @function (#any-of? @function "Entry" "FEntry") (#set! role "row") (#set! subject-second))
((_) @function (#any-of? @function "BeforeEach" "JustBeforeEach" "BeforeAll") (#set! role "setup"))
((_) @function (#any-of? @function "AfterEach" "JustAfterEach" "AfterAll") (#set! role "teardown"))
((_) @function (#any-of? @function "By") (#set! role "invoke"))
((_) @function
  (#any-of? @function "GinkgoRecover" "GinkgoHelper" "RegisterFailHandler" "RegisterTestingT" "Label"
    "BeforeSuite" "AfterSuite" "SynchronizedBeforeSuite" "SynchronizedAfterSuite" "PEntry" "XEntry")
  (#set! role "inert"))

; What makes a skip depend on how the tests are started.
((_) @change (#any-of? @change "Getenv" "LookupEnv") (#set! role "environment"))

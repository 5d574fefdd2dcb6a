; What pytest and unittest collect.
((_) @definition (#match? @definition "^test") (#set! role "test"))
; Only unittest runs this name, and only in its own classes.
((_) @definition (#any-of? @definition "runTest") (#set! role "run"))
((_) @definition (#match? @definition "^describe_") (#set! role "definitions"))
((_) @definition (#match? @definition "^Test") (#set! role "suite"))
((_) @definition (#any-of? @definition "pytestmark") (#set! role "skip"))
((_) @definition (#any-of? @definition "__test__") (#set! role "skip") (#set! negated))
((_) @definition
  (#any-of? @definition "setUp" "setUpClass" "setUpTestData" "asyncSetUp" "setUpModule" "setup"
    "setup_method" "setup_class" "setup_function" "setup_module" "__enter__" "__aenter__")
  (#set! role "setup"))
((_) @definition
  (#any-of? @definition "tearDown" "tearDownClass" "asyncTearDown" "tearDownModule" "teardown"
    "teardown_method" "teardown_class" "teardown_function" "teardown_module")
  (#set! role "teardown"))
((_) @definition (#any-of? @definition "__exit__" "__aexit__") (#set! role "finaliser"))

; A base class, which is looked up like a decorator.
((_) @decorator (#match? @decorator "TestCase$") (#set! role "suite"))
((_) @decorator
  (#any-of? @decorator "skip" "xfail" "expectedFailure" "XFAIL" "SKIP" "SkipTest" "Skipped"
    "nottest")
  (#set! role "skip"))
((_) @decorator (#any-of? @decorator "fixture" "yield_fixture") (#set! role "fixture"))
; pytest-bdd checks in the steps that a feature file names.
((_) @decorator (#any-of? @decorator "scenario") (#set! role "unfollowed"))
((_) @decorator (#any-of? @decorator "usefixtures") (#set! role "provide"))
((_) @decorator (#any-of? @decorator "parametrize" "expand") (#set! role "table"))
((_) @decorator (#any-of? @decorator "given") (#set! role "generated"))
((_) @decorator
  (#any-of? @decorator "skipif" "skipIf" "skipUnless" "asyncio" "anyio" "trio" "slow" "timeout"
    "django_db" "settings" "example" "unit" "integration")
  (#set! role "transparent"))
((_) @function (#any-of? @function "pytest.skip" "pytest.xfail") (#set! role "skip"))
((_) @method (#any-of? @method "skipTest") (#set! role "skip"))
((_) @function (#any-of? @function "pytest.param") (#set! role "row"))

; A parameter that no file in reach provides is named `fixture.NAME`.
((_) @function (#any-of? @function "fixture.benchmark") (#set! role "benchmark"))
((_) @function
  (#any-of? @function "mock" "asynctest")
  (#set! role "alias") (#set! alias "unittest.mock"))
((_) @function
  (#any-of? @function "fixture.mocker" "fixture.class_mocker" "fixture.module_mocker")
  (#set! role "alias") (#set! alias "unittest.mock.mocker"))
((_) @function
  (#any-of? @function "fixture.check" "pytest_check.check")
  (#set! role "alias") (#set! alias "pytest_check"))
((_) @function
  (#any-of? @function "fixture.snapshot" "fixture.snapshot_json")
  (#set! role "recording"))
((_) @function (#match? @function "^fixture\\.\\w+$") (#set! role "unfollowed"))

((_) @decorator (#any-of? @decorator "benchmark") (#set! role "benchmark"))

; Other frameworks' bases: `BaseCase`, `WebTest`, `TestWithScenarios`.
((_) @decorator (#match? @decorator "^[A-Z]\\w*(Case|Tests?)$|^TestWith") (#set! role "suite"))

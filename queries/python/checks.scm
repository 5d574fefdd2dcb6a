; unittest and Django.
((_) @method
  (#any-of? @method "assertEqual" "assertEquals" "assertAlmostEqual" "assertListEqual"
    "assertDictEqual" "assertSetEqual" "assertTupleEqual" "assertSequenceEqual"
    "assertMultiLineEqual" "assertCountEqual" "assertJSONEqual" "assertHTMLEqual")
  (#set! relation "equal"))
((_) @method
  (#any-of? @method "assertNotEqual" "assertNotAlmostEqual")
  (#set! relation "equal") (#set! negated))
((_) @method (#any-of? @method "assertIs") (#set! relation "identical"))
((_) @method (#any-of? @method "assertIsNot") (#set! relation "identical") (#set! negated))
((_) @method (#any-of? @method "assertTrue" "assert_") (#set! relation "truthy"))
((_) @method (#any-of? @method "assertFalse") (#set! relation "truthy") (#set! negated))
((_) @method (#any-of? @method "assertIsNotNone") (#set! relation "exists"))
((_) @method (#any-of? @method "assertIsNone") (#set! relation "exists") (#set! negated))
((_) @method (#any-of? @method "assertIn") (#set! relation "within"))
((_) @method (#any-of? @method "assertNotIn") (#set! relation "within") (#set! negated))
((_) @method (#any-of? @method "assertContains") (#set! relation "contains"))
((_) @method (#any-of? @method "assertRegex") (#set! relation "contains") (#set! takes-pattern))
((_) @method
  (#any-of? @method "assertNotRegex" "assertNotContains")
  (#set! relation "contains") (#set! negated))
((_) @method (#any-of? @method "assertIsInstance" "assertIsSubclass") (#set! relation "type"))
((_) @method (#any-of? @method "assertNotIsInstance") (#set! relation "type") (#set! negated))
((_) @method (#any-of? @method "assertHasAttr") (#set! relation "has-member"))
((_) @method (#any-of? @method "assertLess") (#set! relation "less"))
((_) @method (#any-of? @method "assertLessEqual") (#set! relation "less-equal"))
((_) @method (#any-of? @method "assertGreater") (#set! relation "greater"))
((_) @method (#any-of? @method "assertGreaterEqual") (#set! relation "greater-equal"))
((_) @method
  (#any-of? @method "assertRaises" "assertRaisesRegex" "assertRaisesMessage" "assertWarns"
    "assertWarnsRegex" "assertWarnsMessage")
  (#set! relation "fails") (#set! subject-second))
((_) @method
  (#any-of? @method "assertLogs" "assertNoLogs" "assertNumQueries" "assertQuerySetEqual"
    "assertQuerysetEqual" "assertRedirects" "assertTemplateUsed" "assertInHTML"
    "raise_for_status" "check_returncode")
  (#set! relation "other"))
((_) @method (#any-of? @method "assertFormError") (#set! relation "refusal"))
((_) @method (#any-of? @method "fail") (#set! role "fail"))
((_) @method (#any-of? @method "subTest") (#set! role "subtest") (#set! soft))
((_) @method (#any-of? @method "addCleanup" "addAsyncCleanup" "addfinalizer") (#set! role "teardown"))

; pytest, numpy and pandas.
((_) @function (#any-of? @function "pytest.fail") (#set! role "fail"))
((_) @function (#any-of? @function "sys.exit" "exit" "os._exit" "os.abort" "pytest.exit") (#set! role "report") (#set! guarded))
((_) @function (#any-of? @function "fixture.subtests.test") (#set! role "subtest") (#set! soft))
((_) @function
  (#any-of? @function "pytest.raises" "pytest.warns" "pytest.deprecated_call" "pytest.RaisesGroup"
    "numpy.testing.assert_raises" "numpy.testing.assert_raises_regex"
    "numpy.testing.assert_warns")
  (#set! relation "fails") (#set! subject-second))
((_) @function (#any-of? @function "pytest.approx") (#set! role "transparent"))
((_) @function (#any-of? @function "numpy.testing.assert_") (#set! relation "truthy"))
((_) @function
  (#any-of? @function "numpy.testing.assert_equal" "numpy.testing.assert_allclose"
    "numpy.testing.assert_array_equal" "numpy.testing.assert_almost_equal"
    "numpy.testing.assert_array_almost_equal" "numpy.testing.assert_approx_equal"
    "pandas.testing.assert_frame_equal" "pandas.testing.assert_series_equal"
    "pandas.testing.assert_index_equal" "torch.testing.assert_close")
  (#set! relation "equal"))
((_) @function (#any-of? @function "numpy.testing.assert_array_less") (#set! relation "less"))
((_) @function
  (#any-of? @function "typing.assert_type" "typing_extensions.assert_type" "subprocess.check_call"
    "subprocess.check_output")
  (#set! relation "other"))
((_) @function
  (#any-of? @function "fixture.snapshot.assert_match" "fixture.data_regression.check"
    "fixture.file_regression.check" "fixture.num_regression.check"
    "fixture.dataframe_regression.check" "approvaltests.verify")
  (#set! relation "snapshot"))
; Strict doubles fail unless they are called as they expect.
((_) @function
  (#any-of? @function "responses.RequestsMock" "fixture.httpx_mock.add_response" "botocore.stub.Stubber")
  (#set! relation "other"))
((_) @method (#any-of? @method "should_receive" "should_call" "expects_call") (#set! relation "other"))
((_) @function (#match? @function "^responses\\.matchers\\.") (#set! relation "other"))
; Checkers whose names do not say so.
((_) @method
  (#any-of? @method "mustcontain" "call_and_validate" "validate_response" "gradcheck")
  (#set! relation "other"))
((_) @function (#any-of? @function "inline_snapshot.snapshot") (#set! role "transparent"))

; pytest-check.
((_) @function
  (#any-of? @function "pytest_check.equal" "pytest_check.almost_equal")
  (#set! relation "equal"))
((_) @function (#any-of? @function "pytest_check.is_true") (#set! relation "truthy"))
((_) @function
  (#any-of? @function "pytest_check.is_false")
  (#set! relation "truthy") (#set! negated))
((_) @function (#any-of? @function "pytest_check.is_not_none") (#set! relation "exists"))
((_) @function (#any-of? @function "pytest_check.is_instance") (#set! relation "type"))
((_) @function
  (#any-of? @function "pytest_check.raises")
  (#set! relation "fails") (#set! subject-second))
((_) @function
  (#match? @function "^pytest_check\\.(not_|is_not|is_none|less|greater|between)\\w*$")
  (#set! relation "refusal"))
((_) @function (#match? @function "^pytest_check\\.\\w+$") (#set! relation "other"))

; assertpy.
((_) @function (#any-of? @function "assertpy.assert_that") (#set! role "subject"))
((_) @matcher (#any-of? @matcher "is_equal_to" "is_close_to") (#set! relation "equal"))
((_) @matcher (#any-of? @matcher "is_not_equal_to") (#set! relation "equal") (#set! negated))
((_) @matcher (#any-of? @matcher "is_not_none") (#set! relation "exists"))
((_) @matcher (#any-of? @matcher "is_none") (#set! relation "exists") (#set! negated))
((_) @matcher (#any-of? @matcher "is_instance_of" "is_type_of") (#set! relation "type"))
((_) @matcher (#any-of? @matcher "is_true") (#set! relation "true"))
((_) @matcher (#any-of? @matcher "is_false") (#set! relation "false"))
((_) @matcher (#any-of? @matcher "is_not_empty") (#set! relation "empty") (#set! negated))
((_) @matcher (#any-of? @matcher "does_not_contain") (#set! relation "contains") (#set! negated))
((_) @matcher (#any-of? @matcher "is_less_than") (#set! relation "less"))
((_) @matcher (#any-of? @matcher "is_greater_than") (#set! relation "greater"))
((_) @matcher (#any-of? @matcher "is_less_than_or_equal_to") (#set! relation "less-equal"))
((_) @matcher (#any-of? @matcher "is_greater_than_or_equal_to") (#set! relation "greater-equal"))
((_) @matcher
  (#match? @matcher "^(raises|is_between|is_positive|is_negative|is_before|is_after|is_not_in|does_not_\\w+)$")
  (#set! relation "refusal"))

; Hamcrest. The class of a check comes from the innermost matcher; one that is not listed is independent.
((_) @function (#match? @function "^hamcrest\\.(core|library)(\\.(core|collection|number|text))?$") (#set! role "alias") (#set! alias "hamcrest"))
((_) @function (#any-of? @function "hamcrest.assert_that") (#set! relation "matches"))
((_) @function (#any-of? @function "hamcrest.is_not" "hamcrest.not_") (#set! role "negation"))
((_) @function (#any-of? @function "hamcrest.all_of") (#set! role "matcher") (#set! relation "matches"))
((_) @function (#any-of? @function "hamcrest.equal_to" "hamcrest.is_") (#set! role "matcher") (#set! relation "equal"))
((_) @function (#any-of? @function "hamcrest.not_none" "hamcrest.anything") (#set! role "matcher") (#set! relation "exists"))
((_) @function (#any-of? @function "hamcrest.none") (#set! role "matcher") (#set! relation "exists") (#set! negated))
((_) @function (#any-of? @function "hamcrest.instance_of") (#set! role "matcher") (#set! relation "type"))
((_) @function (#any-of? @function "hamcrest.empty") (#set! role "matcher") (#set! relation "empty"))
((_) @function
  (#match? @function "^hamcrest\\.(raises|(greater|less)_than\\w*)$")
  (#set! role "matcher") (#set! relation "refusal"))
((_) @function
  (#any-of? @function "unittest.mock.ANY" "unittest.mock.mocker.ANY")
  (#set! role "pattern") (#set! relation "exists"))

; Questions that a plain `assert` asks.
((_) @function
  (#any-of? @function "isinstance" "issubclass" "callable" "inspect.isfunction" "inspect.isclass"
    "inspect.ismethod" "inspect.ismodule" "inspect.iscoroutinefunction"
    "asyncio.iscoroutinefunction")
  (#set! role "predicate") (#set! relation "type"))
((_) @function
  (#any-of? @function "hasattr")
  (#set! role "predicate") (#set! relation "has-member"))
((_) @function (#any-of? @function "bool") (#set! role "predicate") (#set! relation "truthy"))
((_) @function
  (#any-of? @function "math.isclose" "numpy.allclose" "numpy.isclose" "numpy.array_equal")
  (#set! role "predicate") (#set! relation "equal"))

; Warnings that are turned into errors, and failures that a test sends.
((_) @function
  (#any-of? @function "warnings.simplefilter" "warnings.filterwarnings")
  (#set! role "escalates") (#set! alias "error"))
((_) @decorator
  (#any-of? @decorator "filterwarnings")
  (#set! role "escalates") (#set! alias "error"))
((_) @method (#any-of? @method "set_exception" "errback" "throw") (#set! role "signals"))

; What makes a check looser, or keeps a test from running.
((_) @change
  (#any-of? @change "lower" "upper" "casefold" "strip" "lstrip" "rstrip" "sorted" "set" "frozenset" "round")
  (#set! role "blurs"))
((_) @change (#any-of? @change "replace") (#set! role "blurs") (#set! relation "empty"))
((_) @change (#any-of? @change "abs" "delta" "atol" "abs_tol") (#set! role "margin"))
((_) @change (#any-of? @change "rel" "rtol" "rel_tol") (#set! role "margin") (#set! negated))
((_) @change (#any-of? @change "places" "decimal" "significant") (#set! role "digits"))
((_) @change (#any-of? @change "approx") (#set! role "margin") (#set! alias "1 1e-6") (#set! negated))
((_) @change (#any-of? @change "assert_allclose" "allclose")
  (#set! role "margin") (#set! alias "2 1e-7") (#set! negated))
((_) @change
  (#any-of? @change "assertAlmostEqual" "assert_almost_equal" "assert_array_almost_equal")
  (#set! role "digits") (#set! alias "2 7"))
((_) @change (#any-of? @change "assert_called" "assert_awaited") (#set! role "call-record") (#set! relation "called"))
((_) @change
  (#any-of? @change "assert_called_once" "assert_awaited_once")
  (#set! role "call-record") (#set! relation "called") (#set! once))
((_) @change
  (#any-of? @change "assert_called_once_with" "assert_awaited_once_with")
  (#set! role "call-record") (#set! once))
((_) @change (#any-of? @change "isclose") (#set! role "margin") (#set! alias "2 1e-9") (#set! negated))
((_) @change
  (#any-of? @change "startswith" "endswith" "search" "match" "issuperset")
  (#set! role "search"))
((_) @change (#any-of? @change "get") (#set! role "getter"))
((_) @change (#any-of? @change "environ" "getenv") (#set! role "environment"))
((_) @change
  (#any-of? @change "platform" "version_info" "system" "machine" "python_implementation" "nt" "posix")
  (#set! role "platform"))
((_) @change (#any-of? @change "Exception" "BaseException") (#set! role "any-failure"))
((_) @change (#any-of? @change "deprecated_call") (#set! role "any-failure") (#set! negated))
((_) @change (#any-of? @change "skipif" "skipIf" "xfail") (#set! role "skip-if"))
((_) @change (#any-of? @change "skipUnless") (#set! role "skip-if") (#set! negated))

; A handler that only tells these of a failure swallows it.
((_) @timing (#match? @timing "^(logging|loguru|structlog|traceback|warnings|sys\\.std(out|err))\\b") (#set! role "inert"))
; The failures that a handler of these catches include those of checks.
((_) @definition
  (#any-of? @definition "Exception" "BaseException" "AssertionError")
  (#set! role "swallows"))

; Searches that an empty or open pattern always satisfies, and bounds that nothing passes.
((_) @pattern (#any-of? @pattern "startswith" "endswith") (#set! role "search"))
((_) @pattern (#any-of? @pattern "re.search" "re.match") (#set! role "search") (#set! takes-pattern))
((_) @pattern (#any-of? @pattern "inf" "math.inf" "numpy.inf") (#set! role "margin"))
((_) @pattern (#any-of? @pattern "-inf") (#set! role "margin") (#set! negated))

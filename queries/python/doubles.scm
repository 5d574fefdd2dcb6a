; pytest-mock's `mocker` goes by `unittest.mock.mocker`. Its patches start at once.
((_) @function
  (#match? @function "^unittest\\.mock\\.(mocker\\.)?((NonCallable)?(Magic)?Mock|AsyncMock|PropertyMock|create_autospec|mock_open|stub)$")
  (#set! role "mock"))
((_) @function
  (#any-of? @function "unittest.mock.patch" "unittest.mock.patch.object")
  (#set! role "patcher"))
((_) @function
  (#any-of? @function "unittest.mock.mocker.patch" "unittest.mock.mocker.patch.object"
    "fixture.monkeypatch.setattr")
  (#set! role "patch"))
((_) @function (#any-of? @function "unittest.mock.mocker.spy") (#set! role "spy"))
((_) @function
  (#any-of? @function "unittest.mock.patch.stopall" "unittest.mock.mocker.stopall"
    "unittest.mock.mocker.stop" "fixture.monkeypatch.undo")
  (#set! role "restore"))
((_) @function
  (#any-of? @function "unittest.mock.patch.dict" "unittest.mock.mocker.patch.dict"
    "fixture.monkeypatch.setenv" "fixture.monkeypatch.delenv" "fixture.monkeypatch.chdir"
    "fixture.monkeypatch.syspath_prepend")
  (#set! role "inert"))
((_) @function
  (#any-of? @function "unittest.mock.call" "unittest.mock.mocker.call")
  (#set! role "pure"))
((_) @decorator (#any-of? @decorator "patch" "object") (#set! role "patch"))
((_) @double (#any-of? @double "return_value") (#set! role "returns"))
((_) @double (#any-of? @double "side_effect") (#set! role "runs"))
((_) @double (#any-of? @double "start") (#set! role "setup"))
((_) @double (#any-of? @double "reset_mock") (#set! role "reset"))
((_) @double (#any-of? @double "stop") (#set! role "restore"))
((_) @double
  (#any-of? @double "assert_called" "assert_called_once" "assert_called_with"
    "assert_called_once_with" "assert_any_call" "assert_has_calls" "assert_awaited"
    "assert_awaited_once" "assert_awaited_with" "assert_awaited_once_with" "assert_any_await"
    "assert_has_awaits")
  (#set! role "receiver-check") (#set! relation "called"))
((_) @double
  (#any-of? @double "assert_not_called" "assert_not_awaited")
  (#set! role "receiver-check") (#set! relation "called") (#set! negated))

; A mock accepts these misspellings and checks nothing.
((_) @double
  (#any-of? @double "called_once" "called_once_with" "called_with" "not_called" "has_calls"
    "any_call" "called_twice" "was_called" "has_been_called" "awaited_once" "awaited_once_with"
    "awaited_with" "not_awaited")
  (#set! role "inert"))
((_) @double
  (#match? @double "^a[ser]{2,6}t_?([nN]ot_?)?([cC]alled|[aA]waited|any_call$|has_calls$)")
  (#set! role "inert"))

; The same checks on a double that could not be traced.
((_) @method
  (#any-of? @method "assert_called" "assert_called_once" "assert_called_with"
    "assert_called_once_with" "assert_any_call" "assert_has_calls" "assert_awaited"
    "assert_awaited_once" "assert_awaited_with" "assert_awaited_once_with")
  (#set! role "receiver-check") (#set! relation "called"))
((_) @method
  (#any-of? @method "assert_not_called" "assert_not_awaited")
  (#set! role "receiver-check") (#set! relation "called") (#set! negated))

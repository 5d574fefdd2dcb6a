; gomock. Each expectation is recorded through the controller, which fails on a missing call.
((_) @method (#any-of? @method "RecordCall" "RecordCallWithMethodType") (#set! role "demand"))
((_) @method (#any-of? @method "AnyTimes") (#set! role "demand") (#set! negated))
((_) @method (#any-of? @method "Times") (#set! role "demand") (#set! relation "call-count"))
((_) @method (#any-of? @method "MinTimes") (#set! role "demand") (#set! relation "greater-equal"))
((_) @definition (#match? @definition "^NewMock") (#set! role "mock"))
((_) @function (#any-of? @function "gomock.NewController") (#set! role "demand") (#set! relation "refusal"))
((_) @function (#match? @function "^gomock\\.(Any|Eq|Nil|Not|InOrder)$") (#set! role "pure"))

; testify's mock, which a double embeds. It panics on a call that was not arranged.
((_) @decorator (#any-of? @decorator "Mock") (#set! role "mock"))
((_) @function (#any-of? @function "mock.Mock.AssertCalled" "mock.Mock.AssertNumberOfCalls") (#set! relation "called"))
((_) @function (#any-of? @function "mock.Mock.AssertNotCalled") (#set! relation "refusal"))
((_) @function
  (#match? @function "^mock\\.(Mock\\.)?(AssertExpectations\\w*|Called|MethodCalled)$")
  (#set! role "demand") (#set! relation "refusal"))
((_) @function (#any-of? @function "mock.Mock.On") (#set! role "signals"))
((_) @library (#match? @library "^(go)?mock\\.") (#set! role "pure"))
((_) @method (#any-of? @method "Return") (#set! role "signals"))
((_) @method (#any-of? @method "ExpectationsWereMet") (#set! relation "other"))

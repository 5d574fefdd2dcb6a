; gomock. Each expectation is recorded through the controller, which fails on a missing call.
((_) @method (#any-of? @method "RecordCall" "RecordCallWithMethodType") (#set! role "demand"))
((_) @method (#any-of? @method "AnyTimes") (#set! role "demand") (#set! negated))
((_) @method (#any-of? @method "Times") (#set! role "demand") (#set! relation "call-count"))
((_) @function (#any-of? @function "gomock.NewController") (#set! role "demand") (#set! relation "refusal"))
((_) @function (#match? @function "^gomock\\.(Any|Eq|Nil|Not|InOrder)$") (#set! role "pure"))

; testify's mock, which a double embeds. It panics on a call that was not arranged.
((_) @function (#match? @function "^mock\\.(Mock\\.)?Assert(Expectations\\w*|Called|NumberOfCalls)$") (#set! relation "other"))
((_) @function (#any-of? @function "mock.Mock.AssertNotCalled") (#set! relation "refusal"))
((_) @function (#any-of? @function "mock.Mock.Called" "mock.Mock.MethodCalled") (#set! relation "other"))
((_) @method (#any-of? @method "Return") (#set! role "signals"))
((_) @method (#any-of? @method "ExpectationsWereMet") (#set! relation "other"))

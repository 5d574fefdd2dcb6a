; mockall. The mocks of HTTP servers are real servers to the code under test.
((_) @function (#match? @function "Mock(Server|Builder)?::") (#set! role "run"))
((_) @function (#match? @function "(^|::)Mock[A-Z]\\w*::(new|default)$") (#set! role "mock"))
((_) @double (#match? @double "^expect_") (#set! role "expect") (#set! alias "expect_"))
((_) @double (#any-of? @double "return_const" "return_var") (#set! role "returns"))
((_) @double (#any-of? @double "returning" "returning_st" "return_once") (#set! role "runs"))
((_) @double (#any-of? @double "times") (#set! role "receiver-check") (#set! relation "call-count"))
((_) @double
  (#any-of? @double "once" "with" "withf" "in_sequence")
  (#set! role "receiver-check") (#set! relation "called"))
((_) @double
  (#any-of? @double "never")
  (#set! role "receiver-check") (#set! relation "called") (#set! negated))
((_) @double (#any-of? @double "checkpoint") (#set! role "transparent"))

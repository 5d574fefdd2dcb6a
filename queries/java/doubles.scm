; Mockito, in both of its styles.
((_) @module (#match? @module "^org\\.mockito\\.(Mockito|BDDMockito|ArgumentMatchers|Matchers|AdditionalMatchers|MockitoAnnotations|InOrder)$") (#set! role "alias") (#set! alias "mockito"))
((_) @decorator (#any-of? @decorator "Mock" "MockBean" "MockitoBean" "InjectMock") (#set! role "mock"))
((_) @decorator (#any-of? @decorator "Spy" "SpyBean" "MockitoSpyBean") (#set! role "spy"))
((_) @decorator (#any-of? @decorator "InjectMocks" "Autowired" "Inject") (#set! role "provide"))

((_) @function (#any-of? @function "mockito.mock") (#set! role "stand"))
((_) @function (#any-of? @function "mockito.spy") (#set! role "stand") (#set! relation "identical"))
((_) @function (#any-of? @function "mockito.mockStatic") (#set! role "stand") (#set! relation "type"))
((_) @modifier (#any-of? @modifier "close") (#set! role "restore"))
((_) @modifier (#any-of? @modifier "reset") (#set! role "reset"))
((_) @function (#any-of? @function "mockito.reset") (#set! role "reset"))

; What makes a stub that nothing uses fail the test, and what takes that back.
((_) @decorator (#any-of? @decorator "MockitoExtension" "MockitoSettings" "MockitoJUnitRunner" "STRICT_STUBS") (#set! role "demand"))
((_) @decorator (#any-of? @decorator "LENIENT" "WARN" "Silent" "lenient") (#set! role "demand") (#set! negated))
((_) @function (#any-of? @function "mockito.lenient") (#set! role "alias") (#set! alias "lenient"))

((_) @function (#any-of? @function "mockito.when" "mockito.given") (#set! role "stubbing"))
((_) @function (#any-of? @function "lenient.when") (#set! role "stubbing") (#set! negated))
((_) @modifier (#any-of? @modifier "when" "given") (#set! role "stubbing"))
((_) @function (#match? @function "^mockito\\.(do|will)(Return|(Do)?Nothing)$") (#set! role "answer") (#set! relation "equal"))
((_) @function (#match? @function "^mockito\\.(do|will)Throw$") (#set! role "answer") (#set! relation "fails"))
((_) @function (#match? @function "^mockito\\.(do|will)(Answer|CallRealMethod)$") (#set! role "answer"))
((_) @function (#any-of? @function "lenient.doReturn" "lenient.doNothing") (#set! role "answer") (#set! relation "equal") (#set! negated))
((_) @function (#any-of? @function "lenient.doThrow") (#set! role "answer") (#set! relation "fails") (#set! negated))
((_) @function (#any-of? @function "lenient.doAnswer" "lenient.doCallRealMethod") (#set! role "answer") (#set! negated))
((_) @modifier (#any-of? @modifier "thenReturn" "willReturn") (#set! role "answer") (#set! relation "equal"))
((_) @modifier (#any-of? @modifier "thenThrow" "willThrow" "doThrow") (#set! role "answer") (#set! relation "fails"))
((_) @modifier (#any-of? @modifier "thenAnswer" "willAnswer" "then" "will" "thenCallRealMethod" "willCallRealMethod") (#set! role "answer"))

((_) @function (#any-of? @function "mockito.verify") (#set! role "verify") (#set! relation "called"))
((_) @function (#any-of? @function "mockito.then") (#set! role "verify"))
((_) @modifier (#any-of? @modifier "should" "verify") (#set! role "verify") (#set! alias "mockito.verify"))
((_) @modifier (#match? @modifier "^(shouldHave|verify)(No|NoMore|Zero)Interactions$") (#set! relation "called") (#set! negated))
((_) @function (#match? @function "^mockito\\.verify(No|NoMore|Zero)Interactions$") (#set! relation "called") (#set! negated))
((_) @modifier (#any-of? @modifier "never" "times") (#set! relation "call-count"))
((_) @modifier (#any-of? @modifier "atLeast") (#set! relation "greater-equal"))
((_) @function (#any-of? @function "mockito.inOrder") (#set! role "alias") (#set! alias "mockito"))
((_) @function (#any-of? @function "mockito" "lenient") (#set! role "handle"))

((_) @function (#any-of? @function "mockito.eq" "mockito.same") (#set! role "transparent"))
((_) @function (#any-of? @function "mockito.assertArg") (#set! role "run"))
((_) @function (#match? @function "^mockito\\.(any\\w*|is(A|Null|NotNull)|notNull|nullable|\\w+That|contains|matches|startsWith|endsWith|refEq|aryEq|never|times|atLeast\\w*|atMost\\w*|only|timeout|after|withSettings)$") (#set! role "pure"))
((_) @function (#match? @function "^mockito\\.(openMocks|initMocks|clearInvocations)$") (#set! role "inert"))

; JMockit and jMock check what is called in a subclass of these.
((_) @function (#match? @function "^(mockit\\.|org\\.jmock\\.)?(Full|Strict)?(Verifications(InOrder)?|Expectations)$") (#set! relation "other"))

; A result that fails later is a failure that the test arranges.
((_) @function (#any-of? @function "CompletableFuture.failedFuture" "reactor.core.publisher.Mono.error" "reactor.core.publisher.Flux.error") (#set! role "variant") (#set! relation "err"))
((_) @method (#any-of? @method "completeExceptionally" "onError" "tryEmitError") (#set! role "signals"))

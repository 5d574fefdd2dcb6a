((_) @function (#any-of? @function "jest" "vitest") (#set! role "alias") (#set! alias "vi"))
((_) @function
  (#any-of? @function "vi.fn" "mock.fn" "sinon.fake" "jasmine.createSpy")
  (#set! role "mock"))
((_) @function
  (#any-of? @function "vi.stubGlobal" "sinon.stub" "sinon.replace")
  (#set! role "patch"))
((_) @function (#any-of? @function "vi.spyOn" "sinon.spy" "mock.method" "spyOn") (#set! role "spy"))
((_) @function
  (#any-of? @function "vi.mock" "vi.doMock" "jest.mock" "jest.doMock" "vi.unstable_mockModule"
    "mock.module")
  (#set! role "module-mock"))
((_) @function (#any-of? @function "vi.importActual" "vi.requireActual") (#set! role "actual"))
((_) @function (#any-of? @function "vi.mocked") (#set! role "transparent"))
((_) @function (#any-of? @function "vi.hoisted" "vi.isolateModules") (#set! role "invoke"))
((_) @function
  (#any-of? @function "vi.clearAllMocks" "vi.resetModules"
    "vi.useFakeTimers" "vi.useRealTimers" "vi.setSystemTime" "vi.stubEnv" "vi.unstubAllEnvs"
    "vi.clearAllTimers" "vi.setTimeout")
  (#set! role "inert"))
((_) @function
  (#any-of? @function "vi.restoreAllMocks" "vi.unstubAllGlobals" "sinon.restore" "mock.reset"
    "mock.restoreAll" "mock.restore")
  (#set! role "restore"))
((_) @function
  (#any-of? @function "vi.resetAllMocks" "sinon.reset" "sinon.resetBehavior")
  (#set! role "reset"))
((_) @function (#any-of? @function "vi.unmock" "vi.doUnmock" "vi.dontMock") (#set! role "unmock"))
((_) @double
  (#any-of? @double "mockReturnValue" "mockResolvedValue" "returns" "resolves" "returnValue"
    "resolveTo")
  (#set! role "returns"))
((_) @double
  (#any-of? @double "mockReturnValueOnce" "mockResolvedValueOnce")
  (#set! role "returns") (#set! once))
((_) @double
  (#any-of? @double "mockRejectedValue" "throws" "rejects" "throwError" "rejectWith")
  (#set! role "raises"))
((_) @double (#any-of? @double "mockRejectedValueOnce") (#set! role "raises") (#set! once))
((_) @double (#any-of? @double "mockImplementation" "callsFake" "callFake") (#set! role "runs"))
((_) @double (#any-of? @double "mockImplementationOnce") (#set! role "runs") (#set! once))
((_) @double (#any-of? @double "times") (#set! role "transparent") (#set! once))
((_) @double
  (#any-of? @double "mockClear" "mockName" "mockReturnThis" "onCall" "onFirstCall"
    "onSecondCall")
  (#set! role "transparent"))
((_) @double (#any-of? @double "withArgs") (#set! role "stubbing"))
((_) @property (#any-of? @property "prototype") (#set! role "stand"))
((_) @double (#any-of? @double "mock" "and") (#set! role "handle"))
((_) @double (#any-of? @double "callThrough") (#set! role "spy"))
((_) @double (#any-of? @double "mockReset" "resetBehavior") (#set! role "reset"))
((_) @double (#any-of? @double "mockRestore" "restore") (#set! role "restore"))
((_) @function (#any-of? @function "Promise.reject") (#set! role "raises"))

; A stub of this has to throw, since the original never returns.
((_) @double (#eq? @double "exit") (#set! role "fail"))

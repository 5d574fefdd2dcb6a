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
  (#any-of? @function "vi.clearAllMocks" "vi.resetAllMocks" "vi.restoreAllMocks" "vi.resetModules"
    "vi.useFakeTimers" "vi.useRealTimers" "vi.setSystemTime" "vi.stubEnv" "vi.unstubAllEnvs"
    "vi.unstubAllGlobals" "vi.clearAllTimers" "vi.setTimeout" "vi.unmock" "sinon.restore"
    "mock.reset" "mock.restoreAll")
  (#set! role "inert"))
((_) @double
  (#any-of? @double "mockReturnValue" "mockReturnValueOnce" "mockResolvedValue"
    "mockResolvedValueOnce" "returns" "resolves")
  (#set! role "returns"))
((_) @double
  (#any-of? @double "mockRejectedValue" "mockRejectedValueOnce" "throws" "rejects")
  (#set! role "raises"))
((_) @double
  (#any-of? @double "mockImplementation" "mockImplementationOnce" "callsFake")
  (#set! role "runs"))
((_) @double
  (#any-of? @double "mockClear" "mockReset" "mockName" "mockReturnThis" "withArgs" "onCall"
    "onFirstCall" "onSecondCall")
  (#set! role "transparent"))
((_) @double (#any-of? @double "mockRestore" "restore") (#set! role "restore"))
((_) @function (#any-of? @function "Promise.reject") (#set! role "raises"))

; Classes and types.
((_) @definition (#any-of? @definition "constructor") (#set! role "constructor"))
((_) @definition (#any-of? @definition "Promise" "Readonly") (#set! role "transparent"))
((_) @decorator (#any-of? @decorator "get") (#set! role "getter"))

; Functions and methods that only compute. Any other outside call is code under test.
((_) @function
  (#any-of? @function "console.log" "console.debug" "console.info" "console.warn" "console.error"
    "console.table" "console.time" "console.timeEnd" "clearTimeout" "clearInterval")
  (#set! role "inert"))
((_) @property (#any-of? @property "length") (#set! role "length"))
((_) @function (#any-of? @function "Math.abs") (#set! role "absolute"))
((_) @function (#any-of? @function "String" "structuredClone") (#set! role "convert"))
((_) @function
  (#any-of? @function "Array" "Map" "Set" "WeakMap" "Object")
  (#set! role "collection"))
((_) @function
  (#any-of? @function "Promise.resolve" "Promise.all" "Promise.race" "Object.freeze"
    "util.promisify")
  (#set! role "transparent"))
((_) @function (#any-of? @function "Promise" "Promise.withResolvers") (#set! role "promise"))
((_) @function
  (#any-of? @function "setTimeout" "setImmediate" "queueMicrotask" "process.nextTick"
    "requestAnimationFrame")
  (#set! role "invoke"))
((_) @function
  (#any-of? @function "Number" "BigInt" "Symbol" "Date" "RegExp" "URL" "URLSearchParams" "Error"
    "TypeError" "RangeError" "Function" "Uint8Array" "TextEncoder" "TextDecoder" "parseInt"
    "parseFloat" "encodeURIComponent" "decodeURIComponent" "btoa" "atob" "JSON.stringify"
    "Object.keys" "Object.values" "Object.entries" "Object.fromEntries" "Array.from"
    "Buffer.from" "Buffer.byteLength"  "Date.parse" "Number.parseInt"
    "Number.parseFloat" "path.join" "path.resolve" "path.basename" "path.dirname" "path.extname"
    "path.normalize" "path.relative" "path.sep" "path.posix.join" "path.win32.join" "path.parse"
    "os.tmpdir" "os.homedir" "url.fileURLToPath" "__dirname")
  (#set! role "object"))
((_) @function
  (#any-of? @function "isNaN" "isFinite" "Number.isNaN" "Number.isFinite" "Number.isInteger"
    "Number.MAX_SAFE_INTEGER" "NaN" "Infinity" "path.isAbsolute" )
  (#set! role "pure"))
((_) @function (#match? @function "^Math\\.") (#set! role "object"))
((_) @function (#any-of? @function "JSON.parse") (#set! role "parser"))
((_) @function (#any-of? @function "process.env") (#set! role "environment"))
((_) @function
  (#any-of? @function "fs.writeFileSync" "fs.writeFile" "fs.promises.writeFile"
    "fs/promises.writeFile" "fs.mkdirSync")
  (#set! role "write"))
((_) @method (#any-of? @method "forEach" "map") (#set! role "each"))
((_) @method (#any-of? @method "every") (#set! role "every"))
((_) @method (#any-of? @method "then" "finally") (#set! role "invoke"))
((_) @method (#any-of? @method "catch") (#set! role "catch"))
((_) @method (#any-of? @method "toString") (#set! role "convert"))
((_) @method
  (#any-of? @method "trim" "trimStart" "trimEnd" "toLowerCase" "toUpperCase" "replace"
    "replaceAll" "split" "join" "slice" "substring" "substr" "padStart" "padEnd" "repeat"
    "concat" "flat" "flatMap" "reduce" "toFixed" "toISOString" "getTime" "charAt" "charCodeAt"
    "at" "keys" "values" "entries" "localeCompare" "toSorted")
  (#set! role "object"))
((_) @method
  (#any-of? @method "includes" "startsWith" "endsWith" "some" "test" "has")
  (#set! role "pure"))
((_) @method
  (#any-of? @method "find" "findLast" "findIndex" "filter" "indexOf" "lastIndexOf" "match"
    "matchAll" "exec" "search" "get" "querySelector" "querySelectorAll" "closest"
    "getElementById" "getAttribute")
  (#set! role "search"))
((_) @method
  (#any-of? @method "push" "pop" "shift" "unshift" "splice" "reverse" "fill" "set" "add"
    "delete" "clear")
  (#set! role "mutator"))
((_) @function (#match? @function "\\.parse(Sync|Expression)?$") (#set! role "parser") (#set! relation "other"))
((_) @function
  (#any-of? @function "child_process.exec" "child_process.execSync" "child_process.execFile"
    "child_process.execFileSync" "execa.execa" "execa.execaSync" "execa.execaNode")
  (#set! role "program"))
; Fields that are no boolean in anybody's code.
((_) @property
  (#any-of? @property "id" "name" "title" "description" "label" "version" "timestamp" "createdAt"
    "updatedAt")
  (#set! role "object"))
((_) @method (#any-of? @method "sort") (#set! role "reorders"))
((_) @function (#any-of? @function "Date.now") (#set! role "clock"))
((_) @method
  (#any-of? @method "click" "dblclick" "tap" "hover" "check" "uncheck" "press" "selectOption"
    "textContent" "innerText" "inputValue")
  (#set! role "acts"))

; What the platform can reach. A name that is not listed may lead to the project.
((_) @library
  (#match? @library "^(__dirname|__filename|process\\.cwd)$|^vi\\.(import|require|dynamicImport|createMock)|^(supertest|child_process|execa|t\\.page|fetch|document|window|globalThis|global)\\b")
  (#set! role "run"))
((_) @library (#eq? @library "os.tmpdir") (#set! role "shared-scratch"))
((_) @library
  (#match? @library "(^|\\.)mkdtemp(Sync)?$|^(tmp|tempy|tmp-promise)(\\.|$)")
  (#set! role "scratch"))
((_) @library
  (#match? @library "^(process\\.(env|std)|console\\.|@testing-library/|@vue/test-utils|react-test-renderer|react-dom\\b|enzyme\\b)")
  (#set! role "environment"))
((_) @library (#match? @library "^fs(/promises|-extra)?(\\.|$)") (#set! role "file"))
((_) @library
  (#match? @library "^(Array|ArrayBuffer|AbortController|Buffer|Date|Intl|JSON|Map|Math|Number|Object|Promise|Reflect|Proxy|Set|String|Symbol|WeakSet|WeakRef|performance|buffer|crypto|events|os|path|querystring|stream|timers|timers/promises|url|util|react|vi|expect|setInterval|cancelAnimationFrame|encodeURI|decodeURI|\\w+\\d+Array|[A-Z]\\w+Error)(\\.|$)|^t$|^process\\.(platform|execPath|pid|kill|hrtime|version|arch|memoryUsage)")
  (#set! role "pure"))

; Code whose failure is lost.
((_) @timing (#any-of? @timing "allSettled" "Promise.allSettled") (#set! role "detaches"))
((_) @timing (#any-of? @timing "catch") (#set! role "catch"))

; What a search gives when it finds nothing: a true object, a value that is not null, or null.
; Playwright's `getBy...` is lazy, where Testing Library's throws. The `alias` names what it must be called on.
((_) @absence (#match? @absence "^getBy[A-Z]") (#set! role "object") (#set! alias "t.page"))
((_) @absence
  (#match? @absence "^(filter|querySelectorAll|matchAll|locator|frameLocator|queryAllBy[A-Z]\\w*)$|^(@vue/test-utils|enzyme|cheerio|jquery)\\b")
  (#set! role "object"))
((_) @absence (#any-of? @absence "indexOf" "lastIndexOf" "findIndex") (#set! role "pure"))
((_) @absence
  (#match? @absence "^(match|exec|querySelector|closest|getElementById|getAttribute|getItem|queryBy[A-Z]\\w*)$")
  (#set! role "search"))
((_) @absence (#any-of? @absence "forEach") (#set! role "inert"))

; These leave a value as it is while it stays in bounds.
((_) @clamp (#any-of? @clamp "min") (#set! role "pure") (#set! relation "less"))
((_) @clamp (#any-of? @clamp "max") (#set! role "pure") (#set! relation "greater"))
((_) @clamp (#any-of? @clamp "clamp") (#set! role "pure") (#set! relation "within"))
((_) @clamp (#any-of? @clamp "abs") (#set! role "pure"))

; Any other member of a test's context is an assertion, or a fixture that no file in reach provides.
((_) @function (#match? @function "^t\\.\\w+$") (#set! role "unfollowed"))

; Each member of these is text.
((_) @property (#any-of? @property "style" "dataset") (#set! role "collection"))

; A result of this type says only whether the call failed.
((_) @definition (#any-of? @definition "error") (#set! role "transparent") (#set! relation "err"))

; Functions and methods that only compute. Any other outside call is code under test.
((_) @function (#any-of? @function "len") (#set! role "length"))
((_) @function (#any-of? @function "math.Abs") (#set! role "absolute"))
((_) @function (#any-of? @function "reflect.TypeOf") (#set! role "type-of"))
((_) @function (#any-of? @function "fmt.Sprintf" "fmt.Sprint" "fmt.Sprintln") (#set! role "format"))
((_) @function
  (#match? @function "^(fmt|log)\\.Print(f|ln)?$|^(print|println|time\\.Sleep|runtime\\.(GC|Gosched))$")
  (#set! role "inert"))
((_) @function
  (#any-of? @function "time.Duration" "net/http.HandlerFunc" "encoding/json.RawMessage" "k8s.io/utils/ptr.To")
  (#set! role "transparent"))
((_) @function
  (#any-of? @function "delete" "clear" "copy" "close" "sort.Strings" "sort.Ints" "slices.Sort" "slices.Reverse")
  (#set! role "mutator"))
((_) @function
  (#any-of? @function "sort.Slice" "sort.SliceStable" "slices.SortFunc" "slices.SortStableFunc")
  (#set! role "reorders"))
((_) @function (#match? @function "^(strings|bytes|slices)\\.(Last)?Index") (#set! role "search"))
((_) @function (#any-of? @function "os.Stat" "os.Lstat" "os.Readlink") (#set! role "search") (#set! relation "other"))
((_) @method
  (#any-of? @method "FindString" "FindStringSubmatch" "FindAllString" "FindAllStringSubmatch" "Lookup")
  (#set! role "search"))
((_) @function
  (#match? @function "^(encoding/(json|xml)|\\S*(yaml|toml)\\S*)\\.Unmarshal$|^(fmt\\.Sscan(f|ln)?|regexp\\.Compile|time\\.Parse|net/url\\.Parse(RequestURI)?|strconv\\.(Atoi|Parse\\w+)|encoding/hex\\.DecodeString|\\S*uuid\\.Parse)$")
  (#set! role "parser") (#set! relation "other"))
((_) @method (#any-of? @method "Decode") (#set! role "parser") (#set! relation "other"))
((_) @function (#any-of? @function "time.Now") (#set! role "clock"))
((_) @function (#any-of? @function "os.Getenv") (#set! role "environment"))
((_) @function (#any-of? @function "os.WriteFile" "io/ioutil.WriteFile") (#set! role "write"))
((_) @function (#match? @function "^(strings|bytes)\\.New|^(t|qt)\\.TempDir$") (#set! role "run"))
((_) @function
  (#match? @function "^(min|max|cap|(strings|bytes|strconv|math|unicode|unicode/utf8|slices|maps|path)\\.[A-Z]\\w*|path/filepath\\.(Join|Base|Dir|Ext|Clean|IsAbs|ToSlash|FromSlash)|time\\.(Date|Unix|UTC|RFC3339)|regexp\\.MustCompile|context\\.(Background|TODO)|os\\.Getuid)$")
  (#set! role "pure"))
((_) @method
  (#any-of? @method "MatchString" "UTC" "Seconds" "Milliseconds" "Sub" "Before" "After" "Equal")
  (#set! role "pure"))

; Waiting for goroutines checks nothing, whatever the name suggests.
((_) @method (#any-of? @method "Wait") (#set! role "run"))
((_) @function (#any-of? @function "os/exec.Command" "os/exec.CommandContext") (#set! role "program"))
((_) @function (#any-of? @function "testing/synctest.Test" "testing/synctest.Run") (#set! role "invoke"))

; Constants that stand for numbers.
((_) @function (#eq? @function "time.Nanosecond") (#set! role "alias") (#set! alias "1"))
((_) @function (#eq? @function "time.Microsecond") (#set! role "alias") (#set! alias "1000"))
((_) @function (#eq? @function "time.Millisecond") (#set! role "alias") (#set! alias "1000000"))
((_) @function (#eq? @function "time.Second") (#set! role "alias") (#set! alias "1000000000"))
((_) @function (#eq? @function "time.Minute") (#set! role "alias") (#set! alias "60000000000"))
((_) @function (#eq? @function "time.Hour") (#set! role "alias") (#set! alias "3600000000000"))
((_) @function (#eq? @function "net/http.StatusOK") (#set! role "alias") (#set! alias "200"))
((_) @function (#eq? @function "net/http.StatusCreated") (#set! role "alias") (#set! alias "201"))
((_) @function (#eq? @function "net/http.StatusAccepted") (#set! role "alias") (#set! alias "202"))
((_) @function (#eq? @function "net/http.StatusNoContent") (#set! role "alias") (#set! alias "204"))
((_) @function (#eq? @function "net/http.StatusBadRequest") (#set! role "alias") (#set! alias "400"))
((_) @function (#eq? @function "net/http.StatusUnauthorized") (#set! role "alias") (#set! alias "401"))
((_) @function (#eq? @function "net/http.StatusForbidden") (#set! role "alias") (#set! alias "403"))
((_) @function (#eq? @function "net/http.StatusNotFound") (#set! role "alias") (#set! alias "404"))
((_) @function (#eq? @function "net/http.StatusMethodNotAllowed") (#set! role "alias") (#set! alias "405"))
((_) @function (#eq? @function "net/http.StatusConflict") (#set! role "alias") (#set! alias "409"))
((_) @function (#eq? @function "net/http.StatusUnprocessableEntity") (#set! role "alias") (#set! alias "422"))
((_) @function (#eq? @function "net/http.StatusTooManyRequests") (#set! role "alias") (#set! alias "429"))
((_) @function (#eq? @function "net/http.StatusInternalServerError") (#set! role "alias") (#set! alias "500"))
((_) @function (#eq? @function "net/http.StatusNotImplemented") (#set! role "alias") (#set! alias "501"))
((_) @function (#eq? @function "net/http.StatusBadGateway") (#set! role "alias") (#set! alias "502"))
((_) @function (#eq? @function "net/http.StatusServiceUnavailable") (#set! role "alias") (#set! alias "503"))

; These leave a value as it is while it stays in bounds.
((_) @clamp (#any-of? @clamp "min" "Min") (#set! role "pure") (#set! relation "less"))
((_) @clamp (#any-of? @clamp "max" "Max") (#set! role "pure") (#set! relation "greater"))
((_) @clamp (#any-of? @clamp "Abs") (#set! role "pure"))

; What the standard library can reach. A package that is not listed may lead to the project.
((_) @library
  (#match? @library "^(t|qt)\\.TempDir$|^os\\.(MkdirTemp|CreateTemp|TempDir)$|^io/ioutil\\.Temp")
  (#set! role "scratch"))
((_) @library
  (#match? @library "^os\\.(\\w*[eE]nv\\w*|Std\\w+|Args|Pipe)$|^(log|log/slog|runtime)(\\.|$)")
  (#set! role "environment"))
((_) @library (#match? @library "^os\\.(Getwd|Chdir|Executable|\\w+Process|User\\w+)$") (#set! role "run"))
((_) @library
  (#match? @library "^(os|io/ioutil)(\\.|$)|^path/filepath\\.(Walk|Glob|Abs|EvalSymlinks)")
  (#set! role "file"))
((_) @library
  (#match? @library "^(bufio|bytes|cmp|container|context|crypto|encoding|errors|fmt|hash|io|maps|math|net/url|path|reflect|regexp|slices|sort|strconv|strings|sync|testing|time|unicode)(/[a-z0-9/]+)?(\\.|$)")
  (#set! role "pure"))
((_) @library
  (#match? @library "^net/http\\.(NewRequest|HandlerFunc|Error|NewServeMux|(Status|Method)[A-Z])|^net/http/httptest\\.New(Recorder|Request)")
  (#set! role "pure"))
((_) @library
  (#match? @library "^(archive|compress|database|embed|flag|go|html|image|mime|net|os|runtime|syscall|text)(/[a-z0-9/]+)?\\.[A-Z]")
  (#set! role "run"))

; Classes.
((_) @definition (#any-of? @definition "__init__") (#set! role "constructor"))
((_) @definition
  (#any-of? @definition "__post_init__" "__new__" "__setattr__" "__getattribute__"
    "__init_subclass__" "model_post_init" "__attrs_post_init__")
  (#set! role "initialiser"))
((_) @definition
  (#any-of? @definition "Optional" "Awaitable" "Coroutine")
  (#set! role "transparent"))
((_) @decorator (#any-of? @decorator "classmethod") (#set! role "constructor"))
((_) @decorator (#any-of? @decorator "property" "cached_property") (#set! role "getter"))
((_) @decorator
  (#any-of? @decorator "validator" "field_validator" "model_validator" "root_validator")
  (#set! role "initialiser"))
((_) @decorator
  (#any-of? @decorator "dataclass" "define" "frozen" "BaseModel" "NamedTuple" "TypedDict" "ABC"
    "Generic" "BaseSettings")
  (#set! role "data"))
((_) @decorator
  (#any-of? @decorator "staticmethod" "contextmanager" "asynccontextmanager" "wraps" "lru_cache"
    "cache" "abstractmethod" "override" "setter")
  (#set! role "pure"))
((_) @function
  (#any-of? @function "pydantic.Field" "dataclasses.field" "attrs.field")
  (#set! role "data"))

; Functions and methods that only compute. Any other outside call is code under test.
((_) @function
  (#any-of? @function "print" "pprint.pprint" "time.sleep" "asyncio.sleep" "warnings.warn"
    "warnings.catch_warnings" "logging.debug"
    "logging.info" "logging.warning" "logging.error" "sys.path.insert" "sys.path.append"
    "traceback.print_exc")
  (#set! role "inert"))
((_) @function (#any-of? @function "len") (#set! role "length"))
((_) @function (#any-of? @function "type") (#set! role "type-of"))
((_) @function (#any-of? @function "abs" "math.fabs" "numpy.abs") (#set! role "absolute"))
((_) @function (#any-of? @function "all") (#set! role "every"))
((_) @function
  (#any-of? @function "str" "copy.copy" "copy.deepcopy" "dataclasses.asdict" "attrs.asdict")
  (#set! role "convert"))
((_) @method (#any-of? @method "model_dump" "_asdict") (#set! role "convert"))
((_) @derived (#any-of? @derived "model_dump" "_asdict" "asdict") (#set! role "convert"))
((_) @function
  (#any-of? @function "list" "dict" "set" "tuple" "frozenset" "collections.OrderedDict"
    "collections.defaultdict" "collections.deque" "types.SimpleNamespace")
  (#set! role "collection"))
((_) @function (#any-of? @function "asyncio.run") (#set! role "transparent"))
((_) @function
  (#any-of? @function "typing.cast" "typing_extensions.cast")
  (#set! role "transparent") (#set! subject-second))
((_) @function
  (#any-of? @function "int" "float" "bytes" "repr" "round" "sum" "min" "max" "pow" "divmod"
    "sorted" "reversed" "range" "enumerate" "zip" "map" "iter" "ord" "chr" "hex" "format"
    "json.dumps" "textwrap.dedent" "pathlib.Path" "os.path.join" "os.path.basename"
    "os.path.dirname" "os.path.normpath" "os.path.splitext" "decimal.Decimal"
    "datetime.datetime" "datetime.date" "datetime.timedelta" "datetime.timezone" "re.compile"
    "re.sub" "re.split" "re.escape" "io.StringIO" "io.BytesIO")
  (#set! role "object"))
((_) @function
  (#any-of? @function "any" "object" "Exception" "ValueError" "TypeError" "KeyError"
    "RuntimeError" "OSError" "ConnectionError" "TimeoutError" "subprocess.TimeoutExpired"
    "subprocess.CalledProcessError" "datetime.timezone.utc" "uuid.uuid4")
  (#set! role "pure"))
((_) @function (#match? @function "^math\\.") (#set! role "pure"))
((_) @function
  (#any-of? @function "filter" "next" "re.search" "re.match" "re.fullmatch" "re.findall"
    "re.finditer")
  (#set! role "search"))
((_) @function
  (#any-of? @function "json.loads" "ast.parse" "compile" "yaml.safe_load" "tomllib.loads" "uuid.UUID"
    "datetime.datetime.fromisoformat" "datetime.datetime.strptime")
  (#set! role "parser"))
((_) @function
  (#any-of? @function "os.environ" "os.getenv" "os.environ.get")
  (#set! role "environment"))
((_) @function (#any-of? @function "pickle.load" "pickle.loads") (#set! role "run"))
((_) @method
  (#any-of? @method "strip" "lstrip" "rstrip" "lower" "upper" "title" "replace" "split" "rsplit"
    "splitlines" "join" "format" "encode" "decode" "keys" "values" "items" "copy" "isoformat"
    "strftime" "total_seconds" "getvalue" "group")
  (#set! role "object"))
((_) @method
  (#any-of? @method "startswith" "endswith" "isdigit" "isalpha" "isalnum" "isupper" "islower"
    "issubset")
  (#set! role "pure"))
((_) @method
  (#any-of? @method "get" "find" "index" "count" "search" "match" "fullmatch" "findall" "filter"
    "utcoffset" "glob" "rglob" "query_selector")
  (#set! role "search"))
((_) @method
  (#any-of? @method "append" "extend" "insert" "add" "pop" "remove" "clear"
    "reverse" "setdefault" "discard")
  (#set! role "mutator"))
((_) @method (#any-of? @method "write_text" "write_bytes" "write") (#set! role "write"))
((_) @property
  (#any-of? @property "size" "shape" "__name__" "__doc__" "__version__")
  (#set! role "object"))
((_) @method (#any-of? @method "update") (#set! role "merge"))
; Fields that are no boolean in anybody's code.
((_) @property
  (#any-of? @property "id" "name" "title" "description" "label" "version" "timestamp" "created_at"
    "updated_at")
  (#set! role "object"))
((_) @method (#any-of? @method "sort") (#set! role "reorders"))
((_) @definition
  (#any-of? @definition "__bool__" "__len__")
  (#set! role "predicate") (#set! relation "truthy"))
((_) @function (#any-of? @function "time.time" "datetime.datetime.now") (#set! role "clock"))
((_) @function
  (#any-of? @function "runpy.run_path" "runpy.run_module")
  (#set! role "program"))

; What the standard library can reach. A module that is not listed may lead to the project.
((_) @library
  (#match? @library "^os\\.(system|popen|exec|spawn|posix_spawn|fork|getcwd)|^asyncio\\.(create_subprocess|open_|start_|subprocess)|^pathlib\\.Path\\.(cwd|home)|^pytest\\.(main|importorskip)")
  (#set! role "run"))
((_) @library
  (#match? @library "^tempfile\\.gettempdir|^fixture\\.(tmp_path|tmpdir)(_factory)?(\\.|$)")
  (#set! role "shared-scratch"))
((_) @library (#match? @library "^tempfile(\\.|$)") (#set! role "scratch"))
((_) @library (#match? @library "^pathlib\\.Pure|^zoneinfo(\\.|$)") (#set! role "pure"))
((_) @library
  (#match? @library "^os\\.(environ|getenv)|^fixture\\.(capsys|capfd|caplog)\\b|^(logging|warnings|gc|tracemalloc)\\.|^sys\\.std")
  (#set! role "environment"))
((_) @library
  (#match? @library "^open$|^io\\.open$|^(os|shutil|glob|pathlib|filecmp|gzip|zipfile|tarfile|sqlite3|configparser|xml)(\\.|$)")
  (#set! role "file"))
((_) @library
  (#match? @library "^(argparse|array|ast|asyncio|base64|binascii|bisect|calendar|collections|concurrent|contextlib|copy|csv|dataclasses|datetime|decimal|difflib|enum|fnmatch|fractions|functools|hashlib|heapq|hmac|html|io|ipaddress|itertools|json|math|operator|platform|pytest|queue|random|re|secrets|shlex|statistics|string|struct|textwrap|threading|time|tomllib|types|typing|unicodedata|unittest\\.mock|urllib\\.parse|uuid|yaml|zlib|fixture\\.monkeypatch)(\\.|$)|^sys\\.(platform|version|maxsize|exit)|^[A-Z]\\w+(Error|Warning|Interrupt|Exit|Iteration)$")
  (#set! role "pure"))
((_) @library
  (#any-of? @library "bool" "bytearray" "complex" "getattr" "setattr" "hash" "id" "slice" "bin" "oct")
  (#set! role "pure"))
((_) @method
  (#any-of? @method "is_absolute" "as_posix" "with_suffix" "with_name" "relative_to" "joinpath")
  (#set! role "pure"))

; Code that does not run, or whose failure is lost.
((_) @timing
  (#any-of? @timing "create_task" "ensure_future" "asyncio.create_task" "asyncio.ensure_future")
  (#set! role "detaches"))
((_) @timing (#any-of? @timing "suppress" "Thread" "threading.Thread") (#set! role "swallows"))
((_) @timing (#any-of? @timing "map" "filter") (#set! role "iterates"))
; This base class does not await a test, unless one of these methods is overridden.
((_) @timing (#any-of? @timing "unittest.TestCase") (#set! role "suite"))
((_) @timing
  (#any-of? @timing "run" "__call__" "__init__" "__init_subclass__" "__getattribute__"
    "_callTestMethod")
  (#set! role "run"))

; What a call gives whatever it finds: a true object, a value that is not None, or nothing.
((_) @absence (#any-of? @absence "finditer" "glob" "rglob") (#set! role "object"))
; The builtin, and not a query set's.
((_) @absence (#any-of? @absence "filter") (#set! role "object") (#set! alias "filter"))
((_) @absence (#any-of? @absence "findall" "count" "index" "glob.glob") (#set! role "pure"))
((_) @absence
  (#any-of? @absence "sort" "reverse" "append" "extend" "shuffle")
  (#set! role "inert"))
((_) @definition (#any-of? @definition "__eq__") (#set! role "compares"))

; These leave a value as it is while it stays in bounds.
((_) @clamp (#any-of? @clamp "min" "minimum") (#set! role "pure") (#set! relation "less"))
((_) @clamp (#any-of? @clamp "max" "maximum") (#set! role "pure") (#set! relation "greater"))
((_) @clamp (#any-of? @clamp "clip") (#set! role "pure") (#set! relation "within"))
((_) @clamp (#any-of? @clamp "abs" "fabs") (#set! role "pure"))

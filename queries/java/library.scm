; A class of the platform goes by its own name, however it is imported.
((_) @module (#match? @module "^java\\.") (#set! role "transparent"))

((_) @definition (#any-of? @definition "<init>") (#set! role "constructor"))
((_) @definition (#any-of? @definition "<initialiser>") (#set! role "initialiser"))
((_) @definition (#any-of? @definition "close") (#set! role "finaliser"))
((_) @definition (#any-of? @definition "Optional" "OptionalInt" "OptionalLong" "OptionalDouble") (#set! role "transparent") (#set! relation "exists"))

((_) @definition (#any-of? @definition "List" "Set" "Collection" "Stream" "Mono" "Flux" "CompletableFuture") (#set! role "collection"))

; What every enum and exception has.
((_) @derived (#any-of? @derived "name") (#set! role "convert"))
((_) @derived (#any-of? @derived "ordinal") (#set! role "length"))
((_) @derived (#any-of? @derived "values") (#set! role "items"))
((_) @derived (#any-of? @derived "valueOf") (#set! role "search"))
((_) @derived (#any-of? @derived "getMessage") (#set! role "getter") (#set! alias "<first>"))
((_) @derived (#any-of? @derived "getCause") (#set! role "getter") (#set! alias "<second>"))

; Questions that a plain assertion asks.
((_) @method (#any-of? @method "equals") (#set! role "predicate") (#set! relation "equal"))
((_) @function (#any-of? @function "Objects.equals" "Arrays.equals" "Arrays.deepEquals") (#set! role "predicate") (#set! relation "equal"))
((_) @method (#eq? @method "isEmpty") (#set! role "predicate") (#set! relation "empty"))
((_) @method (#eq? @method "isBlank") (#set! role "predicate") (#set! relation "empty") (#set! alias "trim"))
((_) @method (#any-of? @method "isPresent") (#set! role "predicate") (#set! relation "present"))
((_) @method (#any-of? @method "contains" "containsKey" "startsWith" "endsWith") (#set! role "predicate") (#set! relation "contains"))
((_) @method (#any-of? @method "isBefore") (#set! role "predicate") (#set! relation "less"))
((_) @method (#any-of? @method "isAfter") (#set! role "predicate") (#set! relation "greater"))

; Functions and methods that only compute. Any other outside call is code under test.
((_) @function (#any-of? @function "Optional.of") (#set! role "variant") (#set! relation "exists"))
((_) @function (#match? @function "^System\\.(out|err)\\.print|^Thread\\.sleep$|^TimeUnit\\.\\w+\\.sleep$|^System\\.gc$") (#set! role "inert"))
((_) @method (#any-of? @method "printStackTrace") (#set! role "inert"))
((_) @method (#any-of? @method "size" "length") (#set! role "length"))
((_) @property (#any-of? @property "length") (#set! role "length"))
((_) @method (#any-of? @method "getClass") (#set! role "type-of"))
((_) @function (#any-of? @function "Math.abs") (#set! role "absolute"))
((_) @function (#any-of? @function "String.format") (#set! role "format"))
((_) @function (#match? @function "^(List|Set|Stream|IntStream|LongStream)\\.of$|^Arrays\\.asList$|^Collections\\.(singleton(List)?|empty(List|Set))$|\\.Immutable(List|Set)\\.of$") (#set! role "items"))
((_) @function (#match? @function "^(Array(List|Deque)|Linked(List|Hash(Map|Set))|(Hash|Tree)(Map|Set)|ConcurrentHashMap|CopyOnWriteArrayList|Map\\.of|Collections\\.emptyMap)$") (#set! role "collection"))
((_) @function (#match? @function "^(Integer|Long|Double|Float|Boolean)\\.valueOf$|^Objects\\.requireNonNull$") (#set! role "convert"))
((_) @method (#any-of? @method "stream" "toList" "intValue" "longValue" "doubleValue" "booleanValue") (#set! role "transparent"))
((_) @method (#any-of? @method "orElseThrow") (#set! role "unwrap"))
((_) @method (#any-of? @method "forEach") (#set! role "each"))
((_) @function (#any-of? @function "UUID.fromString" "Integer.parseInt" "Long.parseLong" "Double.parseDouble" "Instant.parse" "LocalDate.parse" "LocalDateTime.parse" "OffsetDateTime.parse" "URI.create") (#set! role "parser"))
((_) @function (#match? @function "^System\\.(currentTimeMillis|nanoTime)$|^(Instant|Local(Date|Time|DateTime)|(Zoned|Offset)DateTime)\\.now$") (#set! role "clock"))
((_) @function (#any-of? @function "System.getenv" "System.getProperty" "Locale.getDefault" "TimeZone.getDefault") (#set! role "environment"))
((_) @function (#any-of? @function "Files.write" "Files.writeString") (#set! role "write"))
((_) @function (#match? @function "^(Files\\.\\w+|getClass|\\w+(Reader|Writer|Stream)|\\S*\\.ReflectionTestUtils\\.\\w+)$") (#set! role "run"))
((_) @function (#match? @function "^(String(Builder|Buffer)?|Object|Big(Decimal|Integer)|Date|Atomic(Integer|Long|Boolean|Reference))$") (#set! role "object"))
((_) @function (#match? @function "^(Math|String|Integer|Long|Double|Float|Boolean|Character|Objects|Optional|Big(Decimal|Integer)|Duration|Instant|Local(Date|Time|DateTime)|Zone(Id|Offset)|UUID|Locale|StandardCharsets|Collectors|Comparator|Pattern|Paths?|(Int|Long)?Stream|List|Set|Map)\\.\\w+$|^Arrays\\.(stream|toString|copyOf\\w*)$|^Collections\\.(singletonMap|nCopies|unmodifiable\\w+)$|^[A-Z]\\w*(Exception|Error)$") (#set! role "pure"))
((_) @method (#match? @method "^(trim|strip|to(Lower|Upper)Case|replace(All|First)?|substring|split|repeat|concat|formatted|charAt|getBytes|toCharArray|toString|keySet|values|entrySet|toArray|map(ToInt|ToLong|ToDouble|ToObj)?|flatMap|sorted|distinct|limit|boxed|collect|count|sum|orElse|(plus|minus)\\w*|multiply|divide|subtract|toMillis|getSeconds)$") (#set! role "object"))
((_) @method (#any-of? @method "matches" "equalsIgnoreCase" "compareTo" "containsAll" "containsValue" "anyMatch" "allMatch" "noneMatch" "findFirst" "findAny") (#set! role "pure"))
((_) @function (#match? @function "\\.(find|get)\\w*Annotation$") (#set! role "search"))
((_) @method (#any-of? @method "get" "getOrDefault" "filter" "indexOf") (#set! role "search"))
((_) @method (#any-of? @method "add" "addAll" "put" "putAll" "putIfAbsent" "remove" "clear" "set" "append" "push" "offer" "incrementAndGet" "getAndIncrement" "decrementAndGet" "addAndGet" "compareAndSet") (#set! role "mutator"))
((_) @method (#any-of? @method "sort") (#set! role "reorders"))
; These make another function of a lambda, and do not call it.
((_) @method (#any-of? @method "andThen" "compose" "negate" "and" "or" "reversed" "thenComparing" "hashCode") (#set! role "run"))

; What the platform can reach. A name that is not listed may lead to the project.
((_) @library (#match? @library "^Files\\.createTemp|^File\\.createTempFile$") (#set! role "scratch"))
((_) @library (#match? @library "^(Files?|Paths?|File(In|Out)putStream|File(Reader|Writer))(\\.|$)") (#set! role "file"))
((_) @library (#match? @library "^System\\.") (#set! role "environment"))
((_) @library (#match? @library "^(Arrays|Collections|Objects|Optional|Math|String\\w*|Integer|Long|Double|Float|Boolean|Character|Big(Decimal|Integer)|Base64|Pattern|UUID|Random|Duration|Instant|Local(Date|Time|DateTime)|DateTimeFormatter|Collectors|Comparator|Standard\\w+|URL(En|De)coder|MessageDigest|ByteArray(In|Out)putStream|(Int|Long)?Stream|List|Set|Map)(\\.|$)") (#set! role "pure"))
; The platform's readers, writers and runners use a result and do not check it.
((_) @library (#match? @library "^[A-Z]\\w*(\\.|$)|^org\\.(slf4j|apache\\.commons\\.(io|lang3?)|springframework\\.test\\.util)\\.|^com\\.fasterxml\\.|^com\\.google\\.(gson|common\\.(io|collect))\\.") (#set! role "run"))

((_) @absence (#any-of? @absence "indexOf" "filter") (#set! role "pure"))
((_) @clamp (#any-of? @clamp "min") (#set! role "pure") (#set! relation "less"))
((_) @clamp (#any-of? @clamp "max") (#set! role "pure") (#set! relation "greater"))
((_) @clamp (#any-of? @clamp "clamp") (#set! role "pure") (#set! relation "within"))
((_) @clamp (#any-of? @clamp "abs") (#set! role "pure"))
((_) @definition (#any-of? @definition "equals" "hashCode") (#set! role "compares"))

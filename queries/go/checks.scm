((_) @function
  (#match? @function "^((t|qt)\\.(Errorf?|Fatalf?|Fail|FailNow)|testify\\.Fail(Now)?f?|Fail|log\\.(Fatal|Panic)(f|ln)?)$")
  (#set! role "report"))
; These end the process. Under no condition, they are a logger's that the test has tamed.
((_) @function (#any-of? @function "os.Exit" "syscall.Exit") (#set! role "report") (#set! guarded))
((_) @method (#match? @method "^(Fatal|Panic)(f|ln|w)?$") (#set! role "report") (#set! guarded))

; Questions that a guard asks. A difference is the negation of equality.
((_) @function
  (#any-of? @function "reflect.DeepEqual" "bytes.Equal" "slices.Equal" "maps.Equal" "errors.Is"
    "github.com/google/go-cmp/cmp.Equal" "testify.ObjectsAreEqual" "testify.ObjectsAreEqualValues"
    "testify.ObjectsExportedFieldsAreEqual" "gotest.cmp.Equal"
    "gotest.cmp.DeepEqual" "gotest.cmp.ErrorIs")
  (#set! role "predicate") (#set! relation "equal"))
((_) @function
  (#any-of? @function "github.com/google/go-cmp/cmp.Diff")
  (#set! role "predicate") (#set! relation "equal") (#set! negated))
((_) @function
  (#any-of? @function "strings.Contains" "bytes.Contains" "slices.Contains" "gotest.cmp.Contains")
  (#set! role "predicate") (#set! relation "contains"))
((_) @function
  (#any-of? @function "os.IsNotExist" "os.IsExist" "os.IsPermission" "os.IsTimeout")
  (#set! role "predicate") (#set! relation "refusal"))
((_) @function
  (#any-of? @function "gotest.cmp.Error" "gotest.cmp.ErrorContains" "gotest.cmp.ErrorType")
  (#set! role "predicate") (#set! relation "err"))
((_) @function (#any-of? @function "gotest.cmp.Panics") (#set! relation "fails"))
((_) @function (#any-of? @function "errors.As") (#set! role "predicate") (#set! relation "type"))
((_) @function (#any-of? @function "gotest.cmp.Len") (#set! role "predicate") (#set! relation "length"))
((_) @function
  (#any-of? @function "gotest.cmp.Nil")
  (#set! role "predicate") (#set! relation "exists") (#set! negated))
((_) @method (#any-of? @method "IsZero") (#set! role "predicate") (#set! relation "empty"))
((_) @function
  (#any-of? @function "errors.New" "fmt.Errorf" "github.com/pkg/errors.New" "github.com/pkg/errors.Errorf")
  (#set! role "variant") (#set! relation "err"))

; testify, as functions, as an object and in a suite; and gotest.tools.
((_) @function
  (#any-of? @function "testify.New" "testify.Require" "testify.Assert" "testify.Assertions" "testify.Suite")
  (#set! role "alias") (#set! alias "testify"))
((_) @function
  (#match? @function "^testify\\.(Equal|EqualValues|EqualExportedValues|Exactly|ErrorIs|JSONEq|YAMLEq|InDelta|InEpsilon|ElementsMatch)f?$|^gotest\\.(Equal|DeepEqual|ErrorIs)$")
  (#set! relation "equal"))
((_) @function
  (#match? @function "^testify\\.Not(Equal|EqualValues|ErrorIs)f?$")
  (#set! relation "equal") (#set! negated))
((_) @function (#match? @function "^testify\\.Samef?$") (#set! relation "identical"))
((_) @function
  (#match? @function "^testify\\.NotSamef?$")
  (#set! relation "identical") (#set! negated) (#set! needs-pointers))
((_) @function (#match? @function "^testify\\.Truef?$|^gotest\\.(Assert|Check)$") (#set! relation "truthy"))
((_) @function (#match? @function "^testify\\.Falsef?$") (#set! relation "truthy") (#set! negated))
((_) @function (#match? @function "^testify\\.NotNilf?$") (#set! relation "exists"))
((_) @function (#match? @function "^testify\\.Nilf?$") (#set! relation "exists") (#set! negated))
((_) @function (#match? @function "^testify\\.(Empty|Zero)f?$") (#set! relation "empty"))
((_) @function (#match? @function "^testify\\.Not(Empty|Zero)f?$") (#set! relation "empty") (#set! negated))
((_) @function (#match? @function "^testify\\.Lenf?$") (#set! relation "length"))
((_) @function (#match? @function "^testify\\.(Contains|Subset)f?$") (#set! relation "contains"))
((_) @function (#match? @function "^testify\\.Not(Contains|Subset)f?$") (#set! relation "contains") (#set! negated))
((_) @function (#match? @function "^testify\\.Regexpf?$") (#set! relation "within"))
((_) @function (#match? @function "^testify\\.NoErrorf?$|^gotest\\.NilError$") (#set! relation "err") (#set! negated))
((_) @function
  (#match? @function "^testify\\.(EqualError|ErrorContains)f?$|^gotest\\.Error(Contains)?$")
  (#set! relation "err") (#set! takes-pattern))
((_) @function
  (#match? @function "^(testify|gotest)\\.(Error|ErrorAs|ErrorType)f?$")
  (#set! relation "err"))
((_) @function (#match? @function "^testify\\.(IsType|Implements)f?$") (#set! relation "type") (#set! expected-first))
((_) @function (#match? @function "^testify\\.Panicsf?$") (#set! relation "fails"))
((_) @function (#match? @function "^testify\\.PanicsWith(Value|Error)f?$") (#set! relation "fails") (#set! subject-second))
((_) @function (#match? @function "^testify\\.NotPanicsf?$") (#set! relation "fails") (#set! negated))
((_) @function (#match? @function "^testify\\.(Greaterf?|Positive)$") (#set! relation "greater"))
((_) @function (#match? @function "^testify\\.GreaterOrEqualf?$") (#set! relation "greater-equal"))
((_) @function (#match? @function "^testify\\.Lessf?$") (#set! relation "less"))
((_) @function (#match? @function "^testify\\.LessOrEqualf?$") (#set! relation "less-equal"))
((_) @function (#match? @function "^testify\\.(No[A-Zt]|Never|Positive|Negative|HTTPError)") (#set! relation "refusal"))
((_) @function (#any-of? @function "testify.HTTPBody" "testify.CallerInfo" "testify.SetT") (#set! role "run"))
((_) @function (#match? @function "^testify\\.[A-Z]\\w*$") (#set! relation "other"))

; Recordings that a flag or variable rewrites.
((_) @function
  (#match? @function "^gotest\\.golden\\.Assert|/snaps\\.Match(Snapshot|JSON|YAML|Standalone\\w+)$|/cupaloy(/v2)?\\.SnapshotT$|/exp/(golden|teatest)\\.RequireEqual")
  (#set! relation "snapshot"))
((_) @function
  (#any-of? @function "gotest.golden.String" "gotest.golden.Bytes")
  (#set! role "predicate") (#set! relation "snapshot"))
((_) @function (#any-of? @function "gotest.golden.Get") (#set! role "recording"))
((_) @function (#match? @function "/goldie(/v2)?\\.New$") (#set! role "alias") (#set! alias "goldie"))
((_) @function (#match? @function "^goldie\\.Assert") (#set! relation "snapshot") (#set! subject-second))

; Kits that check by themselves.
((_) @function
  (#match? @function "^go\\.uber\\.org/goleak\\.VerifyNone$|^testing/(fstest\\.TestFS|iotest\\.TestReader|slogtest\\.|quick\\.CheckEqual)")
  (#set! relation "other"))
((_) @function
  (#match? @function "/util/wait\\.(Poll|ExponentialBackoff)|/prometheus/testutil\\.\\w+Compare$")
  (#set! relation "other"))

; What makes a check looser, or keeps a test from running.
((_) @change
  (#any-of? @change "ToLower" "ToUpper" "TrimSpace" "Round" "Floor" "Ceil")
  (#set! role "blurs"))
((_) @change (#any-of? @change "ReplaceAll") (#set! role "blurs") (#set! relation "empty"))
((_) @change (#any-of? @change "InDelta" "InDeltaf") (#set! role "margin") (#set! alias "2"))
((_) @change (#any-of? @change "InEpsilon" "InEpsilonf") (#set! role "margin") (#set! alias "2") (#set! negated))
((_) @change (#any-of? @change "Contains" "HasPrefix" "HasSuffix" "MatchString") (#set! role "search"))
((_) @change
  (#any-of? @change "FIt" "FDescribe" "FContext" "FWhen" "FSpecify" "FDescribeTable")
  (#set! role "focus"))
((_) @change (#any-of? @change "Any") (#set! role "partial"))
((_) @change (#any-of? @change "GOOS" "GOARCH") (#set! role "platform"))

; playwright-go's assertions give an error, and so does Pact's verdict.
((_) @method (#match? @method "^(Not)?To(Have|Be|Contain)[A-Z]|^ExecuteTest$") (#set! relation "other"))

; gomega's Expect(subject).To(matcher) and quicktest's Assert(subject, checker, arguments).
((_) @function (#any-of? @function "Expect" "Ω" "gomega.Expect") (#set! role "subject"))
((_) @function (#any-of? @function "ExpectWithOffset" "gomega.ExpectWithOffset") (#set! role "subject") (#set! subject-second))
((_) @function
  (#any-of? @function "NewWithT" "NewGomegaWithT" "NewGomega" "Gomega" "WithT" "GomegaWithT")
  (#set! role "alias") (#set! alias "gomega"))
((_) @matcher (#any-of? @matcher "To" "Should") (#set! relation "matches"))
((_) @matcher (#any-of? @matcher "NotTo" "ToNot" "ShouldNot") (#set! relation "matches") (#set! negated))
((_) @matcher (#any-of? @matcher "Error") (#set! role "rejection"))
((_) @matcher
  (#any-of? @matcher "WithOffset" "WithTimeout" "WithPolling" "Within" "ProbeEvery" "WithContext" "WithArguments"
    "MustPassRepeatedly")
  (#set! role "transparent"))
((_) @function (#any-of? @function "qt.New" "qt.C") (#set! role "alias") (#set! alias "qt"))
((_) @function (#any-of? @function "qt.Assert" "qt.Check") (#set! relation "matches"))
; Waiting fails when the state never comes.
((_) @function (#match? @function "^(gomega\\.)?(Eventually|Consistently)(WithOffset)?$") (#set! role "poll") (#set! relation "matches"))
((_) @method (#any-of? @method "Should" "ShouldNot") (#set! relation "other"))

; A matcher that is not listed is an independent check.
((_) @function (#any-of? @function "Not" "qt.Not") (#set! role "negation"))
((_) @function (#any-of? @function "And" "SatisfyAll") (#set! role "matcher") (#set! relation "matches"))
((_) @function
  (#any-of? @function "Equal" "BeEquivalentTo" "BeComparableTo" "MatchJSON" "MatchYAML" "qt.Equals"
    "qt.DeepEquals" "qt.ContentEquals" "qt.ErrorIs")
  (#set! role "matcher") (#set! relation "equal"))
((_) @function (#any-of? @function "BeIdenticalTo") (#set! role "matcher") (#set! relation "identical"))
((_) @function (#any-of? @function "BeTrue" "BeTrueBecause" "qt.IsTrue") (#set! role "matcher") (#set! relation "truthy"))
((_) @function
  (#any-of? @function "BeFalse" "BeFalseBecause" "qt.IsFalse")
  (#set! role "matcher") (#set! relation "truthy") (#set! negated))
((_) @function (#any-of? @function "qt.IsNotNil") (#set! role "matcher") (#set! relation "exists"))
((_) @function
  (#any-of? @function "BeNil" "qt.IsNil")
  (#set! role "matcher") (#set! relation "exists") (#set! negated))
((_) @function (#any-of? @function "BeEmpty" "BeZero") (#set! role "matcher") (#set! relation "empty"))
((_) @function (#any-of? @function "HaveLen" "qt.HasLen") (#set! role "matcher") (#set! relation "length"))
((_) @function
  (#any-of? @function "ContainSubstring" "ContainElement" "HavePrefix" "HaveSuffix" "HaveKey"
    "MatchRegexp" "qt.Contains" "qt.Matches" "qt.StringContains")
  (#set! role "matcher") (#set! relation "contains"))
((_) @function
  (#any-of? @function "MatchError" "qt.ErrorMatches")
  (#set! role "matcher") (#set! relation "err") (#set! takes-pattern))
((_) @function (#any-of? @function "HaveOccurred" "qt.ErrorAs") (#set! role "matcher") (#set! relation "err"))
((_) @function (#any-of? @function "Succeed") (#set! role "matcher") (#set! relation "err") (#set! negated))
((_) @function (#any-of? @function "Panic" "PanicWith" "qt.PanicMatches") (#set! role "matcher") (#set! relation "fails"))
((_) @function (#any-of? @function "BeAssignableToTypeOf") (#set! role "matcher") (#set! relation "type"))
((_) @function (#any-of? @function "HaveHTTPStatus") (#set! role "matcher") (#set! relation "status"))

; Its first argument names the relation.
((_) @function (#any-of? @function "BeNumerically") (#set! role "matcher"))
((_) @matcher (#eq? @matcher "==") (#set! relation "equal"))
((_) @matcher (#eq? @matcher "<") (#set! relation "less"))
((_) @matcher (#eq? @matcher "<=") (#set! relation "less-equal"))
((_) @matcher (#eq? @matcher ">") (#set! relation "greater"))
((_) @matcher (#eq? @matcher ">=") (#set! relation "greater-equal"))

//! Doubt never accuses: an honest test stays one, whatever its subject is wrapped in.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::project::{Go, Java, LANGUAGES, Language, Project, Python, Rust, TypeScript};
use crate::properties::seeded;

/// What the wrappers need, and ways to give the value of `@` that the evaluator cannot follow.
fn wrappers(language: Language) -> (&'static str, &'static [&'static str]) {
    match language {
        Python => (
            "import functools, operator, queue, vendor\n\
             def through(*values, **named):\n    box = queue.Queue()\n    box.put(values)\n    return box.get()[0]\n\
             def down(n, value):\n    return value if n == 0 else down(n - 1, value)\n\
             class Lazy:\n    def __init__(self, make): self.make = make\n    def __getattr__(self, name): return self.make()\n",
            &[
                "vendor.same(@)",
                "through(@)",
                "down(9, @)",
                "Lazy(lambda: @).anything",
                "functools.reduce(lambda a, b: b, [0, @])",
                "functools.partial(lambda: @)()",
                "next(x for x in [@])",
                "operator.itemgetter('k')({'k': @})",
                "eval('x', {'x': @})",
            ],
        ),
        TypeScript => (
            "import { same } from 'vendor'\n\
             const down = (n, value) => (n === 0 ? value : down(n - 1, value))\n\
             function* once(value) { yield value }\n",
            &[
                "same(@)",
                "down(9, @)",
                "once(@).next().value",
                "new Proxy({}, { get: () => @ }).anything",
                "Reflect.apply(() => @, null, [])",
                "[0].reduce(() => @, 0)",
                "new Map([['k', @]]).get('k')",
                "({ get k() { return @ } }).k",
                "(function () { return arguments[0] })(@)",
            ],
        ),
        Rust => (
            "fn down(n: u32, value: u32) -> u32 { if n == 0 { value } else { down(n - 1, value) } }\n\
             fn run(make: &dyn Fn() -> u32) -> u32 { make() }\n",
            &[
                "vendor::same(@)",
                "vendor::same!(@)",
                "down(9, @)",
                "run(&|| @)",
                "std::mem::take(&mut @)",
                "(0..1).fold(0, |_, _| @)",
                "std::cell::Cell::new(@).into_inner()",
                "*std::sync::LazyLock::new(|| @)",
            ],
        ),
        Go => (
            "func down(n, value int) int { if n == 0 { return value }; return down(n-1, value) }\n\
             func through(value int) int { c := make(chan int, 1); c <- value; return <-c }\n\
             func pointed(value int) int { var held int; p := &held; *p = value; return held }\n\
             func late(get func() int) (value int) { defer func() { value = get() }(); return 0 }\n",
            &[
                "down(9, @)",
                "through(@)",
                "pointed(@)",
                "late(func() int { return @ })",
                "any(@).(int)",
                "(map[string]int{\"k\": @})[\"k\"]",
            ],
        ),
        Java => (
            "static int down(int n, int value) { return n == 0 ? value : down(n - 1, value); }\n",
            &[
                "vendor.Vendor.same(@)",
                "down(9, @)",
                "((java.util.function.IntSupplier) () -> @).getAsInt()",
                "new Object() { int get() { return @; } }.get()",
                "java.util.Optional.of(0).map(x$ -> @).get()",
                "new java.util.concurrent.atomic.AtomicInteger(@).get()",
                "(new int[] {@})[0]",
            ],
        ),
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn wrapping_the_subject_of_an_honest_test_never_makes_a_mirror(
        nestings in prop::collection::vec(prop::collection::vec(any::<Index>(), 2..4), 40),
    ) {
        let project = Project::new();
        let mut bodies = Vec::new();
        for language in LANGUAGES {
            let (support, wrappers) = wrappers(language);
            let alone = (0..wrappers.len()).map(|at| vec![at]);
            let nested = (nestings.iter()).map(|it| it.iter().map(|at| at.index(wrappers.len())).collect());
            let mut tests = support.to_owned();
            for nesting in alone.chain(nested) {
                let wrap = |inner: String, at: &usize| wrappers[*at].replace('$', &inner.len().to_string()).replace('@', &inner);
                let body = language.equal(&nesting.iter().fold("f(20)".to_owned(), wrap), "41");
                tests += &language.test(&format!("test_{}", bodies.len()), &body);
                bodies.push(body);
            }
            project.write(language.path("wrapped"), language.holding(&tests));
        }
        let report = project.audit();
        prop_assert_eq!(report.tests.len(), bodies.len());
        let accused = report.tests.iter().filter(|it| it["mirror"] == true || it["status"] != "scored");
        let number = |name: &str| name.rsplit('_').next().unwrap().parse::<usize>().unwrap();
        let accused: Vec<_> = accused.map(|it| &bodies[number(it["name"].as_str().unwrap())]).collect();
        prop_assert!(accused.is_empty(), "{accused:#?}");
    }
}

//! What the author says a test is for, in its name and comments. It informs the kind and no flag.

use std::sync::LazyLock;

use compact_str::CompactString;
use regex::{Regex, RegexBuilder};

use crate::base::naming;
use crate::model::checks::Checks;

/// The author's words, in lower case with one space between them.
pub struct Intent {
    title: String,
    notes: Vec<String>,
    /// The title is in a script that these phrases cannot read.
    is_foreign: bool,
}

type Phrases = LazyLock<Regex>;

/// White space in `pattern` is layout, and `_` stands between two words.
fn phrases(pattern: &str) -> Regex {
    let pattern: String = pattern.split_whitespace().collect();
    RegexBuilder::new(&format!(r"\b(?:{})\b", pattern.replace('_', " ")))
        .unicode(false)
        .build()
        .expect("the phrases are a valid pattern")
}

/// Says outright that getting to the end is all that is asked.
const ONLY_RUNS: &str = r"
    (not?|never|without|t|doesnt|dont|wont|shouldnt|avoids?|prevents?)_(\w+_){0,3}
        (throw|thrown|rais|crash|panic|fail|error|exception|hang|deadlock|leak|break|blow|overflow
        |segfault|explod|recurs|infinite|warn|complain|block|stall|wait|time_?out|times_out)\w*
    |promptly|timely|terminates|unblock\w*
    |nothrow|smoke|sanity|graceful\w*|no_?ops?|(do|does|did)_nothing|harmless|silently|coverage
    |crash\w*|segfault\w*|deadlock\w*|regression|(issue|bug|gh|jira)s?";
static RUNS: Phrases = LazyLock::new(|| phrases(ONLY_RUNS));

static RUNS_IN_A_NOTE: Phrases = LazyLock::new(|| {
    phrases(&format!(
        r"{ONLY_RUNS}|(just|only|simply|merely)_(\w+_)?(verif|check|test|ensur|make|confirm|want|need)\w*
        |(not|t)_care|used_to|would_(\w+_)?(throw|raise|fail|panic)|compil\w+|type_?check\w*|nothing_to_\w+
        |(get|got|reach\w*)_(here|this)|should_(\w+_)?(work|succeed|complete|pass|run|load)|works?"
    ))
});

/// Asks only that something is there, can be made, or is taken.
static MODEST: Phrases = LazyLock::new(|| {
    phrases(
        r"accept\w*|allow\w*|permit\w*|tolerat\w*|surviv\w*|support\w*|handl(e|es|ed|ing)|valid|ok|okay
        |can|able|may|safe|safely|works?|succe\w+|runs|loads|loadable|starts|completes|compil\w+
        |import\w*|export\w*|expos\w+|exist\w*|defined|available|accessible|callable|provides?
        |instantiat\w+|construct\w*|builds_with|init|initiali[sz]\w+|creation|new|setup|races?|concurren\w+
        |threads?|idempotent|twice|many|compat\w*|deprecated|legacy|perf\w*|bench\w*|stress|examples?",
    )
});

/// Asks for the type or presence of an answer.
static SHAPE: Phrases = LazyLock::new(|| {
    phrases(
        r"types?|typed|shape|structure|schema|interface|signature|contract|instances?|class|subclass
        |extends?|inherit\w*|implements?|str|strings?|bytes|bool|boolean|dict|dictionary|list|tuple
        |array|object|function|promise|iterator|iterable|generator|number|numeric|float|int|integer
        |fields?|propert(y|ies)|attributes?|keys?|methods?|non_?empty|(not|non)_(empty|null|none|nil)
        |present|populat\w+|carries|has|have|includes?|something|some|any|random|timestamp|uuid|id",
    )
});

/// "returns bytes", where the one word can only be a type.
static RETURNED_TYPE: Phrases = LazyLock::new(|| phrases(r"returns?_(an?_)?\w+$"));

/// An input on which there may be nothing to do.
static DEGENERATE: Phrases = LazyLock::new(|| {
    phrases(
        r"empty|blank|null|none|nil|undefined|missing|absent|non_?existent|unknown|invalid|malformed
        |corrupt\w*|broken|errors?|bad|zero|no|not|t|never|without|unicode|special|short|long|large|huge|edge|disabled
        |overflow|underflow|already",
    )
});

/// Names an outcome that a check could see.
const OUTCOMES: &str = r"
    (add|append|insert|collect|sort|filter|clamp|convert|transform|extract|detect|select|count|record|call
    |emit|send|forward|log|reset|clear|increment|decrement|cap|limit|prefer|respect|honou?r
    |evict|skip|trim|strip|redact|mask|round|group|rank|persist|mark|set|pick|show|display|print)
        (s|ed|ped|ged|ted|med)?
    |(remov|delet|updat|stor|sav|cach|merg|replac|truncat|calculat|comput|normali[sz]|saniti[sz]|escap
    |exclud|preserv|propagat|restor|overrid|invok|deduplicat|prioriti[sz]|toggl|increas|decreas|reduc
    |disabl|enabl|trac|us|hid|choos)(e|es|ed)
    |(truncat|calculat|evict|deduplicat|normali[sz]at|propagat)ion
    |appl(y|ies|ied)|retr(y|ies|ied)|notif(y|ies|ied)|passes_(\w+_)*(to|through|on|along)|(falls?|falling)_back|fallback
    |defaults_to|returns?_(\w+_)?(true|false|default|correct|expected|same|first|last|latest|only|all)
    |triggers|rejects?|raises|throws|correct|right";
static OUTCOME: Phrases = LazyLock::new(|| phrases(OUTCOMES));

static OUTCOME_IN_A_NOTE: Phrases = LazyLock::new(|| {
    phrases(&format!(
        r"(should|must)_(be_|have_|still_|also_)?
        ({OUTCOMES}|contain|get|return_(the|no|empty|none|null|nil|undefined|zero))"
    ))
});

/// An outcome that a call shows by not failing: had it not retried, or skipped the rule, it would have.
static SURVIVAL: Phrases = LazyLock::new(|| {
    phrases(
        r"retr(y|ies|ied|ying)|recover\w*|skip\w*|ignor\w+|exempt\w*|bypass\w*|(falls?|falling)_back|fallback
        |waits?|lock(ed|s)?|busy|contention|reconnect\w*",
    )
});

/// An outcome that is no more than something being there.
static PRESENCE: Phrases = LazyLock::new(|| {
    phrases(r"(enabl|activat)\w+|attach\w*|is_set|sets_up|added|registered|resolves$|installed")
});

static ARRIVAL: Phrases = LazyLock::new(|| {
    phrases(
        r"sets?|saves?|inserts?|creates?|generates?|extracts?|propagat\w+|preserv\w+|inherit\w*|forward\w*|keeps?",
    )
});
static DENIAL: Phrases = LazyLock::new(|| phrases("not|t|never"));

/// Admits that it tests nothing, so it claims nothing.
static PLACEHOLDER: Phrases = LazyLock::new(|| phrases("dummy|placeholder|empty_test"));

/// Says that some of the input comes through as it is.
static KEEPING: Phrases = LazyLock::new(|| {
    phrases(
        r"preserv\w+|keeps?|kept|retain\w*|pass\w*_?(\w+_)?through|unchanged|remains?|untouched|intact|leaves
        |includes?|contains?|shows?|mentions?|verbatim|plain|fallback",
    )
});

/// Says that a status or a range is the very point.
static STANDING: Phrases = LazyLock::new(|| {
    phrases(
        r"exit\w*|status|code|pass\w*|clean|green|check\w*|lint\w*|validat\w+|verif\w+|recogni[sz]\w+|pars\w+|ignor\w+|skip\w*|range|bound\w*|clamp\w*|between|normali[sz]\w+",
    )
});

static ACCEPTANCE: Phrases = LazyLock::new(|| phrases(r"accept\w*|allow\w*|permit\w*|tolerat\w*"));

/// Claims no more than that something turns up.
static FINDING: Phrases = LazyLock::new(|| {
    phrases(r"(not|non)_?empty|search(es)?|grep|scan|finds?|findings|look_?up|select")
});

/// Says that agreeing with another call is the point.
static AGREEMENT: Phrases = LazyLock::new(|| {
    phrases(
        r"determin\w+|stable|stability|consisten\w+|idempot\w+|repeat\w*|reproduc\w+|pure|same|twice
        |identical|alias\w*|delegat\w+|forwards?|wrap\w*|shorthand|shortcut|equivalent|matches|agrees?
        |copy|clon\w+|cach\w+|memo\w+|singleton|reflexiv\w+|equal\w*|eq",
    )
});

/// Says that the compiler, or a name being there, is the check.
static DECLARATION: Phrases = LazyLock::new(|| {
    phrases(r"compil\w+|exists?|imports?|importable|infer\w*|assignable|type_?check\w*|typings?")
});

fn spelt_out(text: &str) -> String {
    let words: Vec<_> = naming::words(text).collect();
    words.join(" ")
}

impl Intent {
    pub fn new<'t>(title: &str, notes: impl Iterator<Item = &'t str>) -> Self {
        Intent {
            title: spelt_out(title),
            notes: notes.map(spelt_out).collect(),
            is_foreign: (title.chars()).any(|each| each.is_alphabetic() && !each.is_ascii()),
        }
    }

    pub fn of(test: &Checks) -> Self {
        Intent::new(
            test.test.names.last().map_or("", String::as_str),
            test.notes(),
        )
    }

    /// Without the words of these names, where two of them stand together.
    pub fn without<'t>(&self, names: impl Iterator<Item = &'t str>) -> Self {
        let mut title = self.title.clone();
        for name in names {
            let words: Vec<_> = naming::words(name).collect();
            let pairs = words.windows(2).map(|it| it.join(" "));
            title = [spelt_out(name)]
                .into_iter()
                .chain(pairs)
                .fold(title, |title, it| title.replace(&it, ""));
        }
        Intent {
            title,
            notes: self.notes.clone(),
            ..*self
        }
    }

    /// Without the title's last word, if that is one of these.
    pub fn without_last(mut self, words: Vec<CompactString>) -> Self {
        if let Some((rest, last)) = self.title.rsplit_once(' ')
            && words.iter().any(|it| it == last)
        {
            self.title.truncate(rest.len());
        }
        self
    }

    fn has_note(&self, wanted: &Regex) -> bool {
        self.notes.iter().any(|note| wanted.is_match(note))
    }

    pub fn title_only_runs(&self) -> bool {
        RUNS.is_match(&self.title)
    }

    pub fn only_runs(&self) -> bool {
        self.title_only_runs() || self.has_note(&RUNS_IN_A_NOTE)
    }

    /// Whether it may mean no more than that the code runs or takes an input.
    pub fn is_modest(&self) -> bool {
        self.is_foreign
            || self.only_runs() && !self.states_an_outcome()
            || MODEST.is_match(&self.title)
    }

    /// Whether the title is a sentence about an outcome, and not just the name of a function. That
    /// is a claim whatever a comment admits.
    pub fn states_an_outcome(&self) -> bool {
        let title = &self.title;
        let is_stated = |found: regex::Match| {
            let verb = found.as_str();
            // "when used inside a provider" is the situation, and no outcome.
            let before = title[..found.start()].split_whitespace().next_back();
            verb.ends_with("ed") && !matches!(before, Some("when" | "if" | "once"))
                || verb.contains(' ')
                || verb.ends_with('s') && found.end() < title.len()
                || title[..found.start()].ends_with("should ")
        };
        !self.title_only_runs()
            && !MODEST.is_match(title)
            && OUTCOME.find_iter(title).any(is_stated)
    }

    /// Words that only repeat the name of the function say nothing.
    pub fn is_about_shape(&self, function: &str) -> bool {
        SHAPE.is_match(&self.title.replacen(&spelt_out(function), "", 1))
    }

    pub fn is_about_a_returned_type(&self) -> bool {
        RETURNED_TYPE.is_match(&self.title) && !self.promises_an_outcome()
    }

    pub fn is_degenerate(&self) -> bool {
        DEGENERATE.is_match(&self.title)
    }

    pub fn promises_an_outcome(&self) -> bool {
        OUTCOME.is_match(&self.title) || self.has_note(&OUTCOME_IN_A_NOTE)
    }

    pub fn is_about_survival(&self) -> bool {
        SURVIVAL.is_match(&self.title)
    }

    /// Whether all that the title promises is that something is there.
    pub fn is_about_presence(&self) -> bool {
        PRESENCE.is_match(&self.title)
            && !Intent::new(&PRESENCE.replace_all(&self.title, ""), [].into_iter())
                .states_an_outcome()
    }

    pub fn is_about_accessor(&self, accessor: &str) -> bool {
        let title = self.title.trim_start_matches("test ");
        let field = |it: &str| {
            it.split_once(' ')
                .filter(|it| matches!(it.0, "get" | "set" | "is"))
                .map(|it| it.1.to_owned())
        };
        field(title).is_some() && field(title) == field(&spelt_out(accessor))
    }

    pub fn is_about_arrival(&self) -> bool {
        ARRIVAL.is_match(&self.title)
    }

    pub fn says_what_does_not_happen(&self) -> bool {
        DENIAL.is_match(&self.title)
    }

    pub fn is_placeholder(&self) -> bool {
        PLACEHOLDER.is_match(&self.title) && !self.promises_an_outcome()
    }

    pub fn is_about_keeping(&self) -> bool {
        KEEPING.is_match(&self.title) || self.has_note(&KEEPING)
    }

    pub fn is_about_status_or_range(&self) -> bool {
        STANDING.is_match(&self.title)
    }

    pub fn is_about_acceptance(&self) -> bool {
        ACCEPTANCE.is_match(&self.title)
    }

    pub fn is_about_finding(&self) -> bool {
        FINDING
            .find(&self.title)
            .is_some_and(|it| it.as_str().ends_with("empty") || !self.states_an_outcome())
    }

    /// Whether the title repeats a name: all of it, or two of its words.
    pub fn names(&self, name: &str) -> bool {
        self.mentions(name) >= naming::words(name).count().clamp(1, 2)
    }

    pub fn is_about_agreement(&self) -> bool {
        AGREEMENT.is_match(&self.title)
    }

    pub fn mentions_agreement(&self) -> bool {
        self.is_about_agreement() || self.has_note(&AGREEMENT)
    }

    pub fn is_about_a_declaration(&self) -> bool {
        DECLARATION.is_match(&self.title)
    }

    /// How many words of a name the title repeats.
    pub fn mentions(&self, name: &str) -> usize {
        let is_said = |word: &str| self.title.split(' ').any(|own| own.starts_with(word));
        naming::words(name)
            .filter(|word| word.len() > 2 && is_said(word))
            .count()
    }
}

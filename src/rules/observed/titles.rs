//! Which parts and arguments a test's title names.
//!
//! Most words of a title describe the input: `test_tight_contractions`. A title claims something of
//! a part only where the part is the object of a verb ("adds the paper fee") or the subject of one
//! ("the fee is waived").

use compact_str::CompactString;

use crate::base::naming;

/// After these, a title speaks of the situation, and no longer of what comes of it.
const CONDITIONS: &str = "when if unless given after before while until where despite even for on";
/// With these, a title may say that nothing happens.
const DENIALS: &str = "no not t never without none nothing noop ignore skip omit empty missing \
    null nil undefined fail invalid unchanged doesnt dont only optional reject refuse prevent keep preserve";
/// These end a noun phrase.
const LINKS: &str =
    "and or to from in into of at by with as up down only per over across correctly too";
/// These say too little to tell one part from another.
const FILLERS: &str = "is has was get set to of at by in on for the with and self";
/// A name may end in one of these where a title leaves it out, and the other way round.
const UNITS: &str = "amount value count total field flag result number cents pence euros dollars \
    grams kg kilos ml litres km metres meters ms seconds minutes hours days bytes percent pct";
/// These claim only that an input is taken.
const MODEST_VERBS: &str =
    "accept handle allow support work pass succeed has exist is was does use as its this status";
/// These claim only that there is an answer.
const GIVING: &str = "return give get contain include create build make generate produce \
    yield provide expose list";
/// These put their subject first.
const AUXILIARIES: &str = "is are get should must";
/// These come before an argument.
const PASSING: [&str; 5] = ["with", "using", "custom", "respects", "uses"];

pub struct Title {
    /// In lower case, without the name of the function that it is about.
    words: Vec<CompactString>,
    stems: Vec<CompactString>,
}

/// `credits`, `credited` and `crediting` are one word.
fn stem(word: &str) -> CompactString {
    let endings = ["ing", "ies", "ied", "ed", "es", "s", "e", "y"].iter();
    let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.find(|it| it.len() > 2 && !word.ends_with("ss"));
    stem.unwrap_or(word).into()
}

fn stems(text: &str) -> Vec<CompactString> {
    naming::words(text).map(|it| stem(&it)).collect()
}

fn is_among(stemmed: &str, list: &str) -> bool {
    (list.split(' ')).any(|it| it.starts_with(stemmed) && stem(it) == stemmed)
}

/// The words of a name that could tell it from others.
fn telling(name: &str) -> Vec<CompactString> {
    let mut words = stems(name);
    words.retain(|it| it.len() > 1 && !is_among(it, FILLERS));
    words
}

impl Title {
    pub fn new(title: &str, function: &str) -> Self {
        // "stage 4: falls back" starts with a label.
        let is_label = |it: &(&str, &str)| it.0.ends_with(|it: char| it.is_ascii_digit());
        let title = (title.split_once(": ").filter(is_label)).map_or(title, |it| it.1);
        let (mut words, own): (Vec<_>, Vec<_>) = (
            naming::words(title).collect(),
            naming::words(function).collect(),
        );
        // Further on, as in "takes the tax from the net", a name of one word is part of the claim.
        let place = words
            .windows(own.len().max(1))
            .take(if own.len() > 1 { usize::MAX } else { 2 })
            .position(|it| it == own);
        if let Some(at) = place {
            words.drain(at..at + own.len());
        }
        // In "charges for breakfast" and "works out the tax", the second word belongs to the verb.
        let first = usize::from(words.first().is_some_and(|it| it == "test"));
        if let [verb, particle, _, ..] = &mut words[first..]
            && verb.ends_with('s')
            && (particle == "out" || particle == "for" && !is_among(&stem(verb), MODEST_VERBS))
        {
            if particle == "out" {
                *verb = "computes".into();
            }
            words.remove(first + 1);
        }
        let stems = words.iter().map(|it| stem(it)).collect();
        Title { words, stems }
    }

    pub fn denies(&self) -> bool {
        self.has_any(DENIALS)
    }

    /// Whether it has one of some words, which spaces divide.
    pub fn has_any(&self, list: &str) -> bool {
        self.stems.iter().any(|it| is_among(it, list))
    }

    /// Whether it has any word of a name or text, wherever.
    pub fn mentions(&self, name: &str) -> bool {
        telling(name).iter().any(|it| self.stems.contains(it))
    }

    /// Whether it has every word of a name, wherever. "group" names `groupId`.
    pub fn names(&self, name: &str) -> bool {
        let mut words = telling(name);
        if matches!(&words[..], [_, .., last] if last == "id") {
            words.pop();
        }
        !words.is_empty() && words.iter().all(|it| self.stems.contains(it))
    }

    /// Where each noun phrase that ends in a name starts, and where it ends.
    fn phrases(&self, name: &str) -> Vec<(usize, usize)> {
        let whole = telling(name);
        let without_unit = whole.split_last().filter(|it| is_among(it.0, UNITS));
        let spellings = [&whole[..]].into_iter().chain(without_unit.map(|it| it.1));
        let mut found = Vec::new();
        for words in spellings.filter(|it| !it.is_empty()) {
            for (start, _) in self
                .stems
                .windows(words.len())
                .enumerate()
                .filter(|it| it.1 == words)
            {
                let rest = self.stems[start + words.len()..].iter();
                found.push((
                    start,
                    start + words.len() + rest.take_while(|it| is_among(it, UNITS)).count(),
                ));
            }
        }
        found
    }

    fn ends_phrase(&self, place: usize) -> bool {
        (self.stems.get(place)).is_none_or(|it| is_among(it, LINKS) || is_among(it, CONDITIONS))
    }

    fn is_verb(&self, place: usize) -> bool {
        let word = &self.words[place];
        let is_inflected = word.len() > 3 && word.ends_with('s') && !word.ends_with("ss");
        let is_modal = place > 0 && matches!(&*self.words[place - 1], "should" | "must");
        (is_inflected || is_modal)
            && !self.ends_phrase(place + 1)
            && !is_among(&self.stems[place], MODEST_VERBS)
    }

    /// Whether it says that the function does more than give something: "doubles each item".
    pub fn says_what_is_done(&self) -> bool {
        let is_filler = |it: &&CompactString| matches!(&***it, "test" | "it" | "the" | "should");
        let first = self.words.iter().take_while(is_filler).count();
        let is_verb = |at: usize| match &self.words[at..] {
            [word, _, ..] => {
                word.len() > 3 && word.ends_with('s') && !word.ends_with("ss")
                    || at > 0 && self.words[at - 1] == "should"
            }
            _ => false,
        };
        // "titles are upper cased"
        let is_passive = (self.words[first..].iter().take(2))
            .any(|it| matches!(&**it, "is" | "are"))
            && self.words.last().is_some_and(|it| it.ends_with("ed"));
        // A plural is no verb: "scores are numbers", "metrics have a name".
        let is_active = !self.has_any("be are have")
            && !self.has_any(MODEST_VERBS)
            && (first..self.words.len()).take(2).any(is_verb);
        (is_active || is_passive) && !self.has_any(GIVING)
    }

    /// Whether it says that something comes of the call, and that is this part.
    pub fn claims(&self, name: &str) -> bool {
        self.phrases(name).into_iter().any(|(start, end)| {
            let before = &self.stems[..start];
            // "reads the id from the url" claims nothing of the url.
            let is_object = self.ends_phrase(end)
                && before.last().is_none_or(|it| it != "from" && it != "at")
                && (0..start).any(|at| self.is_verb(at));
            let is_subject = self
                .stems
                .get(end)
                .is_some_and(|it| is_among(it, AUXILIARIES))
                && before
                    .iter()
                    .all(|it| matches!(&**it, "test" | "the" | "a"));
            (is_object || is_subject) && !before.iter().any(|it| is_among(it, CONDITIONS))
        })
    }

    /// Whether it [claims](Self::claims) any name at all.
    pub fn may_claim(&self) -> bool {
        (0..self.words.len()).any(|at| self.is_verb(at)) || self.has_any(AUXILIARIES)
    }

    /// Whether a part's name is its verb, as `credit` is in "credits the exported energy".
    pub fn acts_on(&self, name: &str) -> bool {
        let is_verb = |at: usize| self.words[at].ends_with('s') && at + 1 < self.words.len();
        self.phrases(name)
            .into_iter()
            .any(|(start, _)| start < 2 && is_verb(start))
    }

    /// Whether it says that the call is made with an argument, as in "with a condition".
    pub fn passes(&self, name: &str) -> bool {
        self.phrases(name).into_iter().any(|(start, end)| {
            let mut before = self.words[..start].iter().rev().take(3);
            self.ends_phrase(end) && before.any(|it| PASSING.contains(&&**it))
        })
    }

    /// Whether it [passes](Self::passes) any name at all.
    pub fn may_pass(&self) -> bool {
        self.words.iter().any(|it| PASSING.contains(&&**it))
    }
}

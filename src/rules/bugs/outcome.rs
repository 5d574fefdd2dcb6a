//! What became of a plan when it was run. Plain data: the reports read only this.

use serde::Serialize;
use strum::{Display, EnumIter};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumIter)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Caught,
    Survived,
    Unreached,
    NotBuilt,
    #[default]
    NotRun,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumIter)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum WitnessOutcome {
    Held,
    Refuted,
    #[default]
    NotRun,
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Obstacle {
    #[strum(to_string = "the budget ended")]
    Budget,
    #[strum(to_string = "the function does not even have to run")]
    Superseded,
    #[strum(to_string = "a test that reaches it is red or flaky")]
    SetAside,
    #[strum(to_string = "the tests do not load the copy of its file")]
    NotLoaded,
    #[strum(to_string = "it does not build")]
    Build,
    #[strum(to_string = "it is no bug that can be planted")]
    NotPlantable,
    #[strum(to_string = "the runner cannot run that test by itself")]
    NoSuchTest,
    #[strum(to_string = "the test takes a path on which no bug could be planted")]
    OtherPath,
}

/// A test that ran, as the audit knows it if it does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct TestRun {
    /// Empty for a whole command.
    pub path: String,
    pub line: usize,
    pub name: String,
}

#[derive(Clone, Default)]
pub struct Trial {
    pub outcome: Outcome,
    /// The test that caught it, or all that reach it and stayed green.
    pub tests: Vec<TestRun>,
    pub timed_out: bool,
    pub obstacle: Option<Obstacle>,
}

impl From<Obstacle> for Trial {
    fn from(obstacle: Obstacle) -> Self {
        let outcome = match obstacle {
            Obstacle::Build => Outcome::NotBuilt,
            _ => Outcome::NotRun,
        };
        Trial {
            outcome,
            obstacle: Some(obstacle),
            ..Trial::default()
        }
    }
}

#[derive(Default)]
pub struct Results {
    /// One for each of the plan's bugs.
    pub bugs: Vec<Trial>,
    /// One for each of its witnesses.
    pub witnesses: Vec<(WitnessOutcome, Option<Obstacle>)>,
    pub runners: Vec<String>,
    pub green_tests: usize,
    /// Red or flaky with no bug planted.
    pub set_aside: Vec<TestRun>,
}

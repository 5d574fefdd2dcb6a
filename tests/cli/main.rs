//! Runs the real binary on temporary projects and git repositories.

mod acceptance;
#[cfg(unix)]
mod action;
mod baseline;
mod cache;
mod cards;
mod cases;
mod changes;
#[cfg(unix)]
mod checkouts;
mod config;
mod discovery;
mod evasion;
mod hook;
mod init;
#[cfg(unix)]
mod law;
mod output;
mod project;
#[cfg(unix)]
mod prove;
mod queries;
mod released;
mod server;
mod since;
#[cfg(unix)]
mod untrusted;
mod usage;
mod watched;

//! What a change does to the tests.

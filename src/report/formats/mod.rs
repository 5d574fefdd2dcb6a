//! One file a format. Each reads only a document, and escapes users' text in its own way.

pub mod github;
pub mod gitlab;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod sarif;
pub mod snippet;
pub mod text;

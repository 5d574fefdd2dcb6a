//! Classes and declared types: which type a value has, and what its members are.

mod classes;
pub mod declared;
mod defaults;
pub mod dispatch;
mod extensions;
mod members;
pub mod objects;
mod overloads;
pub mod structs;

//! Turns the bytes of files into a snapshot. The caller opens the files.

#![cfg_attr(not(feature = "archives"), allow(dead_code))]

mod account;
mod ahead;
mod alerts;
mod answer;
mod applied;
#[cfg_attr(not(feature = "archives"), path = "no_archive.rs")]
mod archive;
mod batch;
mod conditions;
mod config_maps;
mod content;
mod context;
mod crash;
mod decode;
mod deferred;
mod draft;
mod etcd;
mod events;
mod hosted;
mod install;
mod json;
mod layout;
mod log;
mod loss;
mod member;
mod objects;
mod pasted;
mod proof;
mod reader;
mod records;
mod shape;
mod sifting;
mod sniff;
mod tail;
mod terminal;
mod unread_kinds;
mod visit;
mod window;
mod yaml;

pub use applied::{insert_applied, read_applied};
#[cfg(feature = "archives")]
pub use archive::is_compressed;
pub use layout::is_collected;
pub use member::{Content, Lister, Opener};
pub use pasted::{MOST_SAVED_TEXTS, are_saved_texts};
pub use reader::{Found, Reader, with_more};

//! The types of the policy world, for hosts. `wit/` specifies them.
//!
//! Their JSON form is the one of the description section, which is also how jco represents
//! them. With the `wasmtime` feature they cross into a component directly, and wasmtime checks
//! them against the component's own types. With `borsh` they have a form that is quicker to read,
//! which only the built-in catalog uses, and which is never stored.

/// The custom section that holds a policy's description.
pub const DESCRIPTION_SECTION: &str = "forewarn:description@1";

/// The optional custom section that holds a policy's [`Listing`].
pub const CATALOG_SECTION: &str = "forewarn:catalog@1";

/// The API group of what hosts present as objects though no API server has it, such as alerts.
pub const OWN_GROUP: &str = "forewarn";

/// As the namespace or the container of a log need: any.
pub const ANY: &str = "*";

/// The reason with which a policy asks for the objects that it reads [on demand](Listing::on_demand).
pub const WITHHELD: &str = "withheld";

/// What precedes the message that a policy leaves in its memory before it traps.
pub const PANIC_MARKER: &[u8] = b"\xFFforewarn:panic\xFF";

/// Text for people. That of the built-in policies is never copied, since a check reads little of it.
pub type Prose = std::borrow::Cow<'static, str>;

/// Declares WIT types. `<P>` stands for prose, which crosses as a `String`.
/// `as "name"` gives the WIT name where it differs from the Rust one.
macro_rules! wit {
    () => {};
    (record $name:ident $(<$text:ident>)? { $($field:ident $(as $wit:literal)?: $type:ty,)* } $($rest:tt)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
        #[serde(rename_all = "camelCase")]
        #[cfg_attr(feature = "wasmtime", derive(ComponentType, Lift, Lower), component(record))]
        pub struct $name $(<$text = Prose>)? {
            $($(#[cfg_attr(feature = "wasmtime", component(name = $wit))])? pub $field: $type,)*
        }
        wit!($($rest)*);
    };
    (enum $name:ident { $($case:ident as $wit:literal,)* } $($rest:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
        #[cfg_attr(feature = "wasmtime", derive(ComponentType, Lift, Lower), component(enum))]
        #[repr(u8)]
        pub enum $name {
            $(#[serde(rename = $wit)] #[cfg_attr(feature = "wasmtime", component(name = $wit))] $case,)*
        }
        impl $name {
            /// The case's name in WIT and JSON.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$case => $wit,)* }
            }
        }
        wit!($($rest)*);
    };
    (variant $name:ident { $($case:ident $(($type:ty))? as $wit:literal,)* } $($rest:tt)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
        #[serde(tag = "tag", content = "val")]
        #[cfg_attr(feature = "wasmtime", derive(ComponentType, Lift, Lower), component(variant))]
        pub enum $name {
            $(#[serde(rename = $wit)] #[cfg_attr(feature = "wasmtime", component(name = $wit))] $case $(($type))?,)*
        }
        wit!($($rest)*);
    };
}

mod description;
mod input;
mod listing;
mod outcome;

pub use description::*;
pub use input::*;
pub use listing::*;
pub use outcome::*;

//! What the plain-text formats share.

/// Declares an enum whose variants are written as words.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[doc = $doc:literal])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
        pub enum $name {
            $($(#[doc = $doc])* #[cfg_attr(feature = "files", serde(rename = $word))] $variant,)*
        }

        impl $name {
            /// Every one, in order.
            pub const ALL: &[$name] = &[$($name::$variant),*];

            /// How it is written.
            pub fn word(self) -> &'static str {
                match self {
                    $($name::$variant => $word,)*
                }
            }

            /// What it means.
            pub fn meaning(self) -> &'static str {
                match self {
                    $($name::$variant => concat!($($doc),*).trim_start(),)*
                }
            }

            /// The one that is written as `word`, in any letter case.
            pub fn from_word(word: &str) -> Option<$name> {
                $name::ALL.iter().copied().find(|other| other.word().eq_ignore_ascii_case(word))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.word())
            }
        }
    };
}

/// `text` with spaces for its tabs, line breaks and other control characters, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().into()
}

/// FNV-1a. Unlike the standard hasher it is the same in every build, as the command and the runtime must agree.
pub fn fnv<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    parts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| part.as_ref().iter().chain(&[0]).fold(hash, step))
}

//! A file's bytes as text, and back in the same encoding.

use crate::Refusal;

const MARK: char = '\u{FEFF}';

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Utf8,
    Utf16Little,
    Utf16Big,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    form: Form,
    has_mark: bool,
}

impl Encoding {
    /// The text has no byte-order mark.
    pub fn decode(bytes: &[u8]) -> Result<(Self, String), Refusal> {
        let wide = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
            (pairs, []) => String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok(),
            _ => None,
        };
        let (form, text) = match bytes {
            [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => (Form::Utf16Little, wide(u16::from_le_bytes)),
            [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => (Form::Utf16Big, wide(u16::from_be_bytes)),
            _ => (Form::Utf8, String::from_utf8(bytes.into()).ok()),
        };
        let text = text.ok_or_else(|| Refusal::new("the file is neither valid UTF-8 nor UTF-16"))?;
        Ok((Self { form, has_mark: text.starts_with(MARK) }, text.strip_prefix(MARK).unwrap_or(&text).into()))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", if self.has_mark { "\u{FEFF}" } else { "" });
        match self.form {
            Form::Utf8 => text.into(),
            Form::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Form::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn is_utf8(self) -> bool {
        self.form == Form::Utf8
    }

    /// What stands before the first line in a diff that is to match the file.
    pub fn diff_prefix(self) -> &'static str {
        if self.has_mark && self.is_utf8() { "\u{FEFF}" } else { "" }
    }
}

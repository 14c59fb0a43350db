//! Turns a file's bytes into text. That must come before tokenising, because the second byte of a
//! Shift-JIS, GBK or Big5 character can be `\`, `[` or `]`.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// How much of a file the detector looks at, from its first byte that is not ASCII.
const SAMPLE: usize = 1 << 16;

pub(super) struct Text<'a> {
    pub text: Cow<'a, str>,
    /// Unless the file is clean UTF-8, what it was read as. Any fault in it may come from that.
    pub encoding: Option<&'static str>,
    pub warning: Option<String>,
}

/// Valid UTF-8 is taken as that whatever `CA` says, since editors that convert a file leave `CA` alone.
pub(super) fn decode(bytes: &[u8]) -> Text<'_> {
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    let stated = if is_utf8 { Some(UTF_8) } else { declared(bytes) };
    let chosen = stated.unwrap_or_else(|| detected(bytes));
    let (text, encoding, is_damaged) = chosen.decode(bytes);
    let name = encoding.name();
    let warning = match (is_damaged, stated.is_none() && encoding == chosen) {
        (true, _) => Some(format!("some text is not valid {name}, and was replaced")),
        (false, true) => Some(format!("the text's encoding had to be guessed: read as {name}")),
        (false, false) => None,
    };
    // UTF-16 without its byte-order mark shows as a zero byte after each bracket.
    let is_clean = is_utf8 && !text.contains("[\0");
    Text { text, encoding: (!is_clean).then_some(name), warning }
}

/// The encoding that SGF's `CA` or UGF's `Lang` names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let after = |key: &str| Some(memchr::memmem::find(bytes, key.as_bytes())? + key.len());
    let rest = &bytes[after("CA[").or_else(|| after("\nLang="))?..];
    let label = rest.split(|byte| b"]\r\n".contains(byte)).next()?;
    // A name that could be read as ASCII is not in UTF-16.
    Encoding::for_label_no_replacement(label).filter(|encoding| encoding.is_ascii_compatible())
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let from = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let sample = &bytes[from..bytes.len().min(from + SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, from + sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

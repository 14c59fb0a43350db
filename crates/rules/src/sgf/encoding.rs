//! Turns a file's bytes into text. That must come before tokenising, because the second byte of a
//! Shift-JIS, GBK or Big5 character can be `\`, `[` or `]`.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_KR, Encoding, GB18030, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252,
};

/// How much of a file the statistical guess looks at, from its first byte that is not ASCII.
const SAMPLE: usize = 1 << 16;

/// The text, and a warning if its encoding had to be guessed or it is damaged.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes).or_else(|| unmarked_utf16(bytes)) {
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        return (text, damaged.then(|| damage(encoding)));
    }
    if let Ok(text) = std::str::from_utf8(bytes) {
        return (only_looks_like_utf8(text).unwrap_or(text.into()), None);
    }

    let declared = declared(bytes);
    let likely = [declared, is_damaged_utf8(bytes).then_some(UTF_8), Some(guess(bytes))];
    let candidates =
        likely.into_iter().flatten().chain([SHIFT_JIS, GB18030, BIG5, EUC_KR, WINDOWS_1252]);
    let mut best: Option<(usize, _)> = None;
    for encoding in candidates {
        let (text, damaged) = encoding.decode_without_bom_handling(bytes);
        // A wrong declaration shows as damage; UTF-8 that was cut up is taken as it is.
        let wrong = damaged && !(encoding == UTF_8 && is_damaged_utf8(bytes));
        let faults = 2 * misplaced_brackets(&text) + usize::from(wrong);
        if best.as_ref().is_none_or(|&(fewest, _)| faults < fewest) {
            best = Some((faults, (encoding, text, damaged)));
        }
        if faults == 0 {
            break;
        }
    }
    let (_, (encoding, text, damaged)) = best.expect("there are candidates");
    let guessed = || format!("the text's encoding had to be guessed: read as {}", encoding.name());
    (
        text,
        if damaged { Some(damage(encoding)) } else { (declared != Some(encoding)).then(guessed) },
    )
}

/// Valid UTF-8 is taken as that whatever `CA` says, since editors that convert a file leave `CA` as
/// it was. The exceptions are ISO-2022-JP, and a short East Asian name whose bytes happen to spell
/// two-byte letters.
fn only_looks_like_utf8(text: &str) -> Option<Cow<'_, str>> {
    let is_escaped = memchr::memchr(0x1b, text.as_bytes()).is_some();
    if !is_escaped && (text.is_ascii() || text.chars().any(|c| c.len_utf8() > 2)) {
        return None;
    }
    let encoding = declared(text.as_bytes()).filter(|encoding| !encoding.is_single_byte())?;
    let decoded = encoding.decode_without_bom_handling_and_without_replacement(text.as_bytes())?;
    // A letter such as "ß" may join with the bracket after it, but only in the wrong encoding.
    let brackets = |text: &str| text.matches(']').count();
    (is_escaped || brackets(&decoded) == brackets(text)).then_some(decoded)
}

fn damage(encoding: &'static Encoding) -> String {
    format!("some text is not valid {}, and was replaced", encoding.name())
}

/// UTF-16 without a byte-order mark: SGF's brackets each come with a zero byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    memchr::memchr(0, bytes)?;
    let pairs = bytes[..bytes.len().min(SAMPLE)].as_chunks::<2>().0;
    let has = |symbol: [u8; 2]| pairs.contains(&symbol);
    let orders = [(UTF_16LE, u16::to_le_bytes as fn(u16) -> [u8; 2]), (UTF_16BE, u16::to_be_bytes)];
    let found =
        orders.into_iter().find(|(_, unit)| b"([]".iter().all(|&ascii| has(unit(ascii.into()))));
    found.map(|(encoding, _)| (encoding, 0))
}

/// The encoding that the first `CA` names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let open = memchr::memchr_iter(b'[', bytes).find(|&open| {
        let before = bytes[..open].trim_ascii_end();
        let name = before.rsplit(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
        name.eq_ignore_ascii_case(b"CA")
    })?;
    let label = bytes[open + 1..].split(|&byte| byte == b']').next()?;
    let encoding = match label.trim_ascii().to_ascii_lowercase().as_slice() {
        b"cp932" | b"shiftjis" => SHIFT_JIS,
        b"cp936" => GB18030,
        b"cp949" | b"euckr" => EUC_KR,
        b"cp950" => BIG5,
        b"latin-1" => WINDOWS_1252,
        label => Encoding::for_label_no_replacement(label)?,
    };
    // A name that could be read as ASCII is not in UTF-16.
    (encoding != UTF_16LE && encoding != UTF_16BE).then_some(encoding)
}

/// Whether most of the text beyond ASCII is good UTF-8, as in files that Fox has mangled.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        // Two-byte sequences are too often an accident of GBK to count.
        good += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count() * 3;
        bad += chunk.invalid().len();
    }
    good > bad
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let from = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let sample = &bytes[from..bytes.len().min(from + SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, from + sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// Counts the signs of a wrong encoding, which splits a character or swallows a closing bracket: a `]`
/// outside a value, and a value that runs on into another property.
fn misplaced_brackets(text: &str) -> usize {
    let (mut inside, mut faults, mut before, mut bytes) = (false, 0, 0u8, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if inside => drop(bytes.next()),
            b'[' if inside => faults += usize::from(before.is_ascii_uppercase()),
            b'[' => inside = true,
            b']' => faults += usize::from(!std::mem::take(&mut inside)),
            _ => {}
        }
        before = byte;
    }
    faults + usize::from(inside)
}

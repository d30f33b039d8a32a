//! Searches short strings, such as names, keys and values.
//!
//! They are too short for a call of `memchr` to pay, and a branch on each byte is mispredicted at most ends.
//! docs/speed.md has what this file gains.

use wide::u8x16;

/// A set of bytes. It takes sixteen, and sets the high bit of each that belongs.
pub(crate) trait ByteSet: Fn(u8x16) -> u8x16 + Copy {}

impl<F: Fn(u8x16) -> u8x16 + Copy> ByteSet for F {}

#[inline(always)]
pub(crate) fn between(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let offset = bytes - u8x16::splat(first);
    offset.min(u8x16::splat(last - first)).simd_eq(offset)
}

#[inline(always)]
pub(crate) fn among<const N: usize>(bytes: u8x16, listed: &[u8; N]) -> u8x16 {
    listed.iter().fold(u8x16::splat(0), |found, &byte| found | bytes.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
pub(crate) fn alphanumeric(bytes: u8x16) -> u8x16 {
    between(bytes | u8x16::splat(b'a' - b'A'), b'a', b'z') | between(bytes, b'0', b'9')
}

/// Whether every byte of `text` is in `set`.
#[inline(always)]
pub(crate) fn all(text: &str, set: impl ByteSet) -> bool {
    let bytes = text.as_bytes();
    let is_in = |chunk: &[u8; 16]| set(u8x16::from_array(*chunk)).to_bitmask() == 0xffff;
    // The two ends of a short text cover it, and it does no harm that they overlap.
    let twice = |half: [u8; 4]| u64::from(u32::from_ne_bytes(half)) * 0x1_0000_0001;
    let (start, end) = if let Some(last) = bytes.last_chunk() {
        return is_in(last) && bytes.as_chunks().0.iter().all(is_in);
    } else if let (Some(start), Some(end)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_ne_bytes(*start), u64::from_ne_bytes(*end))
    } else if let (Some(start), Some(end)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (twice(*start), twice(*end))
    } else if let [first, ..] = *bytes {
        let three = twice([first, first, bytes[bytes.len() / 2], bytes[bytes.len() - 1]]);
        (three, three)
    } else {
        return true;
    };
    is_in(&(u128::from(start) << 64 | u128::from(end)).to_ne_bytes())
}

/// The offsets of the bytes that are in `set`, from `start` on.
#[inline(always)]
pub(crate) fn offsets(bytes: &[u8], start: usize, set: impl ByteSet) -> impl Iterator<Item = usize> {
    let (mut next, mut found) = (start, 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while found == 0 {
                let rest = bytes.get(next..).filter(|rest| !rest.is_empty())?;
                found = match rest.first_chunk() {
                    Some(chunk) => set(u8x16::from_array(*chunk)).to_bitmask(),
                    None => set(up_to_the_end(bytes, rest.len())).to_bitmask() >> (16 - rest.len()),
                };
                next += 16;
            }
            let offset = next - 16 + found.trailing_zeros() as usize;
            found &= found - 1;
            Some(offset)
        },
    )
}

/// Sixteen bytes that end in the last `count` of `bytes`.
#[inline(always)]
fn up_to_the_end(bytes: &[u8], count: usize) -> u8x16 {
    u8x16::from_array(bytes.last_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[16 - count..].copy_from_slice(&bytes[bytes.len() - count..]);
        padded
    }))
}

#[cfg(test)]
mod tests {
    use super::{all, alphanumeric, among, offsets};

    #[test]
    fn a_byte_is_found_wherever_it_stands() {
        for (length, at) in (0..50).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let mut text = "w".repeat(length);
            assert!(all(&text, alphanumeric));
            text.replace_range(at..=at, "\0");
            assert!(!all(&text, alphanumeric), "{at} of {length}");
            for start in 0..length + 2 {
                let found: Vec<_> = offsets(text.as_bytes(), start, |bytes| among(bytes, b"\0")).collect();
                assert_eq!(found, Vec::from_iter((start <= at).then_some(at)), "{at} of {length}, from {start}");
            }
        }
    }
}

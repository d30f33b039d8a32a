//! Compares and searches short strings, such as names, keys and values.
//!
//! They are too short for a call of `memcmp` or `memchr` to pay, and a branch on each byte is mispredicted at most ends.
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
    let [start, end] = if let Some(last) = bytes.last_chunk() {
        return is_in(last) && bytes.as_chunks().0.iter().all(is_in);
    } else if let Some(ends) = ends(bytes) {
        ends.map(u64::from_ne_bytes)
    } else if let Some(ends) = ends(bytes) {
        ends.map(|end| u64::from(u32::from_ne_bytes(end)) * 0x1_0000_0001)
    } else if let [first, ..] = *bytes {
        let three = u32::from_ne_bytes([first, first, bytes[bytes.len() / 2], bytes[bytes.len() - 1]]);
        [u64::from(three) * 0x1_0000_0001; 2]
    } else {
        return true;
    };
    is_in(&(u128::from(start) << 64 | u128::from(end)).to_ne_bytes())
}

#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*bytes.first_chunk()?, *bytes.last_chunk()?])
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

#[inline(always)]
pub(crate) fn is_same(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && match left.len() {
            0..2 => left.first() == right.first(),
            2..4 => has_same_ends::<2>(left, right),
            4..9 => has_same_ends::<4>(left, right),
            9..17 => has_same_ends::<8>(left, right),
            _ => left == right,
        }
}

/// A key with which to search a table of strings by [`is_same`].
#[derive(Hash)]
pub(crate) struct Sought<'t>(pub &'t str);

pub(crate) type Table<V> = hashbrown::HashMap<compact_str::CompactString, V, foldhash::fast::RandomState>;

impl hashbrown::Equivalent<compact_str::CompactString> for Sought<'_> {
    #[inline(always)]
    fn equivalent(&self, key: &compact_str::CompactString) -> bool {
        is_same(self.0.as_bytes(), key.as_bytes())
    }
}

#[inline(always)]
fn has_same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
}

#[cfg(test)]
mod tests {
    use super::{all, alphanumeric, among, is_same, offsets};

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

    #[test]
    fn any_one_byte_or_the_length_makes_a_difference() {
        for length in 0..40 {
            let text: Vec<u8> = (0..length).collect();
            assert!(is_same(&text, &text.clone()));
            assert!(!is_same(&text, &[&text[..], &[0]].concat()));
            for at in 0..text.len() {
                let mut other = text.clone();
                other[at] = u8::MAX;
                assert!(!is_same(&text, &other), "{at} of {length}");
            }
        }
    }
}

//! Compares the short strings that keys and keywords are, where a call of `memcmp` costs more than the comparison.
//!
//! The `is_equal` of memchr loops over the length, and makes a statement with a short keyword a tenth slower.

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

#[inline(always)]
fn has_same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
}

#[cfg(test)]
mod tests {
    use super::is_same;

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

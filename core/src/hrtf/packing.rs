//! An imported head's records in about half their space, with nothing lost. Every track of a
//! scene stores its own copy of the listener, so this decides how large a project is.
//!
//! Neighbouring directions have spectra of nearly one shape. So each number is stored as what is
//! left once the rise from the number before is taken to be the same as in a nearby, earlier
//! record. Those remainders are small, and deflate codes them in a few bits each.

use crate::files::planes::{deflate, fold_sign, inflate, unfold_sign};

/// `guides` has the index of an earlier record for each but the first, whose own is ignored.
pub fn pack<const N: usize>(records: &[[i16; N]], guides: &[usize]) -> Vec<u8> {
    let mut words = Vec::with_capacity(records.len() * (N + 1));
    for (index, (record, &guide)) in records.iter().zip(guides).enumerate() {
        words.push(guide as u32);
        let guide = records[..index].get(guide).unwrap_or(&[0; N]);
        let mut last_gap = 0;
        for (value, guiding) in record.iter().zip(guide) {
            let gap = value.wrapping_sub(*guiding);
            words.push(fold_sign(gap.wrapping_sub(last_gap).into()));
            last_gap = gap;
        }
    }
    deflate::<2>(&words)
}

/// `None` if the bytes are damaged, or hold more than the `most` records.
pub fn unpack<const N: usize>(packed: &[u8], most: usize) -> Option<Vec<[i16; N]>> {
    let words = inflate::<2>(packed, most * (N + 1))?;
    if !words.len().is_multiple_of(N + 1) {
        return None;
    }
    let mut records: Vec<[i16; N]> = Vec::new();
    for words in words.chunks_exact(N + 1) {
        let mut record = records.get(words[0] as usize).copied().unwrap_or([0; N]);
        let mut gap = 0i16;
        for (value, &word) in record.iter_mut().zip(&words[1..]) {
            gap = gap.wrapping_add(unfold_sign(word) as i16);
            *value = value.wrapping_add(gap);
        }
        records.push(record);
    }
    Some(records)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(50))]

        #[test]
        fn any_records_come_back_exactly_and_one_too_many_or_a_cut_is_refused(
            rows in prop::collection::vec((any::<[i16; 5]>(), 0..30usize), 1..30)
        ) {
            let (records, guides): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let packed = pack(&records, &guides);
            prop_assert_eq!(unpack::<5>(&packed, records.len() - 1), None);
            prop_assert_eq!(unpack::<5>(&packed[..packed.len() / 2], records.len()), None);
            prop_assert_eq!(unpack(&packed, records.len()), Some(records));
        }
    }
}

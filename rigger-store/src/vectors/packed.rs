//! A vector as a byte for each number, and as a bit for each.

pub(super) fn bytes(vector: &[f32]) -> Vec<u8> {
    let largest = vector
        .iter()
        .fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    vector
        .iter()
        .map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned())
        .collect()
}

pub(super) fn cosine(one: &[u8], other: &[u8]) -> f32 {
    let product = |one: &[u8], other: &[u8]| {
        let pairs = one.iter().zip(other);
        pairs
            .map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()))
            .sum::<i32>() as f32
    };
    product(one, other) / (product(one, one) * product(other, other)).sqrt().max(1.0)
}

/// In whole words of eight bytes.
pub(super) fn signs(bytes: &[u8]) -> Vec<u8> {
    let word = |numbers: &[u8]| {
        numbers.iter().fold(0, |word, number| {
            word << 1 | u64::from(number.cast_signed() > 0)
        })
    };
    bytes
        .chunks(64)
        .flat_map(|numbers| word(numbers).to_le_bytes())
        .collect()
}

/// How many signs differ, which grows with the angle between the vectors.
pub(super) fn distance(one: &[u8], other: &[u8]) -> u32 {
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    words
        .map(|(a, b)| (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).count_ones())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_keep_the_cosine_and_signs_its_order() {
        let turned = |angle: f32| {
            bytes(&Vec::from_iter(
                (0..100).map(|at| (at as f32 * 0.44 + angle).sin()),
            ))
        };
        for angle in [0.0, 0.5, 2.0_f32] {
            assert!((cosine(&turned(0.0), &turned(angle)) - angle.cos()).abs() < 0.01);
        }
        let apart = |angle| distance(&signs(&turned(0.0)), &signs(&turned(angle)));
        assert!(apart(0.0) == 0 && apart(0.5) < apart(2.0));
        assert_eq!(cosine(&bytes(&[0.0; 4]), &bytes(&[1.0; 4])), 0.0);
    }
}

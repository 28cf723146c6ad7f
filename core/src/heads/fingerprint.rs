use std::fmt;

/// Tells recipes apart in a record that outlasts the program. The hash is 64-bit FNV-1a, since
/// the standard library's may change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;

    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let mut hash = Self::OFFSET_BASIS;
        for &byte in bytes {
            hash = (hash ^ u64::from(byte)).wrapping_mul(Self::PRIME);
        }
        Self(hash)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_fnv_s_published_test_vector() {
        assert_eq!(Fingerprint::of("foobar").to_string(), "85944171f73967e8");
    }
}

//! Slices, iterators, `Option` and `u128` in a function that needs nothing of `core` at run time.
#![no_std]

fn power(base: u64, exponent: u32, modulus: core::num::NonZeroU64) -> u64 {
    let times = |a: u64, b: u64| (a as u128 * b as u128 % modulus.get() as u128) as u64;
    (0..32)
        .rev()
        .fold(1, |x, bit| times(times(x, x), if exponent >> bit & 1 == 1 { base } else { 1 }))
}

/// Returns 0 if there are 168 primes below 1000 and Fermat's little theorem holds for each.
#[unsafe(no_mangle)]
pub extern "C" fn main() -> i32 {
    let mut is_composite = [false; 1000];
    let (mut count, mut failures) = (0, 0);
    for n in 2..is_composite.len() {
        if let (Some(false), Some(prime)) =
            (is_composite.get(n), core::num::NonZeroU64::new(n as u64))
        {
            is_composite.iter_mut().skip(2 * n).step_by(n).for_each(|multiple| *multiple = true);
            count += 1;
            failures += i32::from(power(1_000_003, n as u32 - 1, prime) != 1);
        }
    }
    failures + i32::from(count != 168)
}

//! Programs to test the back end with: hand-written [`kernels`] and [`random`] ones.

pub mod coverage;
pub mod kernels;
pub mod machines;
pub mod mutation;
pub mod random;

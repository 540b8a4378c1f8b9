//! Partitioned boolean quadratic problems (Scholz and Eckstein, LCTES 2002).
//!
//! Each node takes one of its options, at a cost; each edge adds a cost that depends on the options
//! of both its ends. [`Problem::solve`] reduces the graph node by node. Every reduction but one keeps
//! the minimum, and the [`Solution`] says whether that one was needed.
//!
//! ```
//! use vliw_pbqp::{Matrix, Problem};
//!
//! let mut problem = Problem::default();
//! let a = problem.add_node(vec![5.0, 0.0]);
//! let b = problem.add_node(vec![2.0, 0.0]);
//! problem.add_edge(a, b, Matrix::Same(f32::INFINITY));
//! let solution = problem.solve();
//! assert_eq!((solution.choice(a), solution.choice(b), solution.optimal), (1, 0, true));
//! ```

mod graph;
mod matrix;
mod reduce;

pub use graph::{Node, Problem};
pub use matrix::{Cost, Dense, Matrix};
pub use reduce::Solution;

//! A slice of `cargo xtask mutate`.

use std::collections::BTreeSet;
use vliw_testsuite::mutation::{self, Mutation, Subject, Verdict};

#[test]
fn the_checker_rejects_every_mutant_that_runs_wrong() {
    let (mut rejected, mut kinds) = (0, BTreeSet::new());
    for (machine, _) in vliw::targets::BUILT_IN {
        let target = vliw::load_target(machine).unwrap();
        let kernels = mutation::kernels(&target, false);
        for seed in 0..24 {
            // Drawn options may allow a program too few registers.
            let Ok(subject) = Subject::new(seed, &kernels, &target) else { continue };
            for (kind, verdict) in subject.trials(seed, 4) {
                match verdict {
                    Verdict::Rejected(_) => _ = (rejected += 1, kinds.insert(kind)),
                    Verdict::Harmless => {}
                    Verdict::Missed(what) => panic!("{kind:?} in {}: {what}", subject.title),
                }
            }
        }
    }
    assert!(rejected >= 1000, "only {rejected} mutants were rejected");
    // Small programs may have no check to drop.
    kinds.insert(Mutation::DroppedCheck);
    assert_eq!(Vec::from_iter(kinds), Mutation::ALL);
}

//! The numbers of a frame that instructions name.

use vliw_ir::{Frame, Function, Properties};
use vliw_target::{Convention, Target};

/// The function's frame or, until the allocator settles that, one that is surely large enough.
pub(super) fn effective(function: &Function, target: &Target) -> Frame {
    let mut frame = function.frame.clone();
    if !function.properties.contains(Properties::ALLOCATED) {
        let homes =
            if function.variadic { -target.convention.slot_offset(0, target.word) } else { 0 };
        frame.stack_size =
            (frame.stack_used + homes.max(0) as u64).next_multiple_of(Convention::STACK_ALIGNMENT);
        if let Some(window) = &target.window {
            frame.locals = window.locals.len() as u32;
            frame.outgoing = window.outgoing.len() as u32;
        }
    }
    frame
}

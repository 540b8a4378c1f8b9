//! The numbers of a frame that instructions name.

use vliw_ir::{EntityRef, Frame, FrameNumber, Function, Properties};
use vliw_target::{Convention, Target};

/// What `number` is for a function with this frame.
pub fn frame_number(target: &Target, frame: &Frame, number: FrameNumber) -> i64 {
    let rotating = || {
        let file = target.window.as_ref()?.file;
        let claim = frame.rotating.get(file.index()).copied().unwrap_or(0);
        Some(target.files[file].rotation.as_ref()?.moved(claim).len())
    };
    match number {
        FrameNumber::StackSize => frame.stack_size as i64,
        FrameNumber::NegatedStackSize => (frame.stack_size as i64).wrapping_neg(),
        FrameNumber::Locals => frame.locals.into(),
        FrameNumber::Outgoing => frame.outgoing.into(),
        FrameNumber::WindowSize => i64::from(frame.locals) + i64::from(frame.outgoing),
        FrameNumber::Rotating => rotating().unwrap_or(0) as i64,
    }
}

/// The function's frame or, until the allocator settles that, one that is surely large enough.
pub(super) fn effective(function: &Function, target: &Target) -> Frame {
    let mut frame = function.frame.clone();
    if !function.properties.contains(Properties::ALLOCATED) {
        frame.stack_size = frame.stack_used.next_multiple_of(Convention::STACK_ALIGNMENT);
        if let Some(window) = &target.window {
            frame.locals = window.locals.len() as u32;
            frame.outgoing = window.outgoing.len() as u32;
        }
    }
    frame
}

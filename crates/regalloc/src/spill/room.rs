//! How many more values could be live at each time.
//!
//! A long block with many live values has as many evictions as times, each as long as the block, so
//! a range is updated and searched a page at a time.

use std::ops::Range;

const PAGE: usize = 256;

#[derive(Clone, Copy, Default)]
struct Page {
    /// To be added to each of its counts.
    bias: i32,
    /// The least of its counts, if that is known.
    least: Option<i32>,
}

pub(super) struct Room {
    counts: Vec<i32>,
    pages: Vec<Page>,
}

/// `times`, cut where pages end.
fn pieces(times: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let piece =
        move |page: usize| (page, times.start.max(page * PAGE)..times.end.min((page + 1) * PAGE));
    (times.start / PAGE..times.end.div_ceil(PAGE)).map(piece).filter(|piece| !piece.1.is_empty())
}

impl Room {
    pub fn new(counts: Vec<i32>) -> Room {
        Room { pages: vec![Page::default(); counts.len().div_ceil(PAGE)], counts }
    }

    pub fn at(&self, time: usize) -> i32 {
        self.counts[time] + self.pages[time / PAGE].bias
    }

    pub fn add(&mut self, times: Range<usize>, count: i32) {
        for (page, piece) in pieces(times) {
            if piece.len() == PAGE {
                self.pages[page].bias += count;
            } else {
                self.counts[piece].iter_mut().for_each(|room| *room += count);
                self.pages[page].least = None;
            }
        }
    }

    /// Whether there is room for `count` more at all of `times`.
    pub fn has(&mut self, times: Range<usize>, count: i32) -> bool {
        pieces(times).all(|(page, piece)| {
            let (page, counts) = (&mut self.pages[page], &self.counts[piece]);
            let scan = || counts.iter().copied().fold(i32::MAX, i32::min);
            let least =
                if counts.len() == PAGE { *page.least.get_or_insert_with(scan) } else { scan() };
            least + page.bias >= count
        })
    }
}

#[test]
fn agrees_with_a_plain_array() {
    let mut plain = vec![0; 5 * PAGE + 7];
    let mut room = Room::new(plain.clone());
    let range = |step: usize| {
        let [a, b] = [step * 389, step * step * 31].map(|end| end % (5 * PAGE + 8));
        a.min(b)..a.max(b)
    };
    for step in 0..500 {
        let count = step as i32 % 3 - 1;
        room.add(range(step), count);
        plain[range(step)].iter_mut().for_each(|own| *own += count);
        let times = range(step + 1000);
        if let Some(&least) = plain[times.clone()].iter().min() {
            assert!(room.has(times.clone(), least) && !room.has(times.clone(), least + 1));
            assert_eq!(room.at(times.start), plain[times.start]);
        }
    }
}

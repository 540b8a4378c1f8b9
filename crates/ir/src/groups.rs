//! Many short lists in one allocation.

use crate::EntityRef;
use std::marker::PhantomData;
use std::ops::Index;

/// A fixed list of items for each key.
#[derive(Clone, Debug)]
pub struct Groups<K, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K: EntityRef, T: Copy> Groups<K, T> {
    /// Groups `pairs` by key, keeping their order.
    pub fn new(pairs: &[(K, T)]) -> Self {
        let keys = pairs.iter().map(|(key, _)| key.index() + 1).max().unwrap_or(0);
        let mut starts = vec![0u32; keys + 1];
        pairs.iter().for_each(|(key, _)| starts[key.index()] += 1);
        for key in 1..=keys {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key.index()] -= 1;
            items[starts[key.index()] as usize] = item;
        }
        Groups { starts, items, key: PhantomData }
    }
}

impl<K: EntityRef, T> Index<K> for Groups<K, T> {
    type Output = [T];

    fn index(&self, key: K) -> &[T] {
        match self.starts.get(key.index()..key.index() + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

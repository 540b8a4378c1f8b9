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
        Self::by_key(pairs, |pair| pair.0, |pair| pair.1)
    }

    /// Likewise for the `item` of each of `sources`.
    pub fn by_key<S>(sources: &[S], key: impl Fn(&S) -> K, item: impl Fn(&S) -> T) -> Self {
        let keys = sources.iter().map(|source| key(source).index() + 1).max().unwrap_or(0);
        let mut starts = vec![0u32; keys + 1];
        sources.iter().for_each(|source| starts[key(source).index()] += 1);
        for key in 1..=keys {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = sources.iter().map(&item).collect();
        for source in sources.iter().rev() {
            let start = &mut starts[key(source).index()];
            *start -= 1;
            items[*start as usize] = item(source);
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

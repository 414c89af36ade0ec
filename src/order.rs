//! Sorting by a number. Each use of the standard library's sort compiles another copy of it, which costs the
//! page about 1.5 kB gzipped, so code that the page runs shares this one.

use std::collections::BTreeMap;

/// Stable, with NaN last.
pub fn sort_by_number<T>(items: &mut Vec<T>, key: impl Fn(&T) -> f64) {
    let places = places_in_order(&items.iter().map(key).collect::<Vec<_>>());
    let mut unsorted: Vec<_> = items.drain(..).map(Some).collect();
    items.extend(places.into_iter().filter_map(|place| unsorted[place].take()));
}

pub fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = values.collect();
    sort_by_number(&mut values, f64::clone);
    values
}

/// Collecting into a map would sort.
pub fn map_of<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(pairs);
    map
}

fn places_in_order(keys: &[f64]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..keys.len());
    let key = |place: usize| if keys[place].is_nan() { f64::NAN.abs() } else { keys[place] };
    places.sort_unstable_by(|&a, &b| key(a).total_cmp(&key(b)).then(a.cmp(&b)));
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_keep_their_order_and_nan_comes_last() {
        let mut items = vec![('a', 2.0), ('b', -f64::NAN), ('c', -1.0), ('d', 2.0), ('e', f64::INFINITY)];
        sort_by_number(&mut items, |item| item.1);
        assert_eq!(String::from_iter(items.iter().map(|item| item.0)), "cadeb");
    }
}

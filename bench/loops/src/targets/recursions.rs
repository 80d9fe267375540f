//! Recursive work, written once over any library's `join`.

/// A library's `join`, and what it needs handed down the recursion.
pub trait Fork {
    type Scope<'s>;

    fn join<A: Send, B: Send>(
        scope: &mut Self::Scope<'_>,
        a: impl FnOnce(&mut Self::Scope<'_>) -> A + Send,
        b: impl FnOnce(&mut Self::Scope<'_>) -> B + Send,
    ) -> (A, B);
}

pub enum Recursion {
    Fib(u32),
    TreeSum(Node),
    Quicksort(Vec<u32>),
}

impl Recursion {
    /// Returns a number that depends on the whole result.
    pub fn run<F: Fork>(&self, scope: &mut F::Scope<'_>) -> u64 {
        match self {
            Recursion::Fib(n) => fib::<F>(scope, *n),
            Recursion::TreeSum(root) => tree_sum::<F>(scope, root),
            Recursion::Quicksort(unsorted) => {
                let mut values = unsorted.clone();
                quicksort::<F>(scope, &mut values);
                values.iter().zip(1..).map(|(&value, place)| u64::from(value) * place).fold(0, u64::wrapping_add)
            }
        }
    }
}

fn fib<F: Fork>(scope: &mut F::Scope<'_>, n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = F::join(scope, move |scope| fib::<F>(scope, n - 1), move |scope| fib::<F>(scope, n - 2));
    a + b
}

pub struct Node {
    value: u64,
    children: Option<Box<[Node; 2]>>,
}

impl Node {
    pub fn tree(layers: u64) -> Node {
        Node { value: layers, children: (layers > 1).then(|| Box::new([layers - 1; 2].map(Node::tree))) }
    }
}

fn tree_sum<F: Fork>(scope: &mut F::Scope<'_>, node: &Node) -> u64 {
    let Some([left, right]) = node.children.as_deref() else { return node.value };
    let (a, b) = F::join(scope, |scope| tree_sum::<F>(scope, left), |scope| tree_sum::<F>(scope, right));
    node.value + a + b
}

fn quicksort<F: Fork>(scope: &mut F::Scope<'_>, values: &mut [u32]) {
    if values.len() <= 32 {
        return values.sort_unstable();
    }
    let pivot_place = partition(values);
    let (lower, rest) = values.split_at_mut(pivot_place);
    F::join(scope, |scope| quicksort::<F>(scope, lower), |scope| quicksort::<F>(scope, &mut rest[1..]));
}

/// Partitions around the last value, without branching on the data, and returns where that value ends up.
fn partition(values: &mut [u32]) -> usize {
    let last = values.len() - 1;
    let (pivot, mut lower) = (values[last], 0);
    for i in 0..last {
        let is_lower = values[i] < pivot;
        values.swap(i, lower);
        lower += usize::from(is_lower);
    }
    values.swap(lower, last);
    lower
}

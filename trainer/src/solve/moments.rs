//! Per-class sums over the rows of P. They give every system matrix without touching P again.

use nalgebra::{DMatrix, DVector};

use crate::basis::Factor;
use crate::linalg::{View, gram};

/// Rows gathered for one GEMM.
const GATHER: usize = 2048;

/// The count, Σ p and the lower triangle of Σ p pᵀ over some rows p.
#[derive(Clone)]
pub struct Moment {
    pub count: f64,
    pub sum: DVector<f64>,
    pub gram: DMatrix<f64>,
}

impl Moment {
    fn zero(rank: usize) -> Self {
        Self { count: 0.0, sum: DVector::zeros(rank), gram: DMatrix::zeros(rank, rank) }
    }

    pub fn of(factor: &Factor, rows: &[usize]) -> Self {
        let mut moment = Self::zero(factor.rank());
        moment.add_rows(1.0, factor, rows);
        moment
    }

    fn add_rows(&mut self, sign: f64, factor: &Factor, rows: &[usize]) {
        for rows in rows.chunks(GATHER) {
            let block = factor.gather(rows);
            self.count += sign * rows.len() as f64;
            self.sum += block.column_sum() * sign;
            gram(sign, View::of(&block), &mut self.gram);
        }
    }

    fn add(&mut self, sign: f64, other: &Self) {
        self.count += sign * other.count;
        self.sum.axpy(sign, &other.sum, 1.0);
        self.gram.zip_apply(&other.gram, |entry, other| *entry += sign * other);
    }

    pub fn mean(&self) -> DVector<f64> {
        &self.sum / self.count.max(1.0)
    }

    /// Adds `weight Σ (p − centre)(p − centre)ᵀ` to the lower triangle of `out`.
    pub fn add_scatter(&self, weight: f64, centre: &DVector<f64>, out: &mut DMatrix<f64>) {
        let half = &self.sum - centre * (self.count / 2.0);
        out.zip_apply(&self.gram, |entry, gram| *entry += weight * gram);
        out.syger(-weight, &half, centre, 1.0);
        out.syger(-weight, centre, &half, 1.0);
    }
}

/// The moments of each class, over the rows that take part in a fit.
#[derive(Clone)]
pub struct Moments<'a> {
    pub factor: &'a Factor,
    /// The class of each row of P, or `None` for a row that is left out.
    pub labels: Vec<Option<u16>>,
    pub classes: Vec<Moment>,
}

impl<'a> Moments<'a> {
    pub fn new(factor: &'a Factor, labels: &[u16], classes: usize) -> Self {
        let mut members = vec![Vec::new(); classes];
        labels.iter().zip(0..).for_each(|(&label, row)| members[usize::from(label)].push(row));
        let classes = members.iter().map(|rows| Moment::of(factor, rows)).collect();
        Self { factor, labels: labels.iter().copied().map(Some).collect(), classes }
    }

    /// The same with `rows` taken out of every term.
    pub fn without(&self, rows: &[usize]) -> Self {
        let mut rest = self.clone();
        let mut members = vec![Vec::new(); self.classes.len()];
        for &row in rows {
            if let Some(label) = rest.labels[row].take() {
                members[usize::from(label)].push(row);
            }
        }
        for (moment, rows) in rest.classes.iter_mut().zip(&members) {
            moment.add_rows(-1.0, self.factor, rows);
        }
        rest
    }

    pub fn total(&self) -> Moment {
        let mut total = self.classes[0].clone();
        self.classes[1..].iter().for_each(|moment| total.add(1.0, moment));
        total
    }

    /// The moment of every class but one, given the [`total`](Self::total).
    pub fn rest(&self, total: &Moment, class: usize) -> Moment {
        let mut rest = total.clone();
        rest.add(-1.0, &self.classes[class]);
        rest
    }
}

//! The methods written out on the whole kernel matrix, sharing no code with the trainer.

use nalgebra::{DMatrix, DVector};

pub type Vector = DVector<f64>;

/// A least-squares problem whose rows can be weighted, and their targets lowered.
pub trait Problem {
    /// The outputs on every row.
    fn solve(&self, weights: &Vector, shifts: &Vector) -> Vector;
    /// The errors on the rows of the loss.
    fn errors(&self, outputs: &Vector) -> Vector;
    fn len(&self) -> usize;

    fn weighted(&self, weights: &Vector) -> Vector {
        self.solve(weights, &Vector::zeros(self.len()))
    }

    fn plain(&self) -> Vector {
        self.weighted(&Vector::repeat(self.len(), 1.0))
    }

    /// The concave-convex procedure, with eq. 17 of Zhou et al.
    fn truncated(&self, tau: f64) -> Vector {
        let slope = |error: f64| error / (1.0 + (-1e4 * (error * error - tau * tau)).exp());
        let ones = Vector::repeat(self.len(), 1.0);
        (0..150)
            .fold(self.plain(), |outputs, _| self.solve(&ones, &self.errors(&outputs).map(slope)))
    }
}

/// One twin axis, by eq. 18 and 24 of Zhou et al.
pub struct Twin<'a> {
    pub kernel: &'a DMatrix<f64>,
    pub own: Vec<usize>,
    pub other: Vec<usize>,
    pub c1: f64,
    pub c3: f64,
}

impl Twin<'_> {
    /// The kernel matrix less the own class's mean row: times α, the outputs.
    pub fn centred(&self) -> DMatrix<f64> {
        let mean = self.kernel.select_rows(&self.own).row_mean();
        self.kernel.map_with_location(|_, column, entry| entry - mean[column])
    }

    pub fn weight(&self) -> f64 {
        self.c1 / self.other.len() as f64
    }
}

impl Problem for Twin<'_> {
    fn solve(&self, weights: &Vector, shifts: &Vector) -> Vector {
        let centred = self.centred();
        let (own, other) = (centred.select_rows(&self.own), centred.select_rows(&self.other));
        let weighted = other.transpose() * DMatrix::from_diagonal(weights) * self.weight();
        let matrix = own.transpose() * own + self.kernel * self.c3 + &weighted * other;
        centred * matrix.lu().solve(&(weighted * shifts.map(|shift| 1.0 - shift))).unwrap()
    }

    fn errors(&self, outputs: &Vector) -> Vector {
        outputs.select_rows(&self.other).map(|output| 1.0 - output)
    }

    fn len(&self) -> usize {
        self.other.len()
    }
}

/// An LS-SVM, by the dual system in eq. 12 of Yang et al.
pub struct Single<'a> {
    pub kernel: &'a DMatrix<f64>,
    pub targets: Vector,
    pub c: f64,
}

impl Problem for Single<'_> {
    fn solve(&self, weights: &Vector, shifts: &Vector) -> Vector {
        let rows = self.len();
        let ridge = DMatrix::from_diagonal(&weights.map(|weight| 1.0 / (self.c * weight)));
        let mut matrix = (self.kernel + ridge).resize(rows + 1, rows + 1, 1.0);
        matrix[(rows, rows)] = 0.0;
        let solution = matrix.lu().solve(&(&self.targets - shifts).push(0.0)).unwrap();
        (self.kernel * solution.rows(0, rows)).add_scalar(solution[rows])
    }

    fn errors(&self, outputs: &Vector) -> Vector {
        &self.targets - outputs
    }

    fn len(&self) -> usize {
        self.targets.len()
    }
}

pub fn quartiles(values: &Vector) -> [f64; 3] {
    let mut sorted = values.as_slice().to_vec();
    sorted.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| sorted[sorted.len() * quarter / 4])
}

/// Section 3.3.1 of Zhou et al.
pub fn quartile_weights(errors: &Vector) -> Vector {
    let [low, _, high] = quartiles(errors);
    errors.map(|error| match (error / ((high - low) / (2.0 * 0.6745))).abs() {
        ..2.5 => 1.0,
        size @ ..3.0 => (3.0 - size) / 0.5,
        _ => 1e-4,
    })
}

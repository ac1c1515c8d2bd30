//! NumPy's arrays as the library's.

use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use tinytwin::Array;
use tinytwin::internal::Coded;

/// Some different words, and each case's index among them.
type Words<'py> = (Vec<String>, PyReadonlyArray1<'py, u32>);

/// `tinytwin._data.Data`
#[derive(FromPyObject)]
pub struct Data<'py> {
    /// Rows × columns, or captures × samples × channels, in any order in memory.
    values: PyReadonlyArrayDyn<'py, f32>,
    names: Vec<String>,
    classes: Option<Words<'py>>,
    targets: Option<PyReadonlyArray1<'py, f32>>,
    groups: Option<Words<'py>>,
}

impl Data<'_> {
    /// The one copy that is made of the readings. Training fills its gaps in place.
    pub fn array(&self) -> Array {
        let (view, shape) = (self.values.as_array(), self.values.shape());
        let values = view.to_slice().map_or_else(|| view.iter().copied().collect(), Vec::from);
        let coded = |(names, codes): &Words| Coded {
            names: names.clone(),
            codes: codes.as_array().to_vec(),
        };
        let mut array = Array::new("X", shape.last().copied().unwrap_or(0), values);
        array.capture = (shape.len() == 3).then(|| shape[1]);
        array.names.clone_from(&self.names);
        array.classes = self.classes.as_ref().map(coded);
        array.targets = self.targets.as_ref().map(|targets| targets.as_array().to_vec());
        array.groups = self.groups.as_ref().map(coded);
        array
    }

    /// The readings where they lie, if they are rows of so many `columns` with none missing.
    pub fn rows(&self, columns: usize) -> Option<&[f32]> {
        let is_table = matches!(self.values.shape(), &[_, width] if width == columns);
        let values = self.values.as_array().to_slice().filter(|_| is_table)?;
        (!values.iter().any(|value| value.is_nan())).then_some(values)
    }
}

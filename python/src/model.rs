//! A model file, and all that can be asked of one.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tinytwin::internal::operations::{self, Export};
use tinytwin::internal::{DetectedEvent, Inputs, Kind, json, keywords};
use tinytwin::runtime::Prediction;
use tinytwin::{Batches, Error};

use crate::arrays::Data;
use crate::errors::raised;
use crate::exchange::{Output, Told, given, told, warnings};
use crate::work::run;

#[pyclass(frozen, module = "tinytwin._native")]
pub struct Model(pub tinytwin::Model);

/// The last sample of each window, or each row's index, and something of each answer.
type Answers<T> = (Vec<usize>, Vec<T>);
type Numbers<'py, T> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<T>>);

impl Model {
    fn answers<T: Send>(
        &self,
        py: Python,
        (data, threads): (Data, usize),
        keep: impl Fn(Prediction) -> T + Sync,
    ) -> PyResult<Answers<T>> {
        let (model, runtime) = (&self.0, self.0.runtime());
        if let Some(rows) = data.rows(runtime.input_len()).filter(|_| runtime.window().is_none()) {
            let answers = run(py, threads, None, |_| Ok(model.predict(rows, &keep)?))?;
            return Ok(((0..answers.len()).collect(), answers));
        }
        let array = data.array();
        run(py, threads, None, |_| {
            let (mut places, mut answers) = Answers::default();
            for batch in Batches::of_array(array, &model.expected())? {
                let batch = batch?;
                answers.extend(model.predict(&batch.values, &keep)?);
                places.extend(batch.places);
            }
            Ok((places, answers))
        })
    }
}

fn numbers<T: numpy::Element>(py: Python, (places, answers): Answers<T>) -> Numbers<T> {
    (PyArray1::from_vec(py, places), PyArray1::from_vec(py, answers))
}

fn share(probability: u16) -> f64 {
    f64::from(probability) / f64::from(Prediction::CERTAIN)
}

#[pymethods]
impl Model {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        tinytwin::Model::from_bytes(file).map(Self).map_err(raised)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, self.0.as_bytes()),)
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        tinytwin::Model::open(path).map(Self).map_err(raised)
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn save(&self, output: Output) -> PyResult<()> {
        output.destination(Kind::Model)?.write(self.0.as_bytes()).map_err(raised)
    }

    fn export(&self, output: Output, settings: Bound<PyDict>) -> PyResult<Vec<String>> {
        let settings = keywords::export(&given(&settings)?).map_err(raised)?;
        let mut export =
            Export::new(&settings, &output.path, output.overwrite(), Inputs::default())
                .map_err(raised)?;
        export.write(&self.0).map_err(raised)?;
        Ok(warnings(&export.diagnostics))
    }

    fn describe(&self) -> String {
        json::description(&self.0).to_string()
    }

    fn class_names(&self) -> Vec<String> {
        self.0.classes()
    }

    fn locate(&self, names: Vec<String>) -> PyResult<Option<Vec<usize>>> {
        self.0.expected().locate(&names).map_err(raised)
    }

    fn classes<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, usize>> {
        Ok(numbers(py, self.answers(py, (data, threads), |answer| answer.best_guess().class)?))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, f64>> {
        let each = |answer: Prediction| Vec::from_iter(answer.probabilities().map(share));
        let (places, answers) = self.answers(py, (data, threads), each)?;
        Ok(numbers(py, (places, answers.concat())))
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, f64>> {
        let value = |answer: Prediction| answer.value().map_or(f64::NAN, f64::from);
        Ok(numbers(py, self.answers(py, (data, threads), value)?))
    }

    fn best_guesses<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, f64>> {
        let value = |answer: Prediction| answer.best_guess().value().map_or(f64::NAN, f64::from);
        Ok(numbers(py, self.answers(py, (data, threads), value)?))
    }

    fn unknown<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, bool>> {
        Ok(numbers(py, self.answers(py, (data, threads), |answer| answer.unknown)?))
    }

    fn causes(&self, py: Python, data: Data, threads: usize) -> PyResult<Answers<String>> {
        let (runtime, causes) = (self.0.runtime(), self.0.causes());
        self.answers(py, (data, threads), |answer| causes.of(&runtime, &answer))
    }

    fn out_of_range<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        threads: usize,
    ) -> PyResult<Numbers<'py, isize>> {
        let runtime = self.0.runtime();
        let channel =
            |answer: Prediction| runtime.out_of_range(&answer).map_or(-1, |at| at as isize);
        Ok(numbers(py, self.answers(py, (data, threads), channel)?))
    }

    fn events(&self, py: Python, data: Data, threads: usize) -> PyResult<Vec<(usize, usize, f64)>> {
        let array = data.array();
        run(py, threads, None, |_| {
            let mut batches = Batches::of_array(array, &self.0.expected())?;
            let mut events = Vec::new();
            self.0.find_events(&mut batches, |_, detected| {
                let plain = |&DetectedEvent { sample, event, .. }| {
                    (sample, event.class, share(event.confidence))
                };
                events.extend(detected.iter().map(plain));
                Ok::<_, Error>(())
            })?;
            Ok(events)
        })
    }

    fn evaluate(
        &self,
        py: Python,
        data: Data,
        threads: usize,
        settings: Bound<PyDict>,
        report: Option<Output>,
        baseline: Option<(Bound<Self>, Data)>,
    ) -> PyResult<Told> {
        let settings = keywords::evaluation(&given(&settings)?).map_err(raised)?;
        let (page, array) = (report.as_ref().map(Output::page).transpose()?, data.array());
        let older = baseline.as_ref().map(|(model, _)| &model.get().0);
        // The data comes once for each model, with the columns in its order.
        let mut arrays = Vec::from_iter(baseline.as_ref().map(|(_, data)| data.array()));
        arrays.push(array);
        run(py, threads, None, |_| {
            let open = |model: &tinytwin::Model| {
                Batches::of_array(
                    arrays.pop().expect("each model is opened once"),
                    &model.expected(),
                )
            };
            let evaluation =
                operations::evaluate((&self.0, older), open, &settings, page.as_ref())?;
            evaluation.check()?;
            let told = told(json::evaluation(&evaluation), &evaluation.diagnostics);
            evaluation.written.map(|()| told)
        })
    }

    fn adapt(
        &self,
        py: Python,
        data: Data,
        settings: Bound<PyDict>,
    ) -> PyResult<(Self, Vec<String>)> {
        let (settings, array) =
            (keywords::adaptation(&given(&settings)?).map_err(raised)?, data.array());
        run(py, 1, None, |_| {
            let open = || Batches::of_array(array, &self.0.expected());
            let adapted = operations::adapt(&self.0, open, &settings)?;
            Ok((Self(adapted.model), warnings(&adapted.diagnostics)))
        })
    }
}

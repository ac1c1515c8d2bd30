//! From a model file to its [`Program`].

use tinytwin_runtime::Window;
use tinytwin_runtime::internal::adapt::Rule;
use tinytwin_runtime::internal::features::range::channel_bounds;
use tinytwin_runtime::internal::features::write_list;
use tinytwin_runtime::internal::format::anomaly::{self, Scoring};
use tinytwin_runtime::internal::format::range::NO_LIMIT;
use tinytwin_runtime::internal::format::{Arithmetic, HEADER_LEN, Message, sections};
use tinytwin_runtime::program::{Answer, Framing};

use super::{Buffers, Filtering, Program, Sampling, Step, Table};
use crate::model::Model;

/// C's tuned loops read a row in groups of four, and so up to this many bytes past the last.
const OVERREAD: usize = 3;

impl Program {
    /// Lowers a model.
    pub fn of(model: &Model) -> Self {
        let (runtime, message) = (model.runtime(), model.message());
        let (dimensions, arithmetic) = (message.dimensions(), message.arithmetic);
        let names = (0..runtime.classes()).filter_map(|class| runtime.class_name(class));
        let mut program = Self {
            steps: Vec::new(),
            constants: Vec::new(),
            buffers: Buffers { work: runtime.work_len(), ..Buffers::default() },
            classes: runtime.classes(),
            name_bytes: names.map(|name| name.len() + 1).sum(),
            learner: Rule::of(&runtime),
            file_bytes: model.as_bytes().len(),
        };
        match runtime.window() {
            Some(window) => program.take_windows(&window, model),
            None => program.take_rows(&message, runtime.bounds()),
        }
        let each = if let Arithmetic::Int(_) = arithmetic { 2 } else { 4 };
        let edges = model.section(sections::EDGES).filter(|_| !runtime.finds_anomalies());
        if let Some(edges) = edges.filter(|edges| edges.len() >= each) {
            let inputs = dimensions.used.min(edges.len() / each);
            let edges = program.table(&edges[..inputs * each]);
            program.steps.push(Step::Hold { edges, inputs });
        }

        // Rust's tuned loops read up to a header's length before a matrix, and floats are aligned.
        program.constants.resize(program.constants.len().max(HEADER_LEN).next_multiple_of(4), 0);
        let arrays = program.table(message.laid_out().1);
        program.table(&[0; OVERREAD]);
        program.steps.push(Step::Kernels { dimensions, arithmetic, arrays });
        let scoring = model.section(sections::ANOMALY).and_then(|section| section.try_into().ok());
        program.steps.extend(scoring.map(Scoring::from_bytes).map(Step::ScoreAnomalies));
        let Message { head, unit, sharpness, familiar, self_test: digest, .. } = message;
        program.steps.push(Step::Answer(Answer { head, unit, sharpness, familiar }));
        if let Some(learnt) = runtime.learnt() {
            let (constants, examples) = (learnt.rule.constants, program.table(learnt.examples));
            program.steps.push(Step::Recall { constants, classes: learnt.classes, examples });
        }
        program.steps.extend(runtime.rules().map(Step::FindEvents));
        let tests_features = runtime.window().is_some_and(|window| window.is_listed());
        program.steps.push(Step::SelfTest { digest, tests_features });

        let (outputs, sums) = match arithmetic {
            _ if runtime.finds_anomalies() => (anomaly::OUTPUTS, anomaly::OUTPUTS),
            Arithmetic::Int(layout) => {
                (dimensions.outputs, dimensions.outputs * usize::from(layout.coefficient_bytes))
            }
            Arithmetic::Float(_) => (dimensions.outputs, dimensions.outputs),
        };
        let room = sums.max(runtime.learnt().map_or(0, |learnt| learnt.classes));
        program.buffers = Buffers { outputs, sums, room, ..program.buffers };
        program
    }

    fn table(&mut self, bytes: &[u8]) -> Table {
        self.constants.extend(bytes);
        self.constants.len() - bytes.len()..self.constants.len()
    }

    fn take_rows(&mut self, message: &Message, (bounds, usual_limit): (&[u8], u8)) {
        let mask = self.table(message.mask);
        self.steps.push(Step::Select { inputs: message.inputs as usize, mask });
        if !bounds.is_empty() || usual_limit != NO_LIMIT {
            let bounds = self.table(&bounds[..bounds.len().min(message.dimensions().used)]);
            self.steps.push(Step::CheckRange { bounds, usual_limit, channels: 0 });
        }
    }

    fn take_windows(&mut self, window: &Window, model: &Model) {
        let (message, bounds) = (model.message(), model.runtime().bounds().0);
        let frame = window.frame();
        let [length, hop] = [window.length(), window.hop()].map(|samples| (samples / frame) as u16);
        let framing =
            Framing { length, hop, stride: window.stride() as u8, halvings: window.halvings() };
        // The field is the length, the hop and two counts, then shifts, groups and offsets.
        let (shifts, rest) = message.window[6..].split_at(window.channels());
        let kept = Vec::from_iter((0..window.kept_channels()).map(|at| window.kept(at) as u8));
        let [shifts, offsets, kept] =
            [shifts, &rest[window.groups().len()..], &kept].map(|bytes| self.table(bytes));
        let thinning = window.learnt_filters().map_or(1, |filters| filters.thinning());
        self.steps.push(Step::Sample(Sampling { framing, frame, shifts, offsets, kept, thinning }));
        if let Some(bands) = window.sound() {
            let edges = self.table(bands.edges());
            self.steps.push(Step::Hear(edges));
            (self.buffers.frame, self.buffers.whole) = (frame, window.whole_len());
            self.buffers.work -= window.whole_len();
        }
        if let Some((_, probed)) = channel_bounds(window, bounds) {
            let bounds = self.table(&bounds[..1 + size_of_val(probed)]);
            self.steps.push(Step::CheckRange {
                bounds,
                usual_limit: NO_LIMIT,
                channels: probed.len(),
            });
        }

        if let Some(filters) = window.learnt_filters() {
            // The layers, which end the section, are aligned to words.
            let len = filters.as_bytes().len();
            self.constants.resize((self.constants.len() + len).next_multiple_of(4) - len, 0);
            let (section, magnitudes) =
                (self.table(filters.as_bytes()), filters.magnitudes().len());
            let layers = filters
                .layers(window.kept_channels())
                .map(|layer| (layer.header(), layer.inputs))
                .collect();
            let (features, words) = (filters.features(), filters.words());
            self.steps.push(Step::Filter(Filtering {
                section,
                magnitudes,
                layers,
                features,
                words,
            }));
            self.buffers.scratch = if window.sound().is_some() { 0 } else { words };
        }

        // The features are listed, even if the model selects them from the catalogue.
        let (features, mut list) = (Vec::from_iter(window.selected(message.mask)), Vec::new());
        write_list(&features, |bytes| list.extend_from_slice(bytes));
        let spare = features.iter().map(|feature| feature.spare_len(window.kept_length())).max();
        let (list, catalogue) =
            (self.table(&list), if window.is_listed() { 0 } else { window.catalogue_len() });
        self.steps.extend((!features.is_empty()).then_some(Step::Measure {
            list,
            features,
            catalogue,
        }));

        let share = model.section(sections::SLACK).and_then(<[u8]>::first).unwrap_or(&u8::MAX);
        let samples = (window.hop() * usize::from(*share)).div_ceil(u8::MAX.into());
        self.buffers.slack = samples.min(window.length());
        // Where windows do not overlap, those samples can start and end within a block.
        let block = frame * window.block();
        let slack = (self.buffers.slack + 2 * block - 2) / block;
        let slack = (slack + 2 * thinning - 2) / thinning;
        self.buffers.stream = window.stream_len();
        self.buffers.front = window.stream_len() - window.ring_len();
        self.buffers.inbox = window.stream_len() + slack * window.kept_channels();
        self.buffers.scratch =
            self.buffers.scratch.max(window.kept_length().div_ceil(2) + spare.unwrap_or(0));
    }
}

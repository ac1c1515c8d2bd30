//! A model as the constants that stand in for `c/format/fields.h`, and the parts of the runtime that it needs.

use std::collections::HashSet;
use std::fmt::{Display, Write};

use tinytwin_runtime::internal::TaskHead;
use tinytwin_runtime::internal::adapt::{Constants, Learnt, Rule};
use tinytwin_runtime::internal::features::range::channel_bounds;
use tinytwin_runtime::internal::features::{Feature, Kind, Source, Window, write_list};
use tinytwin_runtime::internal::format::anomaly::{self, Scoring};
use tinytwin_runtime::internal::format::range::NO_LIMIT;
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Head, Kernel, Message};

use crate::model::Model;

/// The tuned loops read a row in groups of four, and so up to this many bytes past the last.
const OVERREAD: usize = 3;

#[derive(Default)]
pub(super) struct Fields {
    /// The `TT_HAS_` macros that hold, without that start.
    pub has: HashSet<String>,
    /// A `#define` for each field.
    pub definitions: String,
    /// The one table that the fields point into.
    pub bytes: Vec<u8>,
    /// The numbers in an answer of the model as it was trained.
    pub outputs: usize,
    /// The sums that make the outputs: one for each byte of a coefficient.
    sums: usize,
    /// The words for the sums, or for the scores that learnt examples give.
    pub room: usize,
    /// The words that computing a window's features takes.
    pub scratch: usize,
}

impl Fields {
    pub fn of(model: &Model) -> Self {
        let (mut fields, runtime, message) = (Self::default(), model.runtime(), model.message());
        fields.arithmetic(&message);
        fields.answer(&message);
        fields.word("checksum", runtime.checksum());
        fields.count("readings", runtime.input_len());
        let window = runtime.window();
        fields.count("channels", window.map_or(runtime.input_len(), |window| window.channels()));
        // The features of a window are listed, even if the model selects them from the catalogue.
        let mask = if window.is_some() { &[] } else { message.mask };
        fields.set("is_masked", !mask.is_empty()).array("mask", mask);
        window.iter().for_each(|window| fields.window(window, &message));
        let head = runtime.head();
        let has_events = matches!(head, TaskHead::Events(_)) && window.is_some();
        fields.set("has_events", has_events);
        match head {
            TaskHead::Events(head) if has_events => fields.events(head.rules),
            TaskHead::Anomalies(head) => fields.anomaly(head.scoring()),
            _ => {}
        }
        fields.range(model);
        fields.room = fields.sums.max(runtime.learnt().map_or(0, |learnt| learnt.classes));
        fields.learning(&runtime);
        let Self { outputs, sums, room, scratch, .. } = fields;
        fields.count("outputs", outputs).count("sums", sums).count("room", room);
        fields.count("scratch", scratch);
        fields
    }

    fn arithmetic(&mut self, message: &Message) {
        let Dimensions { used, dims, rank, outputs, metric } = message.dimensions();
        let (places, arrays) = message.laid_out();
        self.count("used", used).count("dims", dims).count("rank", rank);
        (self.outputs, self.sums) = (outputs, outputs);
        self.count("metric", metric as u8);
        self.bytes.extend(arrays);
        self.place("weights", places.metric.start).place("biases", places.biases.start);
        match message.arithmetic {
            Arithmetic::Int(layout) => {
                self.bytes.extend([0; OVERREAD]);
                self.need("INT", true).set("is_float", false);
                self.sums *= usize::from(layout.coefficient_bytes);
                self.count("own_shifts", layout.own_shifts);
                self.count("offset_bytes", layout.offset_bytes);
                self.count("metric_shift", layout.metric_shift);
                self.count("distance_shift", layout.distance_shift);
                self.place("shifts", places.shifts.start).place("offsets", places.offsets.start);
                self.place("basis", places.basis.start).place("widths", places.widths.start);
                self.place("coefficients", places.coefficients.start);
            }
            Arithmetic::Float(layout) => {
                let (kernel, degree) = match layout.kernel {
                    Kernel::Gaussian => ("TT_GAUSSIAN", 0),
                    Kernel::Linear => ("TT_LINEAR", 0),
                    Kernel::Polynomial { degree } => ("TT_POLYNOMIAL", degree),
                };
                self.need("F32", true).set("is_float", true);
                self.set("kernel", kernel).count("degree", degree);
                self.word("limit", layout.limit.to_bits());
                self.place("scaling", places.scaling.start).place("records", places.records.start);
            }
        }
    }

    fn answer(&mut self, message: &Message) {
        let Message { head, familiar, sharpness, unit, .. } = *message;
        let name = match head {
            Head::Twin { .. } => "TT_TWIN",
            Head::Folded { .. } => "TT_FOLDED",
            Head::Regression { offset } => {
                self.need("VALUE", true).word("unit", unit.to_bits());
                self.word("value_offset", offset.to_bits());
                "TT_REGRESSION"
            }
        };
        self.set("head", name).set("own_classes", head.classes());
        self.need("CLASSES", head.classes() > 0);
        self.count("sharpness_shift", sharpness.shift).count("sharpness_rate", sharpness.rate);
        self.word("max_reach", familiar.max_reach).word("min_support", familiar.min_support);
        // C has no negative literals, and 2³¹ does not fit the type. No score is that low.
        self.set("min_score", format_args!("(INT32_C({}))", familiar.min_score.max(-i32::MAX)));
        self.count("self_test", u16::from_le_bytes(message.self_test));
    }

    fn window(&mut self, window: &Window, message: &Message) {
        self.need("WINDOW", true).count("length", window.length()).count("hop", window.hop());
        self.count("stride", window.stride()).count("halvings", window.halvings());
        let (length, channels) = (window.kept_length(), window.channels());
        self.count("kept_length", length).count("kept_channels", window.kept_channels());
        let kept: Vec<u8> = (0..window.kept_channels()).map(|at| window.kept(at) as u8).collect();
        let picks = !kept.iter().map(|&channel| usize::from(channel)).eq(0..kept.len());
        self.set("picks_channels", picks).array("kept", if picks { &kept } else { &[] });
        // The field is the length, the hop and two counts, then shifts, groups and offsets.
        let (shifts, rest) = message.window[6..].split_at(channels);
        let offsets = &rest[window.groups().len()..];
        self.array("channel_shifts", shifts).array("channel_offsets", offsets);
        self.set("has_channel_offsets", window.has_offsets());

        let (features, mut list) = (Vec::from_iter(window.selected(message.mask)), Vec::new());
        write_list(&features, |bytes| list.extend_from_slice(bytes));
        self.set("is_listed", window.is_listed()).array("list", &list);
        let spare = features.iter().map(|feature| feature.spare_len(length)).max().unwrap_or(0);
        for Feature { source, level, kind, .. } in features {
            self.need(&kind.about().name.to_uppercase(), true);
            self.need("STATISTICS", kind <= Kind::Segment).need("LEVELS", level > 0);
            self.need("MAGNITUDES", matches!(source, Source::Magnitude(_)));
            self.need("PAIRS", matches!(source, Source::Sum(..) | Source::Difference(..)));
        }
        self.scratch = length.div_ceil(2) + spare;
    }

    fn events(&mut self, rules: Rules) {
        let Rules { background, gate, smoothing, active, fade, enough, ample, rest } = rules;
        self.need("EVENTS", true).set("background", background);
        self.count("gate_channels", gate.channels).count("gate_range", gate.range);
        self.count("smoothing", smoothing).count("active", active).count("fade", fade);
        self.count("enough", enough).count("ample", ample).count("rest", rest);
    }

    fn anomaly(&mut self, Scoring { gain, emphasis }: Scoring) {
        self.need("ANOMALY", true).set("finds_anomalies", true);
        self.count("gain", gain).count("emphasis", emphasis);
        (self.outputs, self.sums) = (anomaly::OUTPUTS, anomaly::OUTPUTS);
    }

    fn range(&mut self, model: &Model) {
        let (runtime, message) = (model.runtime(), model.message());
        let ((bounds, usual), used) = (runtime.bounds(), message.dimensions().used);
        let read = match runtime.window() {
            Some(window) => channel_bounds(&window, bounds).map_or(0, |(_, all)| 1 + 4 * all.len()),
            None => bounds.len().min(used),
        };
        let is_bounded = runtime.window().is_none() && (read > 0 || usual != NO_LIMIT);
        self.need("LIMITS", is_bounded).need("PROBES", runtime.window().is_some() && read > 0);
        self.array("bounds", &bounds[..read]).count("bounds_len", read).count("usual_limit", usual);
        let (edges, count) = model.edges();
        self.need("EDGES", count > 0).array("edges", edges).count("edge_count", count);
    }

    fn learning(&mut self, model: &tinytwin_runtime::Model) {
        self.set("classes", model.classes()).set("has_learnt", model.learnt().is_some());
        let Some(rule) = Rule::of(model) else { return };
        let Constants { decay, base, trust, floor } = rule.constants;
        self.need("LEARNER", true).count("base", base).count("trust", trust).count("floor", floor);
        self.count("example_shift", decay.shift).count("example_rate", decay.rate);
        if let Some(Learnt { examples, .. }) = model.learnt() {
            self.need("LEARNT", true).array("examples", examples);
            self.count("example_count", examples.len() / rule.example_len());
        }
    }

    fn need(&mut self, part: &str, is_needed: bool) -> &mut Self {
        self.has.extend(is_needed.then(|| part.into()));
        self
    }

    fn set(&mut self, field: &str, value: impl Display) -> &mut Self {
        writeln!(self.definitions, "#define TT_IS_{field} {value}").expect("a string grows");
        self
    }

    /// A number below 2¹⁶.
    fn count(&mut self, field: &str, value: impl Into<usize>) -> &mut Self {
        self.set(field, format_args!("{}u", value.into()))
    }

    fn word(&mut self, field: &str, value: u32) -> &mut Self {
        self.set(field, format_args!("UINT32_C({value:#010X})"))
    }

    fn place(&mut self, field: &str, start: usize) -> &mut Self {
        self.set(field, format_args!("(tt_bytes + {start})"))
    }

    /// An empty one is never read. It points at the table's start, where no compiler suspects it.
    fn array(&mut self, field: &str, bytes: &[u8]) -> &mut Self {
        let start = if bytes.is_empty() { 0 } else { self.bytes.len() };
        self.bytes.extend(bytes);
        self.place(field, start)
    }
}

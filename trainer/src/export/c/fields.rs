//! A program's steps as the constants that stand in for `c/format/fields.h`.

use std::fmt::{Display, Write};

use tinytwin_runtime::internal::adapt::Constants;
use tinytwin_runtime::internal::format::anomaly::Scoring;
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Head, Kernel, Layout};
use tinytwin_runtime::program::{Answer, Framing};

use crate::program::{Buffers, Filtering, Part, Program, Sampling, Step, Table};

/// A `#define` for each part of the runtime, and for each field that those parts read.
pub(super) fn definitions(program: &Program, checksum: u32) -> String {
    let (mut fields, parts) =
        (Fields(String::from("#define TT_HAS_CATALOGUE 0\n")), program.parts());
    for part in Part::all() {
        let name = if let Part::Measure(kind) = part {
            kind.about().name.into()
        } else {
            format!("{part:?}")
        };
        fields.0 += &format!(
            "#define TT_HAS_{} {}\n",
            name.to_uppercase(),
            u8::from(parts.contains(&part))
        );
    }
    let Buffers { frame, whole, front, scratch, outputs, sums, room, .. } = program.buffers;
    fields.word("checksum", checksum).count("scratch", scratch);
    fields.count("frame", frame).count("whole", whole);
    fields
        .count("front", front)
        .count("pooled", program.filtering().map_or(0, |filtering| filtering.features));
    fields.count("outputs", outputs).count("sums", sums).count("room", room);
    fields.set("classes", program.classes).set("has_learnt", parts.contains(&Part::Learnt));
    fields.set("has_events", program.rules().is_some() && program.sampling().is_some());
    if let Some(Constants { decay, base, trust, floor }) =
        program.learner.map(|rule| rule.constants)
    {
        fields.count("base", base).count("trust", trust).count("floor", floor);
        fields.count("example_shift", decay.shift).count("example_rate", decay.rate);
    }
    program.steps.iter().for_each(|step| fields.step(program, step));
    fields.0
}

struct Fields(String);

impl Fields {
    fn step(&mut self, program: &Program, step: &Step) {
        match step {
            Step::Sample(sampling) => self.sampling(sampling, &program.constants),
            Step::Hear(edges) => {
                self.table("band_edges", edges).count("band_channels", edges.len())
            }
            Step::ScaleCounts(gains) => {
                let gains = gains
                    .iter()
                    .map(|gain| format!("{{{}u, {}u, {}u}}", gain.whole, gain.fraction, gain.most));
                self.set("gains", format_args!("{{{}}}", Vec::from_iter(gains).join(", ")))
            }
            Step::Select { inputs, mask } => {
                self.count("readings", *inputs).count("channels", *inputs);
                self.set("is_masked", !mask.is_empty()).table("mask", mask)
            }
            Step::CheckRange { bounds, usual_limit, .. } => self
                .table("bounds", bounds)
                .count("bounds_len", bounds.len())
                .count("usual_limit", *usual_limit),
            Step::Filter(filtering) => self.filtering(filtering, &program.constants),
            Step::Measure { list, .. } => self.table("list", list),
            Step::Hold { edges, inputs } => self.table("edges", edges).count("edge_count", *inputs),
            Step::Kernels { dimensions, arithmetic, arrays } => {
                self.kernels(*dimensions, *arithmetic, arrays.start)
            }
            Step::ScoreAnomalies(Scoring { gain, emphasis }) => {
                self.set("finds_anomalies", true).count("gain", *gain).count("emphasis", *emphasis)
            }
            Step::Answer(answer) => self.answer(*answer),
            Step::Recall { examples, .. } => {
                let each = program.learner.map_or(1, |rule| rule.example_len());
                self.table("examples", examples).count("example_count", examples.len() / each)
            }
            Step::FindEvents(rules) => self.events(*rules),
            Step::SelfTest { digest, tests_features } => self
                .count("self_test", u16::from_le_bytes(*digest))
                .set("is_listed", tests_features),
        };
    }

    fn sampling(&mut self, sampling: &Sampling, constants: &[u8]) -> &mut Self {
        let Sampling {
            framing: Framing { length, hop, stride, halvings },
            shifts,
            offsets,
            kept,
            thinning,
            frame,
        } = sampling;
        self.count("readings", usize::from(*length) * frame * shifts.len())
            .count("channels", shifts.len());
        self.count("length", *length)
            .count("hop", *hop)
            .count("stride", *stride)
            .count("halvings", *halvings);
        self.count("kept_length", sampling.kept_length()).count("kept_channels", kept.len());
        self.count("frames", sampling.frames())
            .count("thinning", *thinning)
            .count("phase", (sampling.frames() - 1) % thinning);
        let picks =
            !constants[kept.clone()].iter().map(|&channel| usize::from(channel)).eq(0..kept.len());
        self.set("picks_channels", picks).table("kept", kept);
        self.table("channel_shifts", shifts).table("channel_offsets", offsets);
        self.set("has_channel_offsets", !offsets.is_empty())
            .set("is_masked", false)
            .table("mask", &(0..0))
    }

    fn filtering(
        &mut self,
        Filtering { section, words, .. }: &Filtering,
        constants: &[u8],
    ) -> &mut Self {
        // The section starts with the thinning, and the lengths of the magnitudes and of the mask.
        let [magnitudes, mask] = [1, 2].map(|at| usize::from(constants[section.start + at]));
        let [first, second, layers] =
            [0, magnitudes, magnitudes + mask].map(|at| section.start + 3 + at);
        self.table("magnitudes", &(first..second)).count("magnitude_count", magnitudes);
        self.table("pool_mask", &(second..layers)).count("pool_mask_len", mask);
        self.table("layers", &(layers..section.end))
            .table("layers_end", &(section.end..section.end + 1));
        self.count("filter_words", *words)
    }

    fn kernels(
        &mut self,
        dimensions: Dimensions,
        arithmetic: Arithmetic,
        start: usize,
    ) -> &mut Self {
        let (Dimensions { used, dims, rank, metric, .. }, at) =
            (dimensions, Layout::new(dimensions, arithmetic));
        self.count("used", used)
            .count("dims", dims)
            .count("rank", rank)
            .count("metric", metric as u8);
        let mut arrays = vec![("weights", at.metric), ("biases", at.biases)];
        match arithmetic {
            Arithmetic::Int(layout) => {
                self.set("is_float", false)
                    .count("own_shifts", layout.own_shifts)
                    .count("offset_bytes", layout.offset_bytes);
                self.count("metric_shift", layout.metric_shift)
                    .count("distance_shift", layout.distance_shift);
                arrays.extend([
                    ("shifts", at.shifts),
                    ("offsets", at.offsets),
                    ("basis", at.basis),
                    ("widths", at.widths),
                    ("coefficients", at.coefficients),
                ]);
            }
            Arithmetic::Float(layout) => {
                let (kernel, degree) = match layout.kernel {
                    Kernel::Gaussian => ("TT_GAUSSIAN", 0),
                    Kernel::Linear => ("TT_LINEAR", 0),
                    Kernel::Polynomial { degree } => ("TT_POLYNOMIAL", degree),
                };
                self.set("is_float", true)
                    .set("kernel", kernel)
                    .count("degree", degree)
                    .word("limit", layout.limit.to_bits());
                arrays.extend([("scaling", at.scaling), ("records", at.records)]);
            }
        }
        arrays.into_iter().fold(self, |fields, (field, place)| {
            fields.table(field, &(start + place.start..start + place.end))
        })
    }

    fn answer(&mut self, Answer { head, unit, sharpness, familiar }: Answer) -> &mut Self {
        let name = match head {
            Head::Twin { .. } => "TT_TWIN",
            Head::Folded { .. } => "TT_FOLDED",
            Head::Regression { offset } => {
                self.word("unit", unit.to_bits()).word("value_offset", offset.to_bits());
                "TT_REGRESSION"
            }
        };
        self.set("head", name).set("own_classes", head.classes());
        self.count("sharpness_shift", sharpness.shift).count("sharpness_rate", sharpness.rate);
        self.word("max_reach", familiar.max_reach).word("min_support", familiar.min_support);
        // C has no negative literals, and 2³¹ does not fit the type. No score is that low.
        self.set("min_score", format_args!("(INT32_C({}))", familiar.min_score.max(-i32::MAX)))
    }

    fn events(&mut self, rules: Rules) -> &mut Self {
        let Rules { background, gate, smoothing, active, fade, enough, ample, rest } = rules;
        self.set("background", background)
            .count("gate_channels", gate.channels)
            .count("gate_range", gate.range);
        self.count("smoothing", smoothing).count("active", active).count("fade", fade);
        self.count("enough", enough).count("ample", ample).count("rest", rest)
    }

    fn set(&mut self, field: &str, value: impl Display) -> &mut Self {
        writeln!(self.0, "#define TT_IS_{field} {value}").expect("a string grows");
        self
    }

    fn count(&mut self, field: &str, value: impl Into<usize>) -> &mut Self {
        self.set(field, format_args!("{}u", value.into()))
    }

    fn word(&mut self, field: &str, value: u32) -> &mut Self {
        self.set(field, format_args!("UINT32_C({value:#010X})"))
    }

    /// An empty one is never read. It points at the constants' start, where no compiler suspects it.
    fn table(&mut self, field: &str, table: &Table) -> &mut Self {
        self.set(
            field,
            format_args!("(tt_bytes + {})", if table.is_empty() { 0 } else { table.start }),
        )
    }
}

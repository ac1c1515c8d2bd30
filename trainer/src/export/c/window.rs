//! What the templates need to know of a model's window and its features.

use tinytwin_runtime::features::{Feature, KINDS, Kind, Source, Window, write_list};
use tinytwin_runtime::format::Message;
use tinytwin_runtime::format::rules::Rules;

use super::Header;

/// Each keeps only what the model's features need.
pub(super) const TEMPLATES: [&str; 8] = [
    include_str!("signal.h"),
    include_str!("statistics.h"),
    include_str!("spectrum.h"),
    include_str!("taps.h"),
    include_str!("sources.h"),
    include_str!("events.h"),
    include_str!("window.h"),
    include_str!("stream.h"),
];

impl Header {
    /// Returns the bytes in the array that computing the features takes.
    pub(super) fn describe_window(
        &mut self,
        window: &Window,
        message: &Message,
        rules: Option<Rules>,
    ) -> usize {
        rules.into_iter().for_each(|rules| self.describe_events(rules));
        self.describe_stream(window, message.window);
        let features: Vec<Feature> = window.selected(message.mask).collect();
        self.describe_features(&features, rules.is_some());
        let length = window.kept_length();
        let spare = features.iter().map(|feature| 2 * feature.spare_len(length)).max().unwrap_or(0);
        self.template.set("spare", spare).flag("listed", window.is_listed());
        size_of::<i16>() * (length + spare)
    }

    fn describe_events(&mut self, rules: Rules) {
        let Rules { background, gate, smoothing, active, fade, enough, ample, rest } = rules;
        self.template
            .flag("gate", gate.range > 0)
            .set("gate_channels", gate.channels)
            .set("gate_range", gate.range);
        self.template
            .set("background", background)
            .set("smoothing", smoothing)
            .set("active", active)
            .set("fade", fade)
            .set("enough", enough)
            .set("ample", ample)
            .set("rest", rest);
    }

    fn describe_stream(&mut self, window: &Window, field: &[u8]) {
        let (channels, halvings) = (window.channels(), window.halvings());
        let kept = || (0..window.kept_channels()).map(|place| window.kept(place));
        let dropped = !kept().eq(0..channels);
        if dropped {
            self.tables.add("kept", kept().map(|channel| channel as u8));
        }
        // The field is the length, the hop and two counts, then shifts, groups and offsets.
        let (shifts, rest) = field[6..].split_at(channels);
        let offsets = rest[window.groups().len()..].as_chunks().0;
        let offset = |channel: usize| offsets.get(channel).copied().map_or(0, i16::from_le_bytes);
        let has_offsets = kept().any(|channel| offset(channel) != 0);
        self.tables.add("channel_shifts", kept().map(|channel| shifts[channel] as i8));
        if has_offsets {
            self.tables.add("channel_offsets", kept().map(offset));
        }
        self.template
            .set("length", window.length())
            .set("hop", window.hop())
            .set("slack", window.hop().min(window.length()))
            .set("channels", channels)
            .set("halvings", halvings)
            .set("stride", window.stride())
            .set("kept_channels", window.kept_channels())
            .set("kept_length", window.kept_length())
            .set("stream_len", window.stream_len())
            .flag("halved", halvings > 0)
            .flag("dropped_channels", dropped)
            .flag("channel_offsets", has_offsets);
    }

    /// A model that selects from the catalogue gets a list too.
    fn describe_features(&mut self, features: &[Feature], has_gate: bool) {
        let mut list = Vec::new();
        write_list(features, |bytes| list.extend_from_slice(bytes));
        self.tables.add("list", list.into_iter());

        let mut constants = Vec::new();
        for about in KINDS {
            let is_used = features.iter().any(|feature| feature.kind == about.kind);
            self.template.flag(about.name, is_used);
            let constant =
                format!("    MODEL_TT_{} = {}", about.name.to_uppercase(), about.kind as u8);
            constants.extend(is_used.then_some(constant));
        }
        let constants = self.template.render(&constants.join(",\n"));
        let any = |test: fn(&Feature) -> bool| features.iter().any(test);
        self.template
            .set("kind_constants", constants)
            .flag("statistics", any(|f| f.kind <= Kind::Segment))
            .flag("parts", any(|f| !f.kind.is_spectral() && f.kind != Kind::Correlation))
            .flag("levels", any(|f| f.level > 0))
            .flag(
                "channels",
                any(|f| matches!(f.source, Source::Channel(_)) || f.kind == Kind::Correlation)
                    || has_gate,
            )
            .flag("magnitudes", any(|f| matches!(f.source, Source::Magnitude(_))))
            .flag("sums", any(|f| matches!(f.source, Source::Sum(..))))
            .flag("differences", any(|f| matches!(f.source, Source::Difference(..))));
    }
}

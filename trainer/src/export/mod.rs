//! A model in the forms that a firmware project takes: source code, or an image for a flash slot.
//!
//! ```no_run
//! use tinytwin::{Model, export};
//!
//! let model = Model::open("pump.model")?;
//! let header = export::c_header(&model, &"pump".parse()?);
//! let image = export::uf2(&model, 0x101F_0000, "rp2040".parse()?)?;
//! # Ok::<(), tinytwin::Error>(())
//! ```

mod arduino;
mod c;
mod family;
mod image;
mod names;
mod rust;

use crate::diagnostic::SettingError;
use crate::model::Model;
use crate::program::Program;
pub use crate::program::Scales;
pub use arduino::arduino_library;
pub(crate) use arduino::library as arduino_name;
pub use c::c_header;
pub use family::Family;
pub use image::{intel_hex, uf2};
pub use names::Name;
pub use rust::rust_module;

/// A model that is to be printed as source code.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    model: &'a Model,
    program: Program,
    /// Of each channel, if integer readings are a sensor's counts.
    scales: Vec<f32>,
}

impl<'a> From<&'a Model> for Source<'a> {
    fn from(model: &'a Model) -> Self {
        Self { model, program: Program::of(model), scales: Vec::new() }
    }
}

impl Source<'_> {
    /// Takes integer readings as a sensor's counts, each worth its channel's scale.
    pub fn scaled(mut self, scales: &Scales) -> Result<Self, SettingError> {
        self.scales = self.program.scale_counts(scales)?;
        Ok(self)
    }
}

/// The release that exported files say that they come from.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A template's text, with the last line break that askama drops.
///
/// In these templates a tag has a line of its own. `{%-` removes the line break before it, and `{%~`
/// keeps a blank line there.
fn render(template: impl askama::Template) -> String {
    template.render().expect("strings and numbers always format") + "\n"
}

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

pub use arduino::arduino_library;
pub use c::{C_CORES, CCost, c_costs, c_header, c_parts};
pub use family::Family;
pub use image::{intel_hex, uf2};
pub use names::Name;
pub use rust::rust_module;

/// The release that exported files say that they come from.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A template's text, with the last line break that askama drops.
///
/// In these templates a tag has a line of its own. `{%-` removes the line break before it, and `{%~`
/// keeps a blank line there.
fn render(template: impl askama::Template) -> String {
    template.render().expect("strings and numbers always format") + "\n"
}

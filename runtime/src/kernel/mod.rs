//! From features to outputs: the sum of kernels, in integers or in `f32`.

#[cfg(feature = "f32")]
pub(crate) mod float;
#[cfg(feature = "int")]
pub(crate) mod int;

use crate::error::Error;
use crate::format::shape::Shape;
use crate::format::{Arithmetic, Message, NoveltyMeasures};
use crate::reading::Convert;

/// A model's arrays, in either arithmetic. Methods take the shape that [`Body::load`] checked.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body<'a> {
    #[cfg(feature = "int")]
    Int(int::IntModel<'a>),
    #[cfg(feature = "f32")]
    Float(float::FloatModel<'a>),
}

/// Calls a method that both arithmetics have, on whichever this is.
macro_rules! either {
    ($body:ident.$method:ident($($argument:expr),*)) => {
        match $body {
            #[cfg(feature = "int")]
            Self::Int(body) => body.$method($($argument),*),
            #[cfg(feature = "f32")]
            Self::Float(body) => body.$method($($argument),*),
        }
    };
}

impl<'a> Body<'a> {
    /// `None` unless the arrays suit the shape. Fails if this build lacks the model's arithmetic.
    #[inline(always)]
    pub fn load(
        shape: &Shape,
        message: &Message<'a>,
        file: &'a [u8],
    ) -> Result<Option<Self>, Error> {
        Ok(match message.arithmetic {
            #[cfg(feature = "int")]
            Arithmetic::Int(layout) => {
                int::IntModel::new(shape, layout, file, message.arrays.len()).map(Self::Int)
            }
            #[cfg(not(feature = "int"))]
            Arithmetic::Int(_) => return Err(Error::Disabled(crate::error::Feature::Int)),
            #[cfg(feature = "f32")]
            Arithmetic::Float(layout) => {
                float::FloatModel::new(shape, layout, file, message.arrays).map(Self::Float)
            }
            #[cfg(not(feature = "f32"))]
            Arithmetic::Float(_) => return Err(Error::Disabled(crate::error::Feature::F32)),
        })
    }

    #[cfg(any(feature = "anomaly", feature = "adapt"))]
    #[inline(always)]
    pub fn as_int(&self) -> Option<&int::IntModel<'a>> {
        match self {
            Self::Int(body) => Some(body),
            #[cfg(feature = "f32")]
            Self::Float(_) => None,
        }
    }

    /// The whole model, which the arrays lie in.
    #[inline(always)]
    pub fn file(&self) -> &'a [u8] {
        either!(self.file())
    }

    /// Scales the used inputs into the work buffer. Fails if one is not finite.
    #[inline(always)]
    pub fn scale<R: Convert>(&self, shape: &Shape, inputs: &[R], work: &mut [i32]) -> Option<()> {
        either!(self.scale(shape, inputs, work))
    }

    /// Turns the scaled inputs into outputs, at the start of the work buffer.
    #[inline(always)]
    pub fn evaluate(&self, shape: &Shape, work: &mut [i32]) -> Option<NoveltyMeasures> {
        either!(self.evaluate(shape, work))
    }

    /// The reading that the `index`th used input scales to zero.
    #[inline(always)]
    pub fn centre(&self, index: usize) -> Option<f32> {
        either!(self.centre(index))
    }

    /// Puts made-up scaled inputs into the work buffer, for the self-test.
    #[inline(always)]
    pub fn probe(&self, shape: &Shape, next: impl FnMut() -> i16, work: &mut [i32]) -> Option<()> {
        match self {
            #[cfg(feature = "int")]
            Self::Int(body) => body.probe(shape, next, work),
            #[cfg(feature = "f32")]
            Self::Float(_) => float::FloatModel::probe(shape, next, work),
        }
    }

    #[inline(always)]
    #[cfg_attr(not(feature = "f32"), expect(unused_variables))]
    pub fn work_len(&self, shape: &Shape) -> usize {
        match self {
            #[cfg(feature = "int")]
            Self::Int(body) => body.work_len(),
            #[cfg(feature = "f32")]
            Self::Float(_) => float::FloatModel::work_len(shape),
        }
    }
}

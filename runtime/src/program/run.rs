//! Running a [`Program`](super::Program): on a whole input, on a stream, and through an inbox.

use core::marker::PhantomData;
use core::ops::Deref;
use core::sync::atomic::AtomicI16;

use super::{Arrays, Steps};
use crate::adapt::Learnt;
use crate::error::Error;
use crate::features::{
    Cursor, Front, Gain, Inbox, Needs, Pace, Ring, Window, answer_whole, each_sample,
};
use crate::format::rules::Rules;
use crate::format::shape::Shape;
use crate::head::Head;
use crate::head::anomalies::{self, Cause, Scorer};
use crate::head::events::Events;
use crate::head::prediction::Prediction;
use crate::kernel::Body;
use crate::reading::{self, Reading};
use crate::view::View;
use crate::{predict, self_test};

/// The model that `P` names. It takes no memory.
#[derive(Debug)]
pub struct Fixed<P>(PhantomData<P>);

impl<P> Clone for Fixed<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Fixed<P> {}

impl<P: Steps> View<'static> for Fixed<P> {
    type Front = FixedWindow<P>;

    #[inline(always)]
    fn front(self) -> Option<Self::Front> {
        const { P::PROGRAM.window.length > 0 }.then_some(FixedWindow(self))
    }

    #[inline(always)]
    fn shape(self) -> &'static Shape<'static> {
        &P::PROGRAM.shape
    }

    #[inline(always)]
    fn edges(self) -> &'static [u8] {
        P::PROGRAM.edges
    }

    #[inline(always)]
    fn body(self) -> Body<'static> {
        const {
            match P::PROGRAM.arrays.as_ref().expect("a program has kernels") {
                Arrays::Int(arrays) => Body::Int(arrays),
                Arrays::Float(arrays) => Body::Float(arrays),
            }
        }
    }

    #[inline(always)]
    fn head(self) -> &'static Head {
        &P::PROGRAM.head
    }

    #[inline(always)]
    fn rules(self) -> Option<&'static Rules> {
        const { P::PROGRAM.rules.as_ref() }
    }

    #[inline(always)]
    fn scorer(self) -> Option<Scorer> {
        const { P::PROGRAM.scorer }
    }

    #[inline(always)]
    fn learnt(self) -> Option<&'static Learnt<'static>> {
        // A copy of its own, or passing it on would put the whole program in flash.
        const { &{ P::PROGRAM.learnt } }.as_ref()
    }

    #[inline(always)]
    fn work_len(self) -> usize {
        P::PROGRAM.work_len
    }
}

/// The window of the model that `P` names.
pub(crate) struct FixedWindow<P>(Fixed<P>);

impl<P> Clone for FixedWindow<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for FixedWindow<P> {}

impl<P: Steps> Deref for FixedWindow<P> {
    type Target = Window<'static>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &P::PROGRAM.window
    }
}

impl<P: Steps> Front<'static> for FixedWindow<P> {
    const NEEDS: Needs = P::PROGRAM.needs;
    const IS_FIXED: bool = true;

    #[inline(always)]
    fn gain(self, channel: usize) -> Option<&'static Gain> {
        P::PROGRAM.gains.get(channel)
    }
}

impl<P: Steps> Fixed<P> {
    /// The only value.
    pub const MODEL: Self = Self(PhantomData);
    const WINDOW: FixedWindow<P> = FixedWindow(Self::MODEL);

    /// As [`Model::predict`](crate::Model::predict).
    #[inline]
    pub fn predict<'w, R: Reading>(
        self,
        readings: &[R],
        work: &'w mut [i32],
    ) -> Result<Prediction<'w>, Error> {
        predict::predict(self, readings, work)
    }

    /// As [`Model::self_test`](crate::Model::self_test).
    #[inline(never)]
    pub fn self_test(self, work: &mut [i32]) -> Result<(), Error> {
        let digest = self_test::digest(self, P::PROGRAM.tests_features, work);
        if digest == Some(P::PROGRAM.self_test) { Ok(()) } else { Err(Error::SelfTest) }
    }

    /// As [`Model::out_of_range`](crate::Model::out_of_range).
    #[inline]
    pub fn out_of_range(self, answer: &Prediction) -> Option<usize> {
        predict::out_of_range(self, answer)
    }

    /// As [`Model::cause`](crate::Model::cause).
    pub fn cause(self, answer: &Prediction) -> Option<Cause> {
        anomalies::cause(self, answer)
    }

    /// The decoder of a model of events that has `N` classes.
    pub const fn events<const N: usize>(self) -> Events<N> {
        Events::of(const { P::PROGRAM.rules.expect("the program finds events") }, N)
    }

    /// Whether there is something to store. It fails if a sample is read, and has a reading that is not finite.
    #[inline(always)]
    fn takes<R: Reading>(
        self,
        cursor: &mut Cursor,
        sample: &[R],
        stream: &[AtomicI16],
    ) -> Result<bool, Error> {
        if Self::WINDOW.stride() > 1 && cursor.skip() {
            return Ok(false);
        }
        reading::check(sample, Self::WINDOW.channels())?;
        Ok(cursor.hear(Self::WINDOW, sample, stream))
    }

    /// As [`Inbox::split`]. `N` is a stream's length and a whole number of samples more.
    #[inline]
    pub fn split<const N: usize>(
        self,
        inbox: &mut Inbox<N>,
    ) -> (Sampler<'_, P, N>, Listener<'_, P, N>) {
        inbox.clear();
        let cursor = Cursor::start(&Ends::<P, N>::PACE);
        (Sampler { inbox, cursor, model: self }, Listener { inbox, seen: 0, model: self })
    }
}

/// Adds a sample to a ring. True if it ends a window. A stream and an inbox share the one copy.
#[inline(never)]
fn store<P: Steps, R: Reading>(cursor: &mut Cursor, ring: &[AtomicI16], sample: &[R]) -> bool {
    let window = Fixed::<P>::WINDOW;
    sample
        .get(..window.channels())
        .is_some_and(|sample| cursor.push(window, &Pace::new(&window, ring.len()), sample, ring))
}

/// A ring of `N` readings for the model that `P` names.
struct Ends<P, const N: usize>(PhantomData<P>);

impl<P: Steps, const N: usize> Ends<P, N> {
    const PACE: Pace = {
        let window = &P::PROGRAM.window;
        assert!((N - window.stream_len()).is_multiple_of(window.kept_channels()));
        Pace::new(window, N)
    };
}

/// As a [`Stream`](crate::Stream) of exactly one window.
#[derive(Debug)]
#[repr(C)] // The cursor lies within the short reach of a Cortex-M0's loads.
pub struct Stream<P, const N: usize> {
    cursor: Cursor,
    ring: Ring<N>,
    model: Fixed<P>,
}

impl<P, const N: usize> Clone for Stream<P, N> {
    fn clone(&self) -> Self {
        Self { cursor: self.cursor.clone(), ring: self.ring.clone(), model: self.model }
    }
}

#[expect(missing_docs, reason = "each is as its namesake")]
impl<P: Steps, const N: usize> Stream<P, N> {
    /// All zeros, so that a static one takes no flash.
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { cursor: Cursor::UNSTARTED, ring: Ring::EMPTY, model: Fixed::MODEL }
    }

    #[inline(always)]
    pub fn push<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        self.cursor.ready(&Ends::<P, N>::PACE);
        if !self.model.takes(&mut self.cursor, sample, &self.ring.0)?
            || !store::<P, R>(&mut self.cursor, &self.ring.0, sample)
        {
            return Ok(None);
        }
        self.answer(work)
    }

    #[inline]
    pub fn push_block<R: Reading>(
        &mut self,
        block: &[R],
        work: &mut [i32],
        mut each: impl FnMut(Prediction),
    ) -> Result<(), Error> {
        each_sample(block, P::PROGRAM.window.channels(), |sample| {
            self.push(sample, work).map(|answer| answer.into_iter().for_each(&mut each))
        })
    }

    /// As [`Fixed::predict`] for sound, whose work buffer then needs no room for a stream.
    #[inline(never)]
    pub fn predict<'w, R: Reading>(
        readings: &[R],
        work: &'w mut [i32],
    ) -> Result<Prediction<'w>, Error> {
        let ring = Ring::<N>::EMPTY;
        answer_whole(Fixed::<P>::MODEL, readings, &ring.0, work)
    }

    #[inline(never)]
    fn answer<'w>(&self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        self.cursor.answer(self.model, &self.ring.0, work)
    }

    pub fn reset(&mut self) {
        self.cursor.reset(&Ends::<P, N>::PACE);
    }
}

/// As a [`Sampler`](crate::Sampler).
#[derive(Debug)]
pub struct Sampler<'a, P, const N: usize> {
    cursor: Cursor,
    inbox: &'a Inbox<N>,
    model: Fixed<P>,
}

#[expect(missing_docs, reason = "each is as its namesake")]
impl<P: Steps, const N: usize> Sampler<'_, P, N> {
    #[inline(always)]
    pub fn push<R: Reading>(&mut self, sample: &[R]) -> Result<bool, Error> {
        let shared = self.inbox.shared(N);
        Ok(self.model.takes(&mut self.cursor, sample, shared.ring)?
            && shared.push(&mut self.cursor, |cursor, ring| store::<P, R>(cursor, ring, sample)))
    }

    #[inline]
    pub fn push_block<R: Reading>(&mut self, block: &[R]) -> Result<bool, Error> {
        let mut ended = false;
        each_sample(block, P::PROGRAM.window.channels(), |sample| {
            self.push(sample).map(|end| ended |= end)
        })?;
        Ok(ended)
    }

    pub fn reset(&mut self) {
        self.cursor.reset(&Ends::<P, N>::PACE);
    }
}

/// As a [`Listener`](crate::Listener).
#[derive(Debug)]
pub struct Listener<'a, P, const N: usize> {
    inbox: &'a Inbox<N>,
    seen: usize,
    model: Fixed<P>,
}

impl<P: Steps, const N: usize> Listener<'_, P, N> {
    /// As [`Listener::poll`](crate::Listener::poll).
    #[inline(never)]
    pub fn poll<'w>(&mut self, work: &'w mut [i32]) -> Result<Option<Prediction<'w>>, Error> {
        self.inbox.shared(N).poll(self.model, &mut self.seen, work)
    }
}

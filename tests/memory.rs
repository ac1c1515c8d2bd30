//! The runtime keeps to the memory that it is given. These tests need no other crate and are short,
//! so that `scripts/miri` can run them.

use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{CHECKSUM_LEN, HEADER_LEN};
use tinytwin_runtime::{Error, Model, Reading, Stream, include_model};

static TABLES: [&[u8]; 10] = [
    include_model!("golden/twin.model"),
    include_model!("golden/folded.model"),
    include_model!("golden/two-classes.model"),
    include_model!("golden/projected.model"),
    include_model!("golden/regression.model"),
    include_model!("golden/f32.model"),
    include_model!("golden/f32-projected-regression.model"),
    include_model!("golden/paper.model"),
    include_model!("golden/paper-linear.model"),
    include_model!("golden/paper-polynomial.model"),
];
static WINDOWS: [&[u8]; 2] =
    [include_model!("golden/windowed.model"), include_model!("golden/f32-windowed.model")];

const GUARD_WORDS: usize = 4;

/// Gives `run` a work buffer of exactly the model's length, full of `junk` and with more on each side.
fn fenced<T>(model: &Model, junk: i32, run: impl FnOnce(&mut [i32]) -> T) -> T {
    let end = GUARD_WORDS + model.work_len();
    let mut memory = vec![junk; end + GUARD_WORDS];
    let result = run(&mut memory[GUARD_WORDS..end]);
    assert_eq!([&memory[..GUARD_WORDS], &memory[end..]], [[junk; GUARD_WORDS]; 2]);
    result
}

fn readings<R: From<u8>>(model: &Model) -> Vec<R> {
    [5, 3, 1, 0, 7].into_iter().cycle().take(model.input_len()).map(R::from).collect()
}

fn outputs<R: Reading + From<u8>>(model: &Model, junk: i32) -> Vec<i32> {
    fenced(model, junk, |work| model.predict(&readings::<R>(model), work).unwrap().outputs().into())
}

#[test]
fn rows_stay_inside_the_work_buffer_and_ignore_what_it_held() {
    for bytes in TABLES {
        let model = Model::from_bytes(bytes).unwrap();
        assert_eq!(fenced(&model, i32::MIN, |work| model.self_test(work)), Ok(()));
        let expected = outputs::<f32>(&model, 0);
        assert_eq!(outputs::<u8>(&model, -1), expected);
        assert_eq!(outputs::<i16>(&model, i32::MAX), expected);
        assert_eq!(outputs::<u32>(&model, i32::MIN), expected);
    }
}

#[test]
fn streams_stay_inside_the_work_buffer_and_ignore_what_it_held() {
    for bytes in WINDOWS {
        let model = Model::from_bytes(bytes).unwrap();
        let mut stream = Stream::<600>::new(&model).unwrap();
        let mut last = None;
        fenced(&model, i32::MIN, |work| {
            for sample in readings::<i16>(&model).chunks(model.window().unwrap().channels()) {
                last = stream.push(sample, work).unwrap().map(|answer| answer.outputs().to_vec());
            }
        });
        assert_eq!(last, Some(outputs::<f32>(&model, -1)));
    }
}

/// Each of the message's first bytes, which hold the counts, is made one larger under a valid checksum.
#[test]
fn a_changed_count_is_refused_or_stays_in_bounds() {
    const COUNTS_LEN: usize = 12;
    let (mut refused, mut accepted) = (0, 0);
    for good in [TABLES[3], TABLES[6]] {
        for at in HEADER_LEN..HEADER_LEN + COUNTS_LEN {
            let mut words = vec![0u32; good.len().div_ceil(4)];
            let file = &mut bytemuck::cast_slice_mut(&mut words)[..good.len()];
            file.copy_from_slice(good);
            file[at] = file[at].wrapping_add(1);
            let (covered, stored) = file.split_at_mut(good.len() - CHECKSUM_LEN);
            stored.copy_from_slice(&format::checksum(covered).to_le_bytes());
            match Model::from_bytes(file) {
                Ok(model) => {
                    assert_eq!(outputs::<f32>(&model, 0), outputs::<i16>(&model, -1));
                    accepted += 1;
                }
                Err(error) => {
                    assert_eq!(error, Error::Inconsistent);
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 0 && accepted > 0, "{refused} refused, {accepted} accepted");
}

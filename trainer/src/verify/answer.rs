//! An answer as words, the form in which the device's and the host's are compared.

use tinytwin_runtime::internal::wire;
use tinytwin_runtime::{Event, Prediction};

/// Class, unknown flag, a regression model's value, outputs, probabilities.
pub fn words(answer: &Prediction) -> Vec<u32> {
    let mut words = vec![answer.class as u32, answer.unknown.into()];
    words.extend(answer.value().map(f32::to_bits));
    words.extend(answer.outputs().iter().map(|&output| output as u32));
    words.extend(answer.probabilities().map(u32::from));
    words
}

/// What follows those for a model of events: the sample's number, and any event's class and confidence.
pub fn event(sample: usize, event: Option<Event>) -> [u32; 3] {
    let (class, confidence) =
        event.map_or((wire::NO_EVENT, 0), |event| (event.class as u32, event.confidence));
    [sample as u32, class, confidence.into()]
}

/// Names the first place where the device's words differ from the host's answer and `event`.
pub fn difference(host: &Prediction, event: &[u32], device: &[u32]) -> Option<String> {
    let expected = [&words(host), event].concat();
    if device.len() != expected.len() {
        return Some(format!("the device sent {} values, not {}", device.len(), expected.len()));
    }
    let index = expected.iter().zip(device).position(|(a, b)| a != b)?;
    let first_output = 2 + usize::from(host.value().is_some());
    let first_probability = first_output + host.outputs().len();
    let what = match index {
        0 => "the class".into(),
        1 => "the unknown flag".into(),
        _ if index < first_output => "the value, as bits,".into(),
        _ if index < first_probability => format!("output {}", index - first_output),
        _ if let Some(at) = (index + event.len()).checked_sub(expected.len()) => {
            ["the sample's number", "the event's class (-1 for none)", "the event's confidence"][at]
                .into()
        }
        _ => format!("probability {}", index - first_probability),
    };
    let (device, host) = (device[index] as i32, expected[index] as i32);
    Some(format!("{what} is {device} on the device and {host} on the host"))
}

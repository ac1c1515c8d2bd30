//! Where a device's answer differs from the host's. They are compared as the words of a reply.

use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::wire::answer_words;

/// Names the first place where the device's words differ from the host's answer and `event`.
pub fn difference(host: &Prediction, event: &[u32], device: &[u32]) -> Option<String> {
    let expected = Vec::from_iter(answer_words(host).chain(event.iter().copied()));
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

//! Exported Rust modules, in a crate of their own that depends on the runtime.

use std::path::Path;
use std::process::{Command, Output};

use tinytwin::export::rust_module;

use crate::c_models::CASES;
use crate::events;
use crate::support::{Scratch, fixture};

fn cargo(scratch: &Scratch, arguments: &str) -> Output {
    Command::new(env!("CARGO"))
        .current_dir(scratch.path(""))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("exported"))
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

#[test]
fn modules_compile_cleanly_answer_as_the_host_and_count_features() {
    let scratch = Scratch::new();
    let runtime = fixture("../runtime");
    scratch.write(
        "Cargo.toml",
        format!(
            "[package]\nname = 'user'\nedition = '2021'\n[workspace]
[dependencies]\ntinytwin-runtime = {{ path = {runtime:?} }}"
        ),
    );
    scratch.write("Cargo.lock", std::fs::read(fixture("../Cargo.lock")).unwrap());
    let mut library = String::from("//! Models.\n#![no_std]\n#![deny(warnings, missing_docs)]\n");
    let (mut main, mut expected) = (String::new(), String::new());
    // The trained models: a table, f32, regression, windows and hostile names.
    for (n, case) in CASES.iter().rev().take(5).enumerate() {
        scratch.write(&format!("src/m{n}.rs"), rust_module(&case.model));
        library +=
            &format!("/// Public.\npub mod m{n};\nmod unused{n} {{ include!(\"m{n}.rs\"); }}\n");
        let (model, classes, row) = (case.model.runtime(), case.model.classes(), &case.rows[0]);
        let mut work = vec![0; model.work_len()];
        let answer = model.predict(row, &mut work).unwrap();
        let answer =
            answer.value().map_or_else(|| classes[answer.class].clone(), |v| v.to_string());
        main += &format!(
            "let (mut predictor, row): (_, [f32; {}]) = (user::m{n}::Predictor::new()?, {row:?});
predictor.self_test()?;\nprintln!(\"{{}}\", predictor.predict(&row)?);\n",
            row.len()
        );
        expected += &format!("{answer}\n");
        if !classes.is_empty() {
            main += &format!("println!(\"{{:?}}\", user::m{n}::Class::ALL.map(|c| c.name()));\n");
            expected += &format!("{classes:?}\n");
        }
        if model.window().is_some() {
            main += &format!(
                "let mut stream = user::m{n}::Stream::new()?;
for sample in row.as_chunks().0 {{
    if let Some(answer) = stream.push(sample)? {{ println!(\"{{}}\", user::m{n}::Class::of(&answer)); }}
}}
let mut inbox = user::m{n}::Inbox::new();
let (mut sampler, mut listener) = predictor.split(&mut inbox)?;
for sample in row.as_chunks().0 {{ sampler.push(sample)?; }}
println!(\"{{}}\", user::m{n}::Class::of(&listener.poll()?.unwrap()));\n"
            );
            expected += &format!("{answer}\n{answer}\n");
        }
    }
    scratch.write("src/gestures.rs", rust_module(&events::MODELS[0]));
    library += "/// Public.\npub mod gestures;\n";
    main += &format!(
        "let (mut stream, mut events) = (user::gestures::Stream::new()?, user::gestures::Events::new()?);
for (row, sample) in {:?}.map(|x: i16| x).as_chunks().0.iter().enumerate() {{
    if let Some((class, sure)) = stream.push(sample)?.and_then(|answer| events.push(&answer)) {{
        println!(\"{{:?}}\", [row, class as usize, sure.into()]);
    }}
}}\n",
        Vec::from_iter(events::samples().iter().map(|&x| x as i16))
    );
    expected.extend(
        events::on_the_host(&events::MODELS[0]).chunks(3).map(|event| format!("{event:?}\n")),
    );
    scratch.write("src/lib.rs", library);
    let program = |body: &str| {
        let source =
            format!("fn main() -> Result<(), tinytwin_runtime::Error> {{ {body} Ok(()) }}");
        scratch.write("src/main.rs", source);
        let output = cargo(&scratch, "run --quiet --offline");
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(program(&main), [expected, String::new()]);

    let [_, errors] = program("user::m3::Predictor::new()?.predict(&[0i16; 5])?;");
    assert!(errors.contains("expected an array with a size of 4"), "{errors}");
}

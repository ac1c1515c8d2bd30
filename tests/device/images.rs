//! Flash images, read back by objcopy.

use std::process::Command;

use crate::support::Scratch;

fn tool(scratch: &Scratch, program: &str, arguments: &str) -> String {
    let mut command = Command::new(format!("arm-none-eabi-{program}"));
    let output = command.args(arguments.split(' ')).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn objcopy_reads_the_model_back_from_hex() {
    let scratch = Scratch::with("iris");
    scratch.ok("train train.csv --preset paper --rank 9 --gamma 1 --c1 1 --c3 0.1 -o m");
    // The second runs across a 64 KB boundary.
    for address in [0x3_0000, 0x0800_FFF4, 0x8020_0000u32] {
        scratch.ok(&format!("export m --format hex --address {address:#x} -o m.hex"));
        tool(&scratch, "objcopy", "-I ihex -O binary m.hex m.bin");
        assert_eq!(scratch.read("m.bin"), scratch.read("m"));
        let sections = tool(&scratch, "objdump", "-h m.hex");
        let first = sections.lines().find(|line| line.contains(".sec1")).unwrap();
        assert!(first.contains(&format!(" {address:08x} ")), "{sections}");
    }
}

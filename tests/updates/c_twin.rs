//! The C runtime's slots, compiled and loaded into this process, over the same simulated flash.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, mem, ptr};

use tinytwin_runtime::{Heard, UpdateError};

use crate::firmware::{FLASH, Firmware, Means, Outcome, PIECE_LEN};
use crate::rust_twin;

/// A `tinytwin_flash`.
#[repr(C)]
struct Driver {
    erase: extern "C" fn(*mut c_void, u32) -> bool,
    write: extern "C" fn(*mut c_void, u32, *const u8, usize) -> bool,
    view: extern "C" fn(*mut c_void, u32, usize) -> *const u8,
    context: *mut c_void,
    start: u32,
    size: u32,
    sector_size: u32,
    unit: *mut u8,
    unit_size: u32,
    guard: extern "C" fn(*const u8, usize) -> bool,
}

extern "C" fn erase(_: *mut c_void, offset: u32) -> bool {
    FLASH.with_borrow_mut(|flash| flash.erase(offset as usize))
}

extern "C" fn write(_: *mut c_void, offset: u32, bytes: *const u8, len: usize) -> bool {
    // SAFETY: the runtime passes its unit.
    let bytes = unsafe { std::slice::from_raw_parts(bytes, len) };
    FLASH.with_borrow_mut(|flash| flash.write(offset as usize, bytes))
}

extern "C" fn view(_: *mut c_void, offset: u32, len: usize) -> *const u8 {
    // Nothing is mapped there, so a read ends the test.
    let faults = FLASH.with_borrow(|flash| flash.faults(offset, len));
    if faults { ptr::dangling() } else { rust_twin::view(offset, len).as_ptr() }
}

extern "C" fn guard(bytes: *const u8, _: usize) -> bool {
    bytes != ptr::dangling()
}

thread_local! {
    static TRANSMITTED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn transmit(byte: u8) {
    TRANSMITTED.with_borrow_mut(|bytes| bytes.push(byte));
}

#[repr(C)]
struct Verdict {
    words: [u32; 3],
    checksum: u32,
}

impl Verdict {
    fn outcome(self) -> Outcome<u32> {
        let error = || UpdateError::from_words(self.words).unwrap();
        if self.words[0] == 0 { Ok(self.checksum) } else { Err(error()) }
    }
}

/// The functions of `c_twin.c`.
#[derive(Clone, Copy)]
struct Library {
    start: extern "C" fn(&Driver, &Means) -> Verdict,
    load: extern "C" fn() -> Verdict,
    begin: extern "C" fn(usize) -> Verdict,
    write: extern "C" fn(*const u8, usize) -> Verdict,
    finish: extern "C" fn() -> Verdict,
    save: extern "C" fn(*const u8, usize) -> Verdict,
    saved: extern "C" fn(&mut usize) -> *const u8,
    receive: extern "C" fn(u8, extern "C" fn(u8)) -> u32,
}

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// # Safety
///
/// `F` is the type of the open library's function of that name.
unsafe fn function<F>(library: *mut c_void, name: &CStr) -> F {
    // SAFETY: the caller's.
    unsafe { mem::transmute_copy(&ptr::NonNull::new(dlsym(library, name.as_ptr())).unwrap()) }
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    const RTLD_NOW: c_int = 2;
    let path = format!("{}/updates-{}.so", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let flags = "-std=gnu99 -shared -fPIC -fsanitize=undefined -fsanitize-undefined-trap-on-error -Ic \
        c/tinytwin.c c/update/slots.c c/update/store.c c/update/updater.c tests/updates/c_twin.c";
    let mut compiler = Command::new("cc");
    compiler.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).args(flags.split_whitespace());
    compiler.args([&format!("-DPIECE_LEN={PIECE_LEN}"), "-o", &path]);
    assert!(compiler.status().unwrap().success());
    // SAFETY: the library was just built from `c_twin.c`, whose functions have these types.
    unsafe {
        let library = dlopen(CString::new(&*path).unwrap().as_ptr(), RTLD_NOW);
        assert!(!library.is_null());
        fs::remove_file(path).unwrap();
        Library {
            start: function(library, c"twin_start"),
            load: function(library, c"twin_load"),
            begin: function(library, c"twin_begin"),
            write: function(library, c"twin_write"),
            finish: function(library, c"twin_finish"),
            save: function(library, c"twin_save"),
            saved: function(library, c"twin_saved"),
            receive: function(library, c"twin_receive"),
        }
    }
});

/// It takes the place of this thread's last C device.
pub fn start(means: Means) -> Outcome<Box<dyn Firmware>> {
    let geometry = FLASH.with_borrow(|flash| flash.geometry);
    let [start, size, sector_size, unit_size] =
        [geometry.range().start, geometry.range().len(), geometry.sector, geometry.unit]
            .map(|number| number as u32);
    let (context, unit) = (ptr::null_mut(), ptr::null_mut());
    let driver =
        Driver { erase, write, view, context, start, size, sector_size, unit, unit_size, guard };
    (LIBRARY.start)(&driver, &means).outcome()?;
    Ok(Box::new(*LIBRARY))
}

impl Firmware for Library {
    fn load(&mut self) -> Outcome<u32> {
        (self.load)().outcome()
    }

    fn begin(&mut self, len: usize) -> Outcome {
        (self.begin)(len).outcome().map(drop)
    }

    fn write(&mut self, piece: &[u8]) -> Outcome {
        (self.write)(piece.as_ptr(), piece.len()).outcome().map(drop)
    }

    fn finish(&mut self) -> Outcome {
        (self.finish)().outcome().map(drop)
    }

    fn save(&mut self, bytes: &[u8]) -> Outcome {
        (self.save)(bytes.as_ptr(), bytes.len()).outcome().map(drop)
    }

    fn saved(&mut self) -> Option<Vec<u8>> {
        let mut len = 0;
        let bytes = (self.saved)(&mut len);
        // SAFETY: it is a view of the flash, which has not changed since.
        (!bytes.is_null()).then(|| unsafe { std::slice::from_raw_parts(bytes, len) }.into())
    }

    fn receive(&mut self, byte: u8, output: &mut Vec<u8>) -> Heard {
        let heard = (self.receive)(byte, transmit);
        output.extend(TRANSMITTED.take());
        [Heard::Nothing, Heard::Update, Heard::Other][heard as usize]
    }
}

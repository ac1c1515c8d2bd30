//! A Raspberry Pi Pico, with an MPU-6050 on GP4 (SDA) and GP5 (SCL), and a serial port on GP0 (TX) and GP1 (RX).
#![no_std]
#![no_main]

mod flash;

use motion_app::App;
use motion_app::sensor::{self, SAMPLES_A_SECOND, Sample};
use mpu6050_dmp::{address::Address, sensor::Mpu6050};
use panic_halt as _;
use rp2040_hal::fugit::{ExtU64, RateExtU32};
use rp2040_hal::uart::{DataBits, StopBits, UartConfig, UartPeripheral};
use rp2040_hal::{self as hal, Clock, I2C, Sio, Timer, Watchdog, gpio::Pins, pac};
use tinytwin_runtime::{Guard, Slots};

#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

const CRYSTAL_HZ: u32 = 12_000_000;

#[hal::entry]
fn main() -> ! {
    let mut chip = pac::Peripherals::take().unwrap();
    let (resets, watchdog) = (&mut chip.RESETS, &mut Watchdog::new(chip.WATCHDOG));
    let clocks = hal::clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        chip.XOSC,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        resets,
        watchdog,
    )
    .unwrap();
    let timer = Timer::new(chip.TIMER, resets, &clocks);
    let pins = Pins::new(chip.IO_BANK0, chip.PADS_BANK0, Sio::new(chip.SIO).gpio_bank0, resets);

    let serial = UartConfig::new(115_200.Hz(), DataBits::Eight, None, StopBits::One);
    let uart = UartPeripheral::new(
        chip.UART0,
        (pins.gpio0.into_function(), pins.gpio1.into_pull_up_input().into_function()),
        resets,
    );
    let uart = uart.enable(serial, clocks.peripheral_clock.freq()).unwrap();

    let (sda, scl) = (pins.gpio4.reconfigure(), pins.gpio5.reconfigure());
    let i2c = I2C::i2c0(chip.I2C0, sda, scl, 400.kHz(), resets, &clocks.system_clock);
    // The sensor takes a tenth of a second to start.
    while timer.get_counter().ticks() < 100_000 {}
    let mut imu = Mpu6050::new(i2c, Address::default()).ok().and_then(|mut imu| {
        imu.set_accel_full_scale(sensor::ACCELERATION).ok()?;
        imu.set_gyro_full_scale(sensor::ROTATION).ok()?;
        imu.set_digital_lowpass_filter(sensor::FILTER).ok().map(|()| imu)
    });

    // This flash has no error correction, and so never faults.
    let slots =
        Slots::guarded(flash::Flash, flash::SLOTS, motion_app::fit(), Guard::NEEDLESS).unwrap();
    let mut app = App::new(slots, flash::view, |byte| uart.write_full_blocking(&[byte]));
    let (period, mut due) = (u64::from(1_000_000 / SAMPLES_A_SECOND).micros(), timer.get_counter());
    loop {
        let mut byte = [0];
        if uart.read_raw(&mut byte).is_ok() {
            app.on_byte(byte[0]);
        } else if timer.get_counter() >= due {
            due = timer.get_counter().max(due + period);
            app.on_sample(imu.as_mut().and_then(|imu| imu.motion6().ok()).map(Sample::new));
        }
    }
}

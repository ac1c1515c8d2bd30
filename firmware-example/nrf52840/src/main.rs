//! An nRF52840 DK, with an MPU-6050 on P0.26 (SDA) and P0.27 (SCL). Its serial port is the debugger's. One task takes
//! samples on time, and interrupts the other, which predicts.
#![no_std]
#![no_main]

use core::ops::Range;

use embassy_executor::{InterruptExecutor, Spawner};
use embassy_futures::block_on;
use embassy_futures::select::{Either, select};
use embassy_nrf::buffered_uarte::{self, BufferedUarte};
use embassy_nrf::config::{Config, LfclkSource};
use embassy_nrf::interrupt::{InterruptExt, Priority};
use embassy_nrf::peripherals::{P0_26, P0_27, TWISPI0, UARTE0};
use embassy_nrf::twim::{self, Twim};
use embassy_nrf::{Peri, bind_interrupts, interrupt, nvmc::Nvmc};
use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, channel::Channel};
use embassy_time::{Duration, Ticker, Timer};
use motion_app::App;
use motion_app::sensor::{self, SAMPLES_A_SECOND, Sample};
use mpu6050_dmp::{address::Address, sensor_async::Mpu6050};
use panic_halt as _;
use tinytwin_runtime::Slots;

const SLOTS: Range<u32> = 0xF_0000..0x10_0000;

bind_interrupts!(struct Irqs {
    UARTE0 => buffered_uarte::InterruptHandler<UARTE0>;
    TWISPI0 => twim::InterruptHandler<TWISPI0>;
});

static SAMPLING: InterruptExecutor = InterruptExecutor::new();
/// An answer may take as long as this many samples.
static SAMPLES: Channel<CriticalSectionRawMutex, Option<Sample>, 32> = Channel::new();

#[interrupt]
unsafe fn EGU0_SWI0() {
    // SAFETY: this is the interrupt that the executor was started with.
    unsafe { SAMPLING.on_interrupt() }
}

#[embassy_executor::task]
async fn sample(bus: Peri<'static, TWISPI0>, sda: Peri<'static, P0_26>, scl: Peri<'static, P0_27>) {
    let mut buffer = [0; 16];
    let i2c = Twim::new(bus, Irqs, sda, scl, twim::Config::default(), &mut buffer);
    // The sensor takes a tenth of a second to start.
    Timer::after_millis(100).await;
    let start = async {
        let mut imu = Mpu6050::new(i2c, Address::default()).await.ok()?;
        imu.set_accel_full_scale(sensor::ACCELERATION).await.ok()?;
        imu.set_gyro_full_scale(sensor::ROTATION).await.ok()?;
        imu.set_digital_lowpass_filter(sensor::FILTER).await.ok().map(|()| imu)
    };
    let (mut imu, mut ticker) =
        (start.await, Ticker::every(Duration::from_hz(SAMPLES_A_SECOND.into())));
    loop {
        ticker.next().await;
        let motion = if let Some(imu) = &mut imu { imu.motion6().await.ok() } else { None };
        SAMPLES.send(motion.map(Sample::new)).await;
    }
}

fn view(offset: u32, len: usize) -> &'static [u8] {
    // SAFETY: the flash is mapped from 0, and `Slots` keeps no view of the slot that it writes.
    unsafe { core::slice::from_raw_parts(offset as *const u8, len) }
}

#[embassy_executor::main]
async fn predict(_spawner: Spawner) {
    let mut config = Config::default();
    config.lfclk_source = LfclkSource::ExternalXtal;
    let p = embassy_nrf::init(config);
    interrupt::EGU0_SWI0.set_priority(Priority::P6);
    SAMPLING.start(interrupt::EGU0_SWI0).spawn(sample(p.TWISPI0, p.P0_26, p.P0_27).unwrap());

    let (mut received, mut unsent, serial) = ([0; 1024], [0; 256], Default::default());
    let (timer, group) = (p.TIMER0, p.PPI_GROUP0);
    let uart = BufferedUarte::new(
        p.UARTE0,
        timer,
        p.PPI_CH0,
        p.PPI_CH1,
        group,
        p.P0_08,
        p.P0_06,
        Irqs,
        serial,
        &mut received,
        &mut unsent,
    );
    let (mut input, mut output) = uart.split();

    let slots = Slots::new(Nvmc::new(p.NVMC), SLOTS, motion_app::fit()).unwrap();
    let mut app = App::new(slots, view, |byte| _ = block_on(output.write(&[byte])));
    loop {
        let mut byte = [0];
        match select(input.read(&mut byte), SAMPLES.receive()).await {
            Either::First(read) => read.into_iter().for_each(|_| app.on_byte(byte[0])),
            Either::Second(sample) => app.on_sample(sample),
        }
    }
}

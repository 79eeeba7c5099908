//! Starshell beside its peers, in turn on one adapter.
//!
//! Arguments are particle counts, and words of the names of the rows to run. `WGPU_ADAPTER_NAME`
//! and `WGPU_BACKEND` choose the adapter for all sides. `SAVE_PICTURES=1` keeps what each side drew.

mod frames;
#[cfg(feature = "hanabi")]
mod hanabi;
mod ours;
mod show;
mod sorts;

use std::time::Instant;

use frames::Work;
use starshell::Gpu;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each side is timed this often, taking turns, so that a busy moment falls on both.
const TURNS: usize = 21;

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

/// The median of what `time` gives for side 0 and for side 1.
fn medians(mut time: impl FnMut(usize) -> Result<f64>) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for side in (0..2 * TURNS).map(|turn| turn % 2) {
        times[side].push(time(side)?);
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[TURNS / 2]
    }))
}

fn main() -> Result<()> {
    let (counts, words): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.parse::<f64>().is_ok());
    let counts: Vec<u32> =
        counts.iter().flat_map(|count| count.parse::<f64>()).map(|count| count as u32).collect();
    // With all of the adapter's features and limits, which include those that lampshade asks for.
    // As in the `starshell` command, indirect calls are not validated.
    let mut descriptor = starshell::wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags.remove(starshell::wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    let instance = starshell::instance(descriptor);
    let adapter = Gpu::choose_adapter(starshell::adapters(&instance), None)?;
    let wanted = lampshade::KeyValueSoaSorter::requirements(&adapter);
    let gpu = &Gpu::open_with(
        &adapter,
        wanted.features(adapter.features() & Gpu::FEATURES),
        adapter.limits(),
    )?;
    println!(
        "{}{}",
        gpu.name(),
        if gpu.is_software() { ": a software driver, not a GPU" } else { "" }
    );

    type Row<'a> = (&'a str, &'a str, &'a dyn Fn(u32) -> Result<[f64; 2]>);
    let rows: [Row; 11] = [
        ("frame, additive", "bevy_hanabi", &|count| {
            frames::against_hanabi(gpu, Work::Additive, count)
        }),
        ("frame, alpha, ours sorted", "bevy_hanabi", &|count| {
            frames::against_hanabi(gpu, Work::Alpha, count)
        }),
        ("frame, like a show", "bevy_hanabi", &|count| {
            frames::against_hanabi(gpu, Work::Show, count)
        }),
        ("ribbons", "bevy_hanabi", &|count| frames::against_hanabi(gpu, Work::Ribbons, count)),
        ("cubes, a tenth as many", "bevy_hanabi", &|count| {
            frames::against_hanabi(gpu, Work::Cubes, count)
        }),
        ("step", "bevy_hanabi", &|count| frames::against_hanabi(gpu, Work::Step, count)),
        ("step with births and deaths", "bevy_hanabi", &|count| {
            frames::against_hanabi(gpu, Work::Churn, count)
        }),
        ("depth sort", "lampshade", &|count| sorts::against_lampshade(gpu, true, count)),
        ("sort of pairs", "lampshade", &|count| sorts::against_lampshade(gpu, false, count)),
        ("CPU step", "our GPU path", &|count| frames::cpu_against_gpu(gpu, Work::Step, count)),
        ("CPU frame, alpha", "our GPU path", &|count| {
            frames::cpu_against_gpu(gpu, Work::Alpha, count)
        }),
    ];
    println!(
        "\n| work | count | ours, ms | peer | peer, ms | ratio |\n| --- | ---: | ---: | --- | ---: | ---: |"
    );
    let mut failures: Vec<String> = Vec::new();
    for &count in if counts.is_empty() { &[100_000, 1_000_000, 4_000_000][..] } else { &counts } {
        for (name, peer, run) in rows.iter().filter(|(name, ..)| {
            words.is_empty() || words.iter().any(|word| name.starts_with(word))
        }) {
            match run(count) {
                Ok([ours, theirs]) => println!(
                    "| {name} | {count} | {ours:.3} | {peer} | {theirs:.3} | {:.1}x |",
                    theirs / ours
                ),
                Err(error) => failures.push(format!("{name}, {count}: {error}")),
            }
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("; ").into()) }
}

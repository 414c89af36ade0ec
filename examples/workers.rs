//! How many workers does slow storage need? Run it with `cargo run --release --example workers`.

use loaderlab::Config;

fn main() -> loaderlab::Result<()> {
    let mut config = Config::default();
    for (name, value) in
        [("model", "tiny"), ("read_latency_ms", "1"), ("seconds", "2"), ("evaluate", "false")]
    {
        config.set(name, value)?;
    }
    for workers in ["0", "1", "2", "4", "8"] {
        config.set("num_workers", workers)?;
        if let Some(summary) = loaderlab::train(&config)?.summary() {
            println!("num_workers={workers}: {:5.0} images/s. {}", summary.images_per_s, summary.headline);
        }
    }
    Ok(())
}

//! Fits the models that Earprint embeds, and scores its methods. `cargo xtask` runs it.

mod compact;
mod diffuse;
mod evaluate;
mod localize;
mod recordings;
mod scorer;
mod swm;
mod train;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Work {
    /// Fit the embedded models, and write them to assets/
    Train(train::TrainOptions),
    /// Score the methods on heads and talkers that they were not fitted to
    Evaluate(evaluate::EvaluateOptions),
}

fn main() -> anyhow::Result<()> {
    match Work::parse() {
        Work::Train(options) => train::run(&options),
        Work::Evaluate(options) => evaluate::run(&options),
    }
}

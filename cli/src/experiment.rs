mod json;
mod preset;
mod report;
mod score;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use earprint_core::experiment::{Loaded, Plan, TrialRamp, automation_csv, key_csv};
use earprint_core::swm::Profile;

#[derive(clap::Subcommand)]
pub enum ExperimentStep {
    /// Score each listener and the group, and compare the conditions
    Score(score::ScoreOptions),
    /// Print, as CSV, what each value of the Trial parameter presents
    Key {
        /// [default: the plan that a new plugin has]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
        #[command(flatten)]
        participant: Participant,
    },
    /// Print, as CSV, the points of a Trial lane that runs a plan
    Automation {
        /// [default: the plan that a new plugin has]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
        /// The two ends of one straight line, instead of a step for each trial
        #[arg(long)]
        ramp: bool,
    },
    /// Write a VST3 preset that sets the plugin up with a plan and a listener
    Preset(preset::PresetOptions),
    /// Print a plan with its files as the JSON that a project stores
    Pack {
        #[arg(value_name = "PLAN.toml")]
        plan: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Participant {
    /// The participant whose order it is [default: the plan's]
    #[arg(long = "participant", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Plan::MAX_PARTICIPANT.into()))]
    number: Option<u32>,
}

impl Participant {
    fn in_plan(&self, plan: Plan) -> Plan {
        Plan { participant: self.number.unwrap_or(plan.participant), ..plan }
    }
}

pub fn run(command: &ExperimentStep) -> Result<()> {
    let load = |plan: &Option<PathBuf>| plan.as_deref().map_or(Ok(Plan::default()), load_plan);
    let text = match command {
        ExperimentStep::Key { plan, participant } => key_csv(&participant.in_plan(load(plan)?)),
        ExperimentStep::Automation { plan, ramp: true } => TrialRamp::of(&load(plan)?).to_csv(),
        ExperimentStep::Automation { plan, ramp: false } => automation_csv(&load(plan)?),
        ExperimentStep::Pack { plan } => serde_json::to_string(&load_plan(plan)?)? + "\n",
        ExperimentStep::Preset(options) => return preset::run(options),
        ExperimentStep::Score(options) => return score::run(options),
    };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// Names the targets that a SOFA file of the plan has no measurement for.
fn load_plan(path: &Path) -> Result<Plan> {
    let plan = Plan::load(path)?;
    let nobody = Loaded { profile: &Profile::default(), slots: &[None, None] };
    for sentence in plan.unmeasured_targets(nobody)? {
        eprintln!("{sentence}");
    }
    Ok(plan)
}

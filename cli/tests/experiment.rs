//! `earprint experiment` as a researcher runs it.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};

const HEADER: &str =
    "listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation";

struct Experiment(tempfile::TempDir);

impl Experiment {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_earprint"));
        command.arg("experiment").args(arguments.split(' ')).current_dir(self.0.path());
        command.output().unwrap()
    }

    fn print(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.run(arguments);
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.print(&format!("{arguments} --json"))).unwrap()
    }

    fn refusal(&self, arguments: &str) -> String {
        let Output { status, stderr, .. } = self.run(arguments);
        assert!(!status.success(), "{arguments}");
        String::from_utf8(stderr).unwrap()
    }
}

/// Each listener hears ten targets in A and in B, and gets so many of them right.
fn results(correct: &[[u32; 2]]) -> String {
    let mut text = HEADER.to_owned();
    for (listener, counts) in correct.iter().enumerate() {
        for trial in 0..20 {
            let (condition, target) = (trial as usize / 10, trial % 10);
            let response = if target < counts[condition] { target } else { 180 };
            let name = ["A", "B"][condition];
            text += &format!("\nL{listener},{trial},{name},{target},0,{response},0");
        }
    }
    text
}

#[test]
fn files_of_any_layout_are_scored_by_listener_and_as_a_group() {
    let experiment = Experiment::with(&[
        (
            "a.csv",
            &format!("{HEADER}\nL1,1,KEMAR,30,0,150,0\nL1,2,KEMAR,-90,40,-90,25\nL1,3,<b>,0,0,0,0"),
        ),
        (
            "b.csv",
            &format!(
                "{}\nL2;1;kemar;180;-30;170,5;30\nL2;2;kemar;0;0;5;5",
                HEADER.replace(',', ";")
            ),
        ),
    ]);
    let scores = experiment.json("score a.csv b.csv --plot plot.svg");
    let group = &scores["conditions"]["KEMAR"];
    let figures = ["listeners", "trials", "correct_pct", "front_back_pct", "up_down_pct"];
    assert_eq!(figures.map(|key| group[key].as_f64().unwrap()), [2.0, 4.0, 50.0, 50.0, 50.0]);
    assert_eq!(scores["listeners"]["L1"]["KEMAR"]["front_back_pct"], 100.0);
    assert!(experiment.read("plot.svg").contains("&lt;b&gt;"));
    assert!(experiment.print("score a.csv b.csv").contains("Too few trials to tell"));
    assert!(experiment.refusal("score a.csv ./a.csv").contains("given twice"));
}

#[test]
fn a_difference_is_reported_when_listeners_agree_on_it() {
    let experiment = Experiment::with(&[
        ("agree.csv", &results(&[[9, 6], [5, 3], [7, 3], [4, 1]])),
        ("one_stands_out.csv", &results(&[[10, 0], [6, 5], [5, 5], [6, 5]])),
    ]);
    // The differences are 30, 20, 40 and 30 points, and t with 3 degrees of freedom is 3.1824.
    let comparison = &experiment.json("score agree.csv")["comparisons"][0];
    assert_eq!(comparison["conditions"], json!(["A", "B"]));
    assert_eq!(comparison["measure"], "correct_pct");
    assert_eq!(comparison["difference"], 30.0);
    assert_eq!(comparison["ci95"], json!([17.0077, 42.9923]));
    assert!(experiment.print("score agree.csv").contains("A is correct more often than B"));
    assert!(experiment.print("score one_stands_out.csv").contains("A and B cannot be told apart"));
    let confusions = experiment.print("score agree.csv --measure front-back");
    assert!(confusions.contains("higher with B than with A"), "{confusions}");
}

#[test]
fn a_partial_backup_counts_once_and_is_named() {
    let whole = results(&[[9, 6]]);
    let part = Vec::from_iter(whole.lines().take(8)).join("\n");
    let experiment = Experiment::with(&[("whole.csv", &whole), ("backup.csv", &part)]);
    let both = experiment.json("score whole.csv backup.csv");
    assert_eq!(both["conditions"], experiment.json("score whole.csv")["conditions"]);
    assert!(
        experiment.print("score whole.csv backup.csv").contains("backup.csv: 7 duplicate rows")
    );
}

#[test]
fn the_table_has_a_row_for_each_listener_and_condition_and_never_replaces_results() {
    let original = results(&[[9, 6], [5, 3]]).replace("L1", "=L1");
    let experiment = Experiment::with(&[("all.csv", &original)]);
    let table = experiment.print("score all.csv --csv");
    let starts: Vec<_> =
        table.lines().map(|line| Vec::from_iter(line.split(',').take(4)).join(",")).collect();
    let header = "listener,condition,trials,correct_pct";
    assert_eq!(starts, [header, "'=L1,A,10,50", "'=L1,B,10,30", "L0,A,10,90", "L0,B,10,60"]);
    for _ in 0..2 {
        experiment.print("score all.csv --csv table.csv");
        assert_eq!(experiment.read("table.csv"), table);
    }
    // The shell makes this of `score --csv *.csv`.
    fs::write(experiment.0.path().join("more.csv"), results(&[[1, 2]])).unwrap();
    assert!(experiment.refusal("score --csv all.csv more.csv").contains("name it before --csv"));
    assert_eq!(experiment.read("all.csv"), original);
}

#[test]
fn a_folder_stands_for_its_results_and_its_other_tables_are_named() {
    let [first, second] = [results(&[[9, 6]]), results(&[[5, 3]]).replace("L0", "L1")];
    let experiment = Experiment::with(&[("a.csv", &first), ("b.CSV", &second), ("._a.csv", "")]);
    let expected = experiment.json("score a.csv b.CSV --csv scores.csv");
    let scores = experiment.json("score .");
    assert_eq!(scores["listeners"], expected["listeners"]);
    assert!(scores["notes"][0].as_str().unwrap().contains("scores.csv: left out"));
    assert!(Experiment::with(&[]).refusal("score .").contains("has no CSV file"));
}

#[test]
fn tests_of_other_plans_are_never_pooled_by_chance() {
    let own = include_str!("../../tests/tests/fixtures/v4/results.setup.toml");
    let [first, second] = [results(&[[9, 6]]), results(&[[5, 3]]).replace("L0", "L1")];
    let beside = |from: &str, to: &str| {
        assert!(own.contains(from));
        let other = own.replace(from, to);
        let records = [("a.setup.toml", own), ("b.setup.toml", &other)];
        Experiment::with(&[&[("a.csv", &*first), ("b.csv", &second)][..], &records].concat())
    };
    let same_plan = beside("\"guided\"", "\"trial-lane\"");
    assert_eq!(same_plan.json("score ."), same_plan.json("score a.csv b.csv"));

    let quick = beside("\"guided\"", "\"quick\"");
    let scores = quick.json("score .");
    assert_eq!(scores["listeners"], quick.json("score a.csv")["listeners"]);
    assert_eq!(scores["notes"], json!([".: left out 1 quick test."]));

    let other_plan = beside("repetitions = 1", "repetitions = 2");
    assert!(other_plan.refusal("score .").contains("holds tests of different plans"));
    assert!(other_plan.print("score a.csv b.csv").contains("different plans are scored together"));

    let refusal = beside("points = 7", "points = 5").refusal("score a.csv b.csv");
    assert!(refusal.contains("rate Externalisation on different scales"), "{refusal}");
}

#[test]
fn a_measure_that_no_trial_bears_on_is_named() {
    let experiment = Experiment::with(&[("a.csv", &results(&[[9, 6]]))]);
    assert!(
        experiment.print("score a.csv --measure replays").contains("No trial bears on replays")
    );
    assert!(!experiment.print("score a.csv --measure all").contains("No trial bears"));
}

#[test]
fn another_lab_s_file_scores_the_same_once_its_columns_are_named() {
    let own = results(&[[9, 6], [5, 3]]);
    let foreign = own.replace(HEADER, "Subject,n,HRTF,Azi target,ele_t,azi_r,ele_r");
    let experiment = Experiment::with(&[("own.csv", &own), ("foreign.csv", &foreign)]);
    assert!(experiment.refusal("score foreign.csv").contains("--column"));
    let named = "score foreign.csv --column listener=subject,condition=HRTF \
        --column target_azimuth=azi_target,target_elevation=none \
        --column response_azimuth=azi_r,response_elevation=ele_r";
    assert_eq!(experiment.json(named), experiment.json("score own.csv"));
}

#[test]
fn stimuli_can_be_compared_in_place_of_conditions() {
    let text = results(&[[9, 6]]).replace("condition", "stimulus");
    let experiment = Experiment::with(&[("KEMAR.csv", &text)]);
    let scores = experiment.json("score KEMAR.csv --column condition=none --by stimulus");
    assert_eq!(scores["comparisons"][0]["difference"], 30.0);
    let table = experiment.print("score KEMAR.csv --column condition=none --by both --csv");
    assert!(table.contains("\nL0,KEMAR,B,10,60,"), "{table}");
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn conditions_keep_the_plan_s_order_and_listeners_that_of_their_numbers() {
    let mut text = HEADER.to_owned();
    for listener in ["P10", "P2", "P1"] {
        for condition in ["KEMAR", "Personal", "Published SWM"] {
            text += &format!("\n{listener},,{condition},0,0,0,0");
        }
    }
    let record = "version = 2\nlistener = 'P1'\nmode = 'guided'\nprofile = ''\n\
        plan = 'conditions = Published SWM, Personal, KEMAR'";
    let experiment =
        Experiment::with(&[("own.csv", &text), ("own.setup.toml", record), ("bare.csv", &text)]);
    let scores = experiment.json("score own.csv");
    assert_eq!(keys(&scores["conditions"]), ["Published SWM", "Personal", "KEMAR"]);
    assert_eq!(keys(&scores["listeners"]), ["P1", "P2", "P10"]);
    let ordered = experiment.json("score bare.csv --order personal");
    assert_eq!(keys(&ordered["conditions"]), ["Personal", "KEMAR", "Published SWM"]);
    let table = experiment.print("score own.csv --csv");
    assert!(table.lines().nth(4).unwrap().starts_with("P2,Published SWM,"), "{table}");
}

#[test]
fn listeners_are_left_out_by_name_and_the_output_says_who() {
    let all = results(&[[9, 6], [5, 3], [0, 10], [1, 9]]).replace("L3", "\"Lee,Ann\"");
    let experiment =
        Experiment::with(&[("all.csv", &all), ("kept.csv", &results(&[[9, 6], [5, 3]]))]);
    let arguments = "score all.csv --exclude l2 --exclude Lee,Ann";
    let scores = experiment.json(arguments);
    assert_eq!(scores["comparisons"], experiment.json("score kept.csv")["comparisons"]);
    assert_eq!(scores["excluded_listeners"], json!(["L2", "Lee,Ann"]));
    assert!(experiment.print(arguments).contains("Left out 2 listeners: L2, Lee,Ann."));
    assert!(experiment.refusal("score all.csv --exclude L0,L7").contains("unknown listener `L7`"));
    assert!(experiment.refusal("score kept.csv --exclude L0,L1").contains("nothing to score"));
}

#[test]
fn a_trial_with_no_answer_and_a_torn_row_are_left_out_and_named() {
    let rows = "L,1,A,0,0,0,0,1.25\nL,2,A,0,0,,,\nL,3,A,0,0,0,0,1.50\nL,4,A,0,0,90,1";
    let experiment =
        Experiment::with(&[("full.csv", &format!("{HEADER},response_time_s\n{rows}"))]);
    let scores = experiment.json("score full.csv");
    assert_eq!(scores["conditions"]["A"]["trials"], 2);
    let notes = scores["notes"].to_string();
    assert!(notes.contains("1 trial with no answer") && notes.contains("cut short"), "{notes}");
}

#[test]
fn still_trials_in_which_the_head_moved_can_be_left_out() {
    let text =
        format!("{HEADER},head_moved\nL,1,A,0,0,0,0,false\nL,2,A,0,0,90,0,true\nL,3,B,0,0,0,0,");
    let experiment = Experiment::with(&[("a.csv", &text)]);
    let correct = |arguments| experiment.json(arguments)["conditions"]["A"]["correct_pct"].clone();
    assert_eq!([correct("score a.csv"), correct("score a.csv --exclude-moved")], [50.0, 100.0]);
}

#[test]
fn distances_can_be_compared_and_keep_the_order_of_their_size() {
    let rows = "L,1,A,0,0,0,0,10,5\nL,2,A,0,0,0,0,1.5,3\nL,3,A,0,0,0,0,1.25,5";
    let text = format!("{HEADER},target_distance_m,response_distance_m\n{rows}");
    let experiment = Experiment::with(&[("a.csv", &text), ("b.csv", &results(&[[1, 1]]))]);
    let scores = &experiment.json("score a.csv --by distance")["conditions"];
    assert_eq!(keys(scores), ["1.25 m", "1.5 m", "10 m"]);
    assert_eq!(scores["1.25 m"]["distance_bias_log2"], 2.0);
    let table = experiment.print("score a.csv --by condition-distance --csv");
    assert!(table.starts_with("listener,condition,target_distance_m,trials,"), "{table}");
    assert!(experiment.refusal("score b.csv --by distance").contains("target_distance_m"));
}

#[test]
fn three_conditions_get_an_omnibus_test_and_a_word_on_their_intervals() {
    let third = results(&[[1, 0], [2, 0], [0, 0], [1, 0]]).replace(",A,", ",C,");
    let third = Vec::from_iter(third.lines().filter(|row| !row.contains(",B,"))).join("\n");
    let two = results(&[[9, 6], [5, 3], [7, 3], [4, 2]]);
    let experiment = Experiment::with(&[("two.csv", &two), ("third.csv", &third)]);
    // All four listeners put A above B above C, so the statistic is 4 (3 - 1), and p is exp(-4).
    let text = experiment.print("score two.csv third.csv");
    assert!(text.contains("Friedman's χ²(2) = 8.00, p = 0.018, Kendall's W = 1.00"), "{text}");
    assert!(text.contains("Its interval is not corrected"), "{text}");
    assert_eq!(experiment.json("score two.csv")["omnibus"], json!([]));
}

#[test]
fn figures_show_every_listener_and_replace_nothing_but_figures() {
    let text = results(&[[9, 6], [5, 3], [7, 3]]).replace(",B,", ",<b>,");
    let experiment = Experiment::with(&[("all.csv", &text), ("correct_pct.svg", "my notes")]);
    for _ in 0..2 {
        experiment.print("score all.csv --figures new/paper");
    }
    // Three listeners and their mean in each of two conditions, and two marks in the legend.
    let measure = experiment.read("new/paper/correct_pct.svg");
    assert_eq!(measure.matches("<circle").count(), 2 * (3 + 1) + 2);
    assert!(measure.contains("&lt;b&gt;") && measure.contains("One of 3 listeners"));
    // Each of 60 answers is in a lateral and a polar panel. The 27 from behind are rings there.
    let responses = experiment.read("new/paper/responses.svg");
    assert_eq!(responses.matches("<circle").count(), 2 * 60 + 2);
    assert_eq!(responses.matches("fill=\"none\" opacity").count(), 27 + 1);

    assert!(experiment.refusal("score all.csv --figures .").contains("is not a plot"));
    assert!(!experiment.0.path().join("responses.svg").exists());
}

#[test]
fn the_key_and_the_lane_of_the_usual_plan_stay_as_released() {
    let experiment = Experiment::with(&[]);
    assert_eq!(experiment.print("key").lines().count(), 73);
    assert_eq!(experiment.print("automation").lines().nth(2), Some("6.000,1,0.001001"));
}

#[test]
fn a_preset_replaces_only_an_earlier_one_and_names_a_condition_that_it_leaves_silent() {
    let saved = r#"VST3{"version":"0.2.0","params":{"gain":{"f32":0}},"fields":{"earprint":""}}"#;
    let experiment =
        Experiment::with(&[("plan.toml", "conditions = KEMAR, SOFA A"), ("mix.vstpreset", saved)]);
    for participant in [1, 2] {
        let Output { status, stderr, .. } =
            experiment.run(&format!("preset plan.toml --participant {participant} -o p.vstpreset"));
        let warning = String::from_utf8(stderr).unwrap();
        assert!(status.success() && warning.contains("trials of SOFA A silent"), "{warning}");
    }
    assert!(experiment.refusal("preset plan.toml -o mix.vstpreset").contains("a host saved"));
    assert_eq!(experiment.read("mix.vstpreset"), saved);
}

#[test]
fn each_participant_has_a_key_and_all_share_one_ramp() {
    let plan = "conditions = KEMAR, Personal\ncount = 2\norder = blocked\ninterval = 4\n\
        training = 1\ntraining_in_lane = yes";
    let experiment = Experiment::with(&[("plan.toml", plan)]);
    let conditions = |participant: u32| {
        let key = experiment.print(&format!("key plan.toml --participant {participant}"));
        Vec::from_iter(key.lines().skip(2).map(|row| row.split(',').nth(1).unwrap().to_owned()))
    };
    assert_eq!(conditions(1), ["KEMAR", "KEMAR", "Personal", "Personal"]);
    assert_eq!(conditions(2), ["Personal", "Personal", "KEMAR", "KEMAR"]);
    let ramp = experiment.print("automation plan.toml --ramp");
    assert_eq!(ramp, "time,trial,normalised\n0.000,0,0.000000\n24.000,6,0.006006\n");
}

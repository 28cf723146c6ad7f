use proptest::prelude::*;

use super::text::KEYS;
use super::*;
use crate::render::RoomSettings;

#[test]
fn a_typed_plan_reads_like_a_clean_one() {
    for (typed, clean) in [
        (
            "My study\n\nConditions = kemar, sofa a\nDIRECTIONS = Median plane\ndistance = 1,5",
            "conditions = [\"KEMAR\", \"SOFA A\"]\ndirections = \"median\"\ndistance = 1.5",
        ),
        (
            "Distances = 0,5; 1,5 m; 4\nRatings = Externalization, COLORATION\nPointing = Head",
            "distance = [0.5, 1.5, 4]\nratings = ['externalisation', 'colouration']\npointing = 'head'",
        ),
        (
            "distance = 1, 2\ninstructions = \"\"\"\nLeft = Right, 1,5\n\"\"\"\nset level = yes",
            "distance = [1, 2]\ninstructions = 'Left = Right, 1,5'\nset_level = true",
        ),
        (
            "[[condition]]\nname = KEMAR\n[condition.room]\nPreset = living room\nSeed = 4",
            "seed = 4\nconditions = ['KEMAR']\nroom = 'Living room'",
        ),
        (
            "[[condition]]\n[condition.room]\nFile = rooms/lab.sofa\nOwn ears = yes",
            "conditions = [{name = 'lab', method = 'average'}]\n\
             room = {file = 'rooms/lab.sofa', own_ears = true}",
        ),
        (
            "[[condition]]\nName = Own ears\nSOFA = own.sofa\nEqualized = No\nSeed = 4",
            "seed = 4\nconditions = [{name = 'Own ears', sofa = 'own.sofa', equalised = false}]",
        ),
    ] {
        assert_eq!(Plan::parse(typed), Ok(Plan::parse(clean).unwrap()));
    }
}

#[test]
fn a_plan_that_cannot_run_is_refused_with_its_cause() {
    let thirteen = String::from_iter((0..13).map(|n| format!("[[condition]]\nsofa = '{n}'\n")));
    for (text, cause) in [
        ("repetitions = 20", "1440 trials"),
        ("count = 333\ntraining_in_lane = true", "1004 trials"),
        ("count = 2,5", "count is \"2,5\"; it must be a whole number"),
        ("distance = 0", "distance is 0; it must be from 0.15 to 50"),
        ("order = random", "interleaved or blocked"),
        ("stimulus = track\nstimuli = bursts", "stimulus is given twice"),
        ("[[condition]]\nsofa = 'a'\nequalise = false", "`equalised`"),
        ("repetition = 2", "`repetitions`"),
        ("conditions = [\"Persnal\"]", "`Personal`"),
        ("conditions: KEMAR\ncount = 2", "line 1"),
        ("directions = [[0, 100]]", "[0, 100]"),
        ("version = 2\nnew = 1", "version 2"),
        ("conditions = ['a/x.sofa', 'b/X.sofa']", "X is among the conditions twice"),
        ("[[condition]]\nname = 'Mine'", "Mine needs a method"),
        ("[[condition]]\nmethod = 'kemar'\nequalised = false", "does not apply"),
        ("[[condition]]\nsofa = 'a'\ndistance = 3\n[[condition]]\nsofa = 'b'", "whole plan"),
        ("[[condition]]\nmethod = 'paper'\nemphasis = 0", "does not apply"),
        ("[[condition]]\nemphasis = 0\nears = 'measured'", "take no emphasis"),
        (&thirteen, "13 conditions"),
        ("distance = 1,2,4", "put a space between distances"),
        ("distance = [1, 1]", "1 m is among the distances twice"),
        ("distance = []", "one distance"),
        ("count = 100\ndistance = [1, 2, 3, 4]", "1200 trials"),
        ("tracking = sometimes", "true, false or \"both\""),
        ("room = Hal", "did you mean `Hall`"),
        ("room = Cave", "it must be one of Booth, Living room"),
        ("room = 30", "the room's amount is 30; it must be from 0 to 1"),
        ("room = {decay = 9}", "the room's decay is 9"),
        ("room = {file = 'a.sofa', decay = 1}", "takes only file and own_ears"),
        ("room = {own_ears = true}", "needs the file"),
        (
            "ratings = ['colouration', {name = 'Colour ation', question = '?', labels = 'a, b'}]",
            "twice",
        ),
        ("[[rating]]\npoints = 7", "a rating needs a name"),
        ("ratings = warmth", "needs a [[rating]] section"),
        ("ratings = colouration, Coloration", "among the ratings twice"),
        ("[[rating]]\nname = 'Warmth'\nquestion = 'How warm?'", "needs 2 to 7 labels"),
        ("[[rating]]\nname = 'colouration'\npoints = 1", "points is 1"),
        ("reverb = 0.3", "unknown key `reverb`; it must be one of"),
    ] {
        let message = Plan::parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_saved_plan_has_its_numbers_as_typed_and_only_known_keys() {
    let typed = "directions = [[0.1, 0]]\n[[condition]]\nemphasis = 33.3";
    let saved = Plan::parse(typed).unwrap().to_toml();
    for line in ["directions = [[0.1, 0.0]]", "distance = 1.2", "emphasis = 33.3"] {
        assert!(saved.lines().any(|saved| saved == line), "{saved}");
    }
    assert!(saved.parse::<toml::Table>().unwrap().keys().all(|key| KEYS.contains(&&**key)));
}

#[test]
fn the_plan_s_tracking_and_room_hold_for_each_condition_that_names_none() {
    let text = "tracking = both\nroom = 0,3\nconditions = KEMAR\n[[condition]]\nname = Dry\n\
        method = average\ntracking = no\nroom = none";
    let plan = Plan::parse(text).unwrap();
    let room = Some(TrialRoom::Simulated(RoomSettings { amount: 0.3, ..RoomSettings::default() }));
    let factors = plan.conditions.iter().map(|it| (it.name(), it.is_tracked, it.room.clone()));
    assert_eq!(
        Vec::from_iter(factors),
        [("KEMAR still", false, room.clone()), ("KEMAR tracked", true, room), ("Dry", false, None)]
    );
}

#[test]
fn the_key_gives_each_distance_with_each_direction_and_condition() {
    let text = "conditions = KEMAR\ntracking = both\nroom = Hall\ndistance = [0.5, 2]\n\
        directions = [[30, 0]]\nlevel_roving = 0";
    let key = key_csv(&Plan::parse(text).unwrap());
    let mut rows = Vec::from_iter(key.lines().map(|row| row.split_once(',').unwrap().1));
    rows.sort_unstable();
    assert_eq!(
        rows,
        [
            "KEMAR still,30,0,0.5,0,false,Hall",
            "KEMAR still,30,0,2,0,false,Hall",
            "KEMAR tracked,30,0,0.5,0,true,Hall",
            "KEMAR tracked,30,0,2,0,true,Hall",
            "condition,target_azimuth,target_elevation,distance,level_db,tracking,room",
        ]
    );
}

proptest! {
    #![proptest_config(crate::seeded_cases(64))]
    #[test]
    fn a_saved_plan_loads_whole(
        list in prop::collection::vec((-360f32..360.0, -90f32..90.0), 1..9),
        distance_metres in Plan::DISTANCES,
        seed: u32,
        name in "[a-z=\"'#,\\\\é]{1,9}",
        is_on: bool,
    ) {
        let file = SofaSource::File(format!("{name}.sofa"));
        let plan = Plan {
            conditions: vec![
                Condition {
                    room: Some(TrialRoom::Measured { path: format!("{name}.wav"), has_own_ears: is_on }),
                    ..HeadChoice::SofaB.into()
                },
                Condition {
                    head: NamedHead { name: name.clone(), source: HeadSource::Sofa { file, is_equalised: is_on } },
                    is_tracked: is_on,
                    room: Some(TrialRoom::Simulated(RoomSettings::PRESETS[seed as usize % 8].1)),
                },
            ],
            stimuli: vec![Stimulus::File(format!("{name}.wav"))],
            directions: Directions::List(list.into_iter().map(Into::into).collect()),
            order: if is_on { Order::Blocked } else { Order::Interleaved },
            participant: 1 + seed % 99,
            training: seed % 7,
            trains_in_lane: is_on,
            break_every: seed % 5,
            distances_metres: [distance_metres, 50.0][..1 + usize::from(is_on)].to_vec(),
            task: Task {
                instructions: format!("{name}\n\n  seed = {name}"),
                sets_level: is_on,
                faces_ahead: !is_on,
                pointing: if is_on { Pointing::Head } else { Pointing::Views },
                head_tolerance_degrees: 1.0 + (seed % 9) as f32,
                asks_distance: is_on,
                ratings: vec![
                    Scale::ready_made()[1].clone(),
                    Scale { grading: Grading::Points(7), ..Scale::line(&format!("a{name}"), &name, &[&name, "b"]) },
                ],
            },
            seed,
            ..Plan::default()
        };
        prop_assert_eq!(Plan::parse(&plan.to_toml()), Ok(plan));
    }
}

use super::*;

/// TOML stands in for the project's JSON, which has the same base 64 in it.
fn saved(stored: &StoredRoom) -> String {
    toml::to_string(stored).unwrap()
}

#[test]
fn a_stored_room_comes_back_within_90_db_at_any_level() {
    let RoomResponses { speakers, mut orientations, .. } =
        SMALL.room(&[30.0, -30.0], &[0.0, 30.0]).0;
    for (ears, gain) in orientations[0].responses.iter_mut().zip([1e-6, 3e4]) {
        ears.iter_mut().flatten().for_each(|tap| *tap *= gain);
    }
    let room = MeasuredRoom::new(RATE, speakers, orientations).unwrap();
    let stored = StoredRoom::new("Studio", &room.clone().described("A lab".into(), Vec::new()));
    let reopened: StoredRoom = toml::from_str(&saved(&stored)).unwrap();
    assert_eq!(reopened, stored);
    let decoded = reopened.decode().unwrap();
    assert_same(&decoded, &room);
    assert_eq!((&*decoded.credit, decoded.notes.len()), ("A lab", 0));

    let renamed = StoredRoom::new("Den", &room);
    assert!(renamed != stored && renamed.fingerprint() == stored.fingerprint());
    let other = StoredRoom::new("Studio", &SMALL.room(&[30.0, -30.0], &[0.0, 30.0]));
    assert_ne!(other.fingerprint(), stored.fingerprint());
}

#[test]
fn twelve_long_responses_fit_1_2_mb_and_say_what_that_cost() {
    let azimuths = Vec::from_iter((0..12).map(|step| 30.0 * step as f32));
    let hall = Simulation { rate: 48_000, seconds: 1.5, decay_seconds: 1.0 };
    let room = hall.room(&azimuths, &[0.0]);
    let stored = StoredRoom::new("Hall", &room);
    let size = saved(&stored).len();
    assert!((1_150_000..1_190_000).contains(&size), "{size}");

    let decoded = stored.decode().unwrap();
    let found = error_db(&decoded.orientations[0].responses[3], &room.orientations[0].responses[3]);
    assert!(found < -54.0, "{found}");
    let said = stored.notes()[0].split(' ').find_map(|word| word.parse::<f32>().ok()).unwrap();
    assert!((said + found).abs() < 1.0, "{said} {found}");
}

#[test]
fn damage_to_a_stored_room_is_an_error() {
    let text = saved(&StoredRoom::new("Studio", &SMALL.room(&[30.0], &[0.0])));
    let middle = text.len() / 2;
    for damaged in [
        format!("{}AAAA{}", &text[..middle], &text[middle + 4..]),
        format!("{}{}", &text[..middle], &text[middle + 400..]),
        text.replace("length = 4000", "length = 9000"),
        text.replace("length = 4000", "length = 10"),
        text.replace("length = 4000", "length = 0"),
        text.replace("steps = [", "steps = [1.0, "),
    ] {
        let error = toml::from_str::<StoredRoom>(&damaged).unwrap().decode().unwrap_err();
        assert_eq!(error.to_string(), "the stored copy of Studio is damaged");
    }
    let endless = text.replace("length = 4000", "length = 4000000000");
    assert!(toml::from_str::<StoredRoom>(&endless).unwrap_err().to_string().contains("limit"));
}

use super::*;
use crate::geometry::Direction;
use crate::render::PathWalker;

fn midway(rows: &str) -> Direction {
    let path = PathFile::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap();
    PathWalker::new(path.paths).at(0, 1.0).0
}

#[test]
fn a_source_goes_the_short_way() {
    assert!(midway("0,170,0\n2,-170,0").angle_to(Direction::new(180.0, 0.0)) < 0.01);
    assert!(midway("0,0,80\n2,180,80").angle_to(Direction::UP) < 0.01);
    assert!(midway("0,0,0\n4,120,0").angle_to(Direction::new(30.0, 0.0)) < 0.01);
    assert!(midway("0,0,0\n2,-180,0").angle_to(Direction::new(-90.0, 0.0)) < 0.01);
    assert!(midway("0,0,0\n1,0,0\n1,90,0").angle_to(Direction::LEFT) < 0.01);
}

#[test]
fn azimuths_a_whole_turn_apart_make_an_orbit() {
    for (rows, azimuth, elevation) in [
        ("0,0,0\n4,360,0", 90.0, 0.0),
        ("0,180,20\n4,-180,20", 90.0, 20.0),
        ("0,0,0\n8,-720,80", -90.0, 10.0),
        ("0,0,0\n5,450,0", 90.0, 0.0),
        ("0,360,0\n0,0,0\n2,20,0", 10.0, 0.0),
    ] {
        assert!(midway(rows).angle_to(Direction::new(azimuth, elevation)) < 0.01, "{rows}");
    }
}

#[test]
fn between_coordinates_a_source_flies_straight() {
    let clean = PathFile::parse("time,x,y,z\n0,3,20,0\n4,3,-12.5,0").unwrap();
    let saved =
        PathFile::parse("By x, not azimuth;;;\nZ (m);Time;Y [m];X\n0;0;20;3\n;;;\n0;4;-12,5;3");
    assert_eq!(saved.as_ref(), Ok(&clean));
    let (direction, metres) = PathWalker::new(clean.paths).at(0, 4.0 * 16.0 / 32.5);
    assert!(direction.angle_to(Direction::new(53.13, 0.0)) < 0.01);
    assert!((metres.unwrap() - 5.0).abs() < 1e-4);
}

#[test]
fn a_body_changes_steadily_between_rows_and_its_facing_goes_the_short_way() {
    let clean = "time,azimuth,occlusion,facing,size\n0,0,,170,10\n2,0,0.5,-150,\n6,0,,570,90";
    let saved =
        "Time;Size (°);AZIMUTH;Facing [deg];Occlusion\n0;10;0;170;\n2;;0;-150;0,5\n6;90;0;570;";
    assert_eq!(PathFile::parse(saved), PathFile::parse(clean));
    let mut walker = PathWalker::new(PathFile::parse(clean).unwrap().paths);
    let body = Body { directivity: 0.7, ..Body::default() };
    let usual = Placement { body, ..Placement::at(Direction::FRONT) };
    for (seconds, occlusion, facing_degrees, size_degrees) in
        [(1.0, 0.25, 190.0, 10.0), (3.0, 0.5, 30.0, 30.0)]
    {
        let wanted = Body { occlusion, facing_degrees, size_degrees, ..body };
        assert_eq!(walker.placement(0, seconds, usual).body, wanted);
    }
}

#[test]
fn a_doubtful_body_is_refused_with_its_cause() {
    for (text, cause) in [
        ("time,azimuth,elevation,oclusion\n0,0,0,1", "did you mean `occlusion`"),
        ("time,azimuth,size (m)\n0,0,2", "did you mean `size`, in degrees"),
        ("time,azimuth,directivity\n0,0,50", "line 2: directivity is 50"),
        ("time,azimuth,facing\n0,0,360\n0.01,0,0", "facing goes from 360 to 0"),
    ] {
        let message = PathFile::parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_slow_step_across_the_seam_is_pointed_out() {
    let notes = |rows| PathFile::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap().notes;
    assert!(notes("0,0,0\n3,359,0")[0].contains("from 0° to 359° the short way"));
    assert!(notes("0,359,0\n0.01,0,0\n3,360,0").is_empty());
}

#[test]
fn a_spreadsheet_s_path_reads_like_a_clean_one() {
    let clean = PathFile::parse("time,azimuth,elevation,distance\n0,10.5,0,1\n1.5,-20,5,2.5");
    let saved = PathFile::parse(
        "Fly-by;;;;\n\nElevation (°);Time (s);AZIMUTH;Distance [m];Notes\n0;0;10,5;1;start\n;;;;\n5;1,5;-20;2,5;",
    );
    assert_eq!(saved.unwrap().paths, clean.unwrap().paths);
}

#[test]
fn other_words_and_units_read_like_a_clean_path() {
    let clean = PathFile::parse("time,azimuth,elevation,distance\n0,0,0,1\n2.5,90,0,5").unwrap();
    for text in
        ["time,azimuth,radius\n0,0,1\n2.5,90,5", "Time (ms);azimuth;distance\n0;0;1\n2500 ms;90;5"]
    {
        assert_eq!(PathFile::parse(text).as_ref(), Ok(&clean), "{text}");
    }
    assert_eq!(
        PathFile::parse("time,x,y\n0,1,2").unwrap(),
        PathFile::parse("time,x,y,z\n0,1,2,0").unwrap()
    );
}

#[test]
fn every_column_that_is_not_played_is_named() {
    let file = PathFile::parse(",time,azimuth,elevation,gain,\n0,0,0,0,-6,").unwrap();
    assert_eq!(file.notes, ["The path plays without its column 1, column `gain`."]);
}

#[test]
fn a_path_beyond_the_audio_is_pointed_out() {
    let note = |rows| {
        let file = PathFile::parse(&format!("source,time,azimuth\n1,0,0\n{rows}")).unwrap();
        path_beyond_audio(&file.paths, 6.0)
    };
    for (rows, span) in [
        ("1,2000,90\n1,4000,180", "source 1 runs from 0 to 4000 s"),
        ("1,7,0\n1,8,90", "from 7 to 8 s"),
        ("2,3600,0\n2,3602,90", "source 2 runs from 3600 to 3602 s"),
        ("2,3600,0", "from 3600 to 3600 s"),
    ] {
        assert!(note(rows).unwrap().contains(span), "{rows}");
    }
    assert_eq!(["", "1,8,90", "1,2,90\n1,900,90"].map(note), [None, None, None]);
}

#[test]
fn a_doubtful_path_is_refused_with_its_cause() {
    for (text, cause) in [
        ("time,azimuth,elevation,distnace\n0,0,0,2", "did you mean `distance`"),
        ("time,azimuth,elevation,distance (cm)\n0,0,0,20", "`distance`, in metres"),
        ("time,azimuth,elevation\n2,0,0\n1,0,0", "line 3: time goes back"),
        ("time,azimuth,elevation,source\n0,0,0,2", "none for source 1"),
        ("time,azimuth,elevation\n0,360,0\n0.01,0,0", "a whole turn or none"),
        ("time,azimuth,elevation,r (m)\n0,0,0,2", "did you mean `distance`"),
        ("time,azimuth,distance,radius\n0,0,2,3", "both distance and radius"),
        ("time,azimuth,pitch\n0,0,\n1,0,-20°", "`pitch` is unknown; did you mean `elevation`"),
        ("time,azimuth,\n0,0,20", "column 3 is unknown"),
        ("time,azimuth,elevation (rad)\n0,0,1", "`elevation`, in degrees"),
        ("time,azimuth,elevation\n0,0,", "elevation is empty"),
        ("time (min),azimuth\n0,0", "time in seconds in place of `time (min)`"),
        ("time,azimuth,elevation,x,y,z\n0,0,0,3,0,0", "both azimuth and x"),
        ("time,x,y,height\n0,1,1,2", "did you mean `z`"),
        ("time,x,z\n0,1,1", "no column named y"),
        ("time,x,y,z\n0,1,51,0", "line 2: y is 51"),
        ("time,x,y,z,distance\n0,1,1,0,3", "both distance and x"),
        ("time,x,y,z\n2,1,1,0\n1,1,1,0", "line 3: time goes back"),
        ("time,azimuth,elevation\n0,0,95", "line 2: elevation is 95"),
    ] {
        let message = PathFile::parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

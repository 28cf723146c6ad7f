//! An ADM master, whose metadata says what its channels are.

mod parts;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use earprint_core::dsp::db_to_gain;
use earprint_core::files::AudioReader;
use earprint_core::files::adm::{Master, Programme, Strand, StrandRole};
use earprint_core::render::{Bed, Channels, MAX_ORDER, MAX_SOURCES};

use super::RenderOptions;
use super::part::RenderPart;
use super::room::{PlayedRoom, refuse_field};

#[derive(clap::Args)]
#[group(skip)]
pub struct MasterOptions {
    /// The programme of an ADM master to play, by its number, name or ID [default: the first]
    #[arg(long, alias = "program", value_name = "NAME", conflicts_with_all = ["layout", "speakers", "channels"])]
    programme: Option<String>,
    /// Only list the programmes of an ADM master
    #[arg(long, alias = "list-programs", conflicts_with = "programme")]
    pub list_programmes: bool,
}

pub fn list_programmes(input: &mut AudioReader) -> Result<()> {
    let Some(master) = Master::read(input)? else { return Err(no_master(input)) };
    match &titles(&master)[..] {
        [] => println!("It names no programmes, so all that it holds plays."),
        titles => println!("{}", titles.join("\n")),
    }
    Ok(())
}

fn no_master(input: &AudioReader) -> Error {
    let error = anyhow!("{} has no ADM metadata, and so no programmes", input.name().display());
    if input.adm.may_come_last { with_doubt(error) } else { error }
}

/// For an input in a pipe, whose end is not yet known.
pub fn with_doubt(error: Error) -> Error {
    anyhow!("{error:#}. If it is an ADM master, its metadata comes last, so give the file itself")
}

fn titles(master: &Master) -> Vec<String> {
    let numbered = (1..).zip(master.programmes());
    numbered.map(|(number, (id, name))| format!("{number} \"{name}\" ({id})")).collect()
}

/// `None` if the input is no master, or the user has said what its channels are.
pub fn programme(options: &RenderOptions, input: &mut AudioReader) -> Result<Option<Programme>> {
    let name = input.name().display().to_string();
    if options.mix.names_channels() {
        if input.adm.names_tracks() {
            eprintln!("{name} has ADM metadata, but it plays as you have said.");
        }
        return Ok(None);
    }
    let typed = options.master.programme.as_deref();
    let Some(master) = Master::read(input)? else {
        return if typed.is_some() { Err(no_master(input)) } else { Ok(None) };
    };
    let index = typed.map_or(Ok(0), |typed| find(&master, typed))?;
    let mut programme = master.programme(index).context(name.clone())?;
    keep_playable(&mut programme, input).context(name)?;
    report(&master, index, &programme, input.channels);
    Ok(Some(programme))
}

fn find(master: &Master, typed: &str) -> Result<usize> {
    let programmes = master.programmes();
    let is_typed = |text: &str| text.to_lowercase() == typed.trim().to_lowercase();
    let is_named = |&index: &usize| {
        let (id, name) = &programmes[index];
        is_typed(id) || is_typed(name) || is_typed(&(index + 1).to_string())
    };
    match Vec::from_iter((0..programmes.len()).filter(is_named))[..] {
        [index] => Ok(index),
        [] if programmes.is_empty() => {
            bail!("the master names no programmes; leave out --programme")
        }
        [] => {
            bail!("there is no programme `{typed}`; the master has {}", titles(master).join(", "))
        }
        _ => bail!(
            "`{typed}` fits several programmes; give the ID of one: {}",
            titles(master).join(", ")
        ),
    }
}

fn keep_playable(programme: &mut Programme, input: &AudioReader) -> Result<()> {
    let seconds =
        input.frames.map_or(f64::INFINITY, |frames| frames as f64 / f64::from(input.rate));
    let mut leave_out = |what, is_left_out: &dyn Fn(&Strand) -> bool| {
        if programme.strands.extract_if(.., |strand| is_left_out(strand)).count() > 0 {
            programme.unheeded.insert(what);
        }
    };
    leave_out("objects that start after the audio ends", &|strand| strand.start() >= seconds);
    leave_out(
        "Ambisonics above the seventh order",
        &|strand| matches!(strand.role, StrandRole::Harmonic(acn) if acn.isqrt() > MAX_ORDER),
    );
    let count = programme.strands.len();
    ensure!(count > 0, "by its ADM, nothing plays in the {seconds:.1} s that its audio lasts");
    ensure!(
        count <= MAX_SOURCES,
        "its programme has {count} channels, and the limit is {MAX_SOURCES}"
    );
    Ok(())
}

fn report(master: &Master, index: usize, programme: &Programme, tracks: usize) {
    let mut titles = titles(master);
    let title = if titles.is_empty() { "all".to_owned() } else { titles.remove(index) };
    let is_played = |&track: &usize| programme.strands.iter().any(|strand| strand.track == track);
    let played = (0..tracks).filter(is_played).count();
    eprintln!("ADM programme: {title}, on {played} of {tracks} tracks");
    if !titles.is_empty() {
        eprintln!("--programme chooses another: {}", titles.join(", "));
    }
    if !programme.unheeded.is_empty() {
        let names = Vec::from_iter(programme.unheeded.iter().copied());
        eprintln!("Not honoured: {}.", names.join("; "));
    }
}

pub fn parts<'a>(
    options: &RenderOptions,
    programme: &'a Programme,
    rate: u32,
    room: Option<&PlayedRoom>,
) -> Result<Vec<Box<dyn RenderPart + 'a>>> {
    let has = |role| programme.strands.iter().any(|strand| strand.role == role);
    ensure!(
        options.to.is_binaural() || !(has(StrandRole::Ear(0)) || has(StrandRole::Ear(1))),
        "the programme holds binaural tracks, which cannot become AmbiX; choose another with \
         --programme, or leave out --to"
    );
    let is_harmonic = |strand: &Strand| matches!(strand.role, StrandRole::Harmonic(_));
    refuse_field(room, programme.strands.iter().any(is_harmonic))?;
    let lfe = options.mix.lfe_of_master(has(StrandRole::Lfe))?;
    // All that has a direction stands at the loudspeakers' distance, so the same options apply.
    let alike = if has(StrandRole::Point) {
        Channels::Bed(Bed::STEREO)
    } else {
        Channels::Field { order: 1 }
    };
    let scene = options.sound.scene(alike)?;
    Ok(parts::all(programme, &scene, db_to_gain(options.sound.gain), lfe, rate, room))
}

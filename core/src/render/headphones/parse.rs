//! The commands of a correction's file, line by line.

use super::MAX_FILTERS;
use super::correction::{Correction, Ear};
use super::graphic::Curve;
use super::row::{self, Reading};
use super::words::{has_three_decimals, number, without_comment, words};
use crate::files::parse_number;
use crate::{Result, refuse};

/// Equalizer APO's commands that change the sound in ways that a correction cannot.
const UNPLAYABLE: [(&str, &str); 11] = [
    ("Include", "load the file that it names"),
    ("Convolution", "use the parametric or the GraphicEQ form of the correction"),
    ("Copy", "a correction cannot mix channels"),
    ("Delay", "a correction cannot delay a channel"),
    ("VSTPlugin", "a correction cannot run a plugin"),
    ("LoudnessCorrection", "it follows the volume of Windows"),
    ("Eval", "write its results as numbers"),
    ("If", "keep only the lines that should play"),
    ("ElseIf", "keep only the lines that should play"),
    ("Else", "keep only the lines that should play"),
    ("EndIf", "keep only the lines that should play"),
];

/// Equalizer APO's names for the channels that headphones lack.
const OTHER_CHANNELS: [&str; 8] = ["c", "lfe", "sub", "rl", "rr", "rc", "sl", "sr"];

const MAX_CURVES: usize = 8;

/// Whether `Fc 12.500 Hz` is 12.5 kHz in this file. REW groups thousands so, and Equalizer APO
/// reads them so; but a file that also has `105.000` gives every frequency three decimals.
pub fn groups_thousands(text: &str) -> bool {
    !text.lines().map(words).any(|words| {
        words.array_windows().any(|[label, value]| {
            let is_too_high = parse_number(value).is_some_and(|thousands| thousands > 48.0);
            label == "fc" && has_three_decimals(value) && is_too_high
        })
    })
}

pub fn parse(text: &str, groups_thousands: bool) -> Result<Correction> {
    let mut parser = Parser { groups_thousands, selected: [true; 2], ..Parser::default() };
    for (line, number) in text.lines().zip(1..) {
        parser.line = number;
        parser.read_line(line).map_err(|error| error.at(format!("line {number}")))?;
    }
    if !parser.has_command {
        refuse!(
            "it has no filters; a line looks like `Filter 1: ON PK Fc 105 Hz Gain -2.5 dB Q 0.70`"
        );
    }
    Ok(parser.correction)
}

#[derive(Default)]
struct Parser {
    correction: Correction,
    groups_thousands: bool,
    line: usize,
    has_command: bool,
    /// The left and the right ear, as the last `Channel` chose them.
    selected: [bool; 2],
    /// What the last `Device` named, unless it was all of them.
    device: Option<String>,
    /// The device that has had a command of its own.
    corrected_device: Option<String>,
}

impl Parser {
    fn read_line(&mut self, line: &str) -> Result<()> {
        let words = words(line);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (command, arguments) = without_comment(line).split_once(':').unwrap_or_default();
        let is_command = |name: &str| command.trim().eq_ignore_ascii_case(name);
        if let Some((name, advice)) = UNPLAYABLE.iter().find(|(name, _)| is_command(name)) {
            refuse!("`{name}` cannot be honoured; {advice}");
        }
        let is_number = |word: &str| parse_number(word).is_some();
        match words[..] {
            [] | ["notes", ..] => {}
            ["preamp", gain] | ["preamp", gain, "db"] => {
                let gain_db = number("the preamp", gain, -10_000.0..=120.0)?;
                for ear in self.ears()? {
                    *ear.preamp_db.get_or_insert(0.0) += gain_db;
                }
            }
            ["preamp", ..] => refuse!("a preamp looks like `Preamp: -6.5 dB`"),
            ["graphiceq", ..] if is_command("graphiceq") => {
                self.add_curve(Curve::parse(arguments)?)?
            }
            ["graphiceq", first, ..] if is_number(first) => refuse!("GraphicEQ lacks its colon"),
            ["channel", ..] if is_command("channel") => self.select(&words[1..])?,
            ["channel", "l" | "r" | "left" | "right" | "all"] => {
                refuse!("Channel lacks its colon; if this is a title, begin it with #")
            }
            ["device", ..] if is_command("device") => {
                self.device = (words[1..] != ["all"]).then(|| arguments.trim().to_owned());
            }
            ["stage", "capture"] => refuse!("`Stage: capture` is for a microphone"),
            // A row of REW's table: number, enabled, control, type and so on.
            [first, "false", ..] if is_number(first) => self.add(Reading::default())?,
            [first, "true", _, ref cells @ ..] if is_number(first) => {
                self.add(row::read_table(cells, self.groups_thousands)?)?;
            }
            [name, gain, "db"] if is_command(name) && is_number(gain) => {
                refuse!("`{}` is no command; did you mean `Preamp`?", command.trim());
            }
            _ if is_filter(&words) => self.add_row(&words)?,
            // Anything else is a title or a remark, as it is to Equalizer APO.
            _ => {}
        }
        Ok(())
    }

    fn add_row(&mut self, words: &[&str]) -> Result<()> {
        let is_label = |word: &&&str| **word == "filter" || parse_number(word).is_some();
        let reading = match &words[words.iter().take_while(is_label).count()..] {
            [] | ["off", ..] => Reading::default(),
            ["on", row @ ..] | row => row::read(row, self.groups_thousands)?,
        };
        self.add(reading)
    }

    fn add(&mut self, Reading { filter, note }: Reading) -> Result<()> {
        self.has_command = true;
        // A remark that is true of many rows is made once.
        if let Some(note) = note {
            let notes = &mut self.correction.notes;
            match notes.iter_mut().find(|earlier| earlier.ends_with(note)) {
                Some(earlier) => *earlier = earlier.replacen(':', &format!(", {}:", self.line), 1),
                None => notes.push(format!("line {}: {note}", self.line)),
            }
        }
        let Some(filter) = filter else { return Ok(()) };
        for ear in self.ears()? {
            if ear.filters.len() == MAX_FILTERS {
                refuse!("the limit is {MAX_FILTERS} filters for each ear");
            }
            ear.filters.push(filter);
        }
        Ok(())
    }

    fn add_curve(&mut self, curve: Curve) -> Result<()> {
        for ear in self.ears()? {
            if ear.curves.len() == MAX_CURVES {
                refuse!("the limit is {MAX_CURVES} GraphicEQ lines for each ear");
            }
            ear.curves.push(curve.clone());
        }
        Ok(())
    }

    fn select(&mut self, names: &[&str]) -> Result<()> {
        self.selected = [false; 2];
        for name in names.iter().flat_map(|names| names.split(',')) {
            match name {
                "all" => self.selected = [true; 2],
                "l" | "left" | "1" => self.selected[0] = true,
                "r" | "right" | "2" => self.selected[1] = true,
                _ if OTHER_CHANNELS.contains(&name) || name.parse::<u8>().is_ok() => {}
                _ => refuse!("the channel `{name}` is unknown; headphones have L, R and all"),
            }
        }
        Ok(())
    }

    /// The ears that a command on this line applies to.
    fn ears(&mut self) -> Result<impl Iterator<Item = &mut Ear>> {
        self.has_command = true;
        if self.selected == [false; 2] {
            refuse!("the `Channel` above names neither L nor R, so headphones cannot play this");
        }
        if let Some(device) = &self.device {
            let first = self.corrected_device.get_or_insert_with(|| device.clone());
            if !first.eq_ignore_ascii_case(device) {
                refuse!(
                    "it corrects several devices, `{first}` and `{device}`; keep the lines of one \
                     `Device`"
                );
            }
        }
        let ears = self.correction.ears.iter_mut().zip(self.selected);
        Ok(ears.filter_map(|(ear, is_selected)| is_selected.then_some(ear)))
    }
}

/// A title may speak of filters and gain, but has no `Fc` with a number, and no `Filter 1` or
/// `Filter: ON` at its start.
fn is_filter(words: &[&str]) -> bool {
    let is_number = |word: &str| parse_number(word).is_some();
    matches!(words, ["filter", next, ..] if is_number(next) || ["on", "off"].contains(next))
        || words.array_windows().any(|&[label, value]| label == "fc" && is_number(value))
}

use std::path::Path;

use super::Condition;
use crate::files::{Column, Row, Table, read_text};
use crate::geometry::Direction;
use crate::{Result, refuse};

const LISTENER: Column = Column::plain("listener");
const TRIAL: Column = Column::plain("trial");
const CONDITION: Column = Column::plain("condition");
const TARGET: [Column; 2] =
    [Column::degrees("target_azimuth"), Column::degrees("target_elevation")];
const RESPONSE: [Column; 2] =
    [Column::degrees("response_azimuth"), Column::degrees("response_elevation")];

/// One row of a results file. Angles are azimuth and elevation.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub listener: String,
    /// `None` if the file does not number its trials.
    pub trial: Option<u32>,
    pub condition: String,
    pub target: [f32; 2],
    pub response: [f32; 2],
}

impl Answer {
    /// The target's and the response's.
    pub fn directions(&self) -> [Direction; 2] {
        [self.target, self.response].map(|[azimuth, elevation]| Direction::new(azimuth, elevation))
    }
}

pub fn load_results(path: &Path) -> Result<Vec<Answer>> {
    read_text(path, 100, parse_results)
}

/// Whether the file has the columns of results, even if a row of it is bad.
pub fn holds_results(path: &Path) -> bool {
    path.is_file() && read_text(path, 100, |text| table(text).map(drop)).is_ok()
}

fn table(text: &str) -> Result<Table<'_>> {
    Table::new(
        text,
        &[CONDITION, TARGET[0], TARGET[1], RESPONSE[0], RESPONSE[1]],
        &[LISTENER, TRIAL],
    )
}

pub fn parse_results(text: &str) -> Result<Vec<Answer>> {
    let table = table(text)?;
    let angles = |row: &Row, [azimuth, elevation]: [Column; 2]| -> Result<[f32; 2]> {
        Ok([
            row.number_within(azimuth, -360.0, 360.0)? as f32,
            row.number_within(elevation, -90.0, 90.0)? as f32,
        ])
    };
    table.read_rows(|row| {
        let condition = row.text(CONDITION)?;
        if condition.is_empty() {
            refuse!("condition is empty");
        }
        Ok(Answer {
            listener: row.text(LISTENER)?.to_owned(),
            trial: row.optional_number(TRIAL)?.map(|number| number as u32),
            condition: Condition::from_name(condition)
                .map_or(condition, |known| known.name())
                .to_owned(),
            target: angles(row, TARGET)?,
            response: angles(row, RESPONSE)?,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation";

    #[test]
    fn results_saved_again_by_a_spreadsheet_are_the_same() {
        let clean = parse_results(&format!("{HEADER}\nL1,1,KEMAR,30.5,0,-12.5,40"));
        let saved = "Pilot;;;;;;\n\nCondition;Response Elevation;RESPONSE_AZIMUTH;Trial;Listener;target_azimuth;target_elevation\n;;;;;;\nkemar;40;-12,5;1;L1;30,5;0\n";
        assert!(clean.is_ok() && parse_results(saved) == clean);
    }

    #[test]
    fn a_stray_quote_does_not_swallow_the_rows_below_it() {
        let rows = |note: &str| {
            parse_results(&format!("{HEADER},note\nL1,1,A,0,0,0,0,{note}\nL1,2,A,0,0,0,0,"))
        };
        assert!(rows("\"loud").unwrap_err().to_string().starts_with("line 2: a quotation mark"));
        assert_eq!(rows("\"loud,\nand short\"").unwrap().len(), 2);
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        let message = parse_results(&format!("{HEADER}\nL1,1,KEMAR,0,0,0,0\n\nL1,2,KEMAR,0,0,,0"))
            .unwrap_err()
            .to_string();
        assert_eq!(message, "line 4: response_azimuth is empty");
    }
}

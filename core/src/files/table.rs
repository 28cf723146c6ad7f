//! CSV as spreadsheets save it: any common separator, decimal commas, title rows, any order.

use std::borrow::Cow;

use csv::StringRecord;

use super::{normalise_name, parse_number, usual_letters};
use crate::{Error, ErrorKind, Result, refuse};

/// How far down a header is looked for, below titles and notes.
const HEADER_ROWS: usize = 50;

/// A column that a table may have.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub name: &'a str,
    /// Spellings of the one unit that may follow the name or a number.
    pub units: &'static [&'static str],
}

impl<'a> Column<'a> {
    pub const fn plain(name: &'a str) -> Self {
        Self { name, units: &[] }
    }

    pub const fn degrees(name: &'a str) -> Self {
        Self { name, units: &["degrees", "degree", "deg", "°"] }
    }

    /// The places of the headings that name it.
    fn places_in(self, header: &StringRecord) -> Vec<usize> {
        let names_it = |&place: &usize| {
            let heading = normalise_name(&header[place]).replace('_', "");
            let unit = heading.strip_prefix(&self.name.replace('_', ""));
            unit.is_some_and(|unit| unit.is_empty() || self.units.contains(&unit))
        };
        (0..header.len()).filter(names_it).collect()
    }

    /// For a header that has it only with another unit, as in `time (min)`.
    fn unit_hint(self, header: &StringRecord) -> Option<String> {
        let unit = self.units.first().filter(|_| self.places_in(header).is_empty())?;
        let heading =
            header.iter().find(|heading| normalise_name(heading).starts_with(self.name))?;
        Some(format!(", with {} in {unit} in place of `{heading:.40}`", self.name))
    }
}

pub struct OtherColumn {
    /// From 1.
    pub number: usize,
    pub heading: String,
    pub first_value: String,
}

pub struct Table<'a> {
    text: &'a str,
    separator: u8,
    header: StringRecord,
    positions: Vec<(String, usize)>,
    /// The marks that the numbers use, which tells `1.500` from one thousand five hundred.
    uses_point: bool,
    uses_comma: bool,
}

impl<'a> Table<'a> {
    /// Finds the header that names all the `required` columns.
    pub fn new(text: &'a str, required: &[Column], optional: &[Column]) -> Result<Self> {
        let missing = |record: &StringRecord| -> Vec<&str> {
            let absent = required.iter().filter(|column| column.places_in(record).is_empty());
            absent.map(|column| column.name).collect()
        };
        let candidates = b",;\t| ".iter().flat_map(|&separator| {
            records(text, separator).take(HEADER_ROWS).map(move |record| (separator, record))
        });
        let Some((separator, header)) = candidates.min_by_key(|(_, record)| missing(record).len())
        else {
            refuse!("the file is empty");
        };
        if let absent @ [_, ..] = &missing(&header)[..] {
            let (absent, all) = (absent.join(", "), missing(&StringRecord::new()).join(","));
            let hint =
                required.iter().find_map(|column| column.unit_hint(&header)).unwrap_or_default();
            let message = format!("no column named {absent}; the header must have {all}{hint}");
            return Err(Error::of_kind(ErrorKind::MissingColumn, message));
        }
        let mut positions = Vec::new();
        for column in required.iter().chain(optional) {
            match column.places_in(&header)[..] {
                [] => {}
                [place] => positions.push((column.name.to_owned(), place)),
                _ => refuse!("there are two columns named {}", column.name),
            }
        }
        let mut table =
            Self { text, separator, header, positions, uses_point: false, uses_comma: false };
        for record in table.body() {
            let cells = table.positions.iter().filter_map(|&(_, index)| record.get(index));
            for number in cells.filter(|cell| parse_number(cell).is_some()) {
                table.uses_point |= number.contains('.');
                table.uses_comma |= number.contains(',');
            }
        }
        Ok(table)
    }

    pub fn has(&self, column: &str) -> bool {
        self.positions.iter().any(|(name, _)| name == column)
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.header.iter()
    }

    /// The columns that were not asked for, and have a heading or a value.
    pub fn other_columns(&self) -> Vec<OtherColumn> {
        let is_other = |place: &usize| self.positions.iter().all(|(_, known)| known != place);
        let places: Vec<usize> = (0..self.header.len()).filter(is_other).collect();
        let mut first_values = vec![String::new(); places.len()];
        for record in self.body() {
            for (value, &place) in
                first_values.iter_mut().zip(&places).filter(|(it, _)| it.is_empty())
            {
                value.push_str(record.get(place).unwrap_or_default());
            }
            if first_values.iter().all(|value| !value.is_empty()) {
                break;
            }
        }
        let columns = places.into_iter().zip(first_values).map(|(place, first_value)| {
            OtherColumn { number: place + 1, heading: self.header[place].to_owned(), first_value }
        });
        columns.filter(|it| !it.heading.is_empty() || !it.first_value.is_empty()).collect()
    }

    /// Reads every row that holds data. An error names its line.
    pub fn read_rows<T>(&self, mut read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let rows = self.body().filter(|record| *record != self.header).map(|record| {
            let row = Row { table: self, record };
            let result = self.check_cells(&row.record).and_then(|()| read(&row));
            result.map_err(|error| error.at(format!("line {}", self.line_of(&row.record))))
        });
        rows.collect()
    }

    fn check_cells(&self, record: &StringRecord) -> Result<()> {
        let is_row =
            |line: &str| line.split(char::from(self.separator)).count() >= self.positions.len();
        if record.iter().any(|cell| cell.lines().skip(1).any(is_row)) {
            refuse!("a quotation mark is not closed, so the rows below it would be lost");
        }
        if record.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
            refuse!("more cells than columns; decimal commas need semicolons between the cells");
        }
        Ok(())
    }

    fn body(&self) -> impl Iterator<Item = StringRecord> + use<'a> {
        let header = offset(&self.header);
        records(self.text, self.separator).filter(move |record| offset(record) > header)
    }

    /// The reader places a record before the empty lines that lead up to it.
    fn line_of(&self, record: &StringRecord) -> usize {
        let (before, after) = self.text.as_bytes().split_at(offset(record));
        let gap = after.iter().take_while(|byte| b"\r\n".contains(byte));
        1 + before.iter().chain(gap).filter(|&&byte| byte == b'\n').count()
    }
}

fn offset(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let is_note = |record: &StringRecord| {
        record.iter().skip(1).all(str::is_empty)
            && record.iter().all(|cell| cell.is_empty() || cell.starts_with('#'))
    };
    let records = format.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(move |record| !is_note(record)).map(with_usual_letters)
}

/// So that one name, typed in two ways, does not count as two.
fn with_usual_letters(record: StringRecord) -> StringRecord {
    if record.as_slice().is_ascii() {
        return record;
    }
    let mut usual: StringRecord = record.iter().map(usual_letters).collect();
    usual.set_position(record.position().cloned());
    usual
}

pub struct Row<'a> {
    table: &'a Table<'a>,
    record: StringRecord,
}

impl Row<'_> {
    fn cell(&self, column: Column) -> &str {
        let position = self.table.positions.iter().find(|(name, _)| name == column.name);
        position.and_then(|&(_, index)| self.record.get(index)).unwrap_or_default()
    }

    /// The cell as the user wrote it, before [`spreadsheet_text`].
    pub fn text(&self, column: Column) -> Result<&str> {
        let cell = self.cell(column);
        Ok(cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell))
    }

    /// `None` if the cell is empty or the table lacks the column.
    pub fn optional_number(&self, column: Column) -> Result<Option<f64>> {
        let (name, cell) = (column.name, self.cell(column));
        if cell.is_empty() {
            return Ok(None);
        }
        let digits = column.units.iter().find_map(|unit| cell.strip_suffix(unit)).unwrap_or(cell);
        let Some(number) = parse_number(digits.trim_start_matches('\'')) else {
            refuse!("{name} is `{cell}`, which is not a number");
        };
        let table = self.table;
        let comma_is_doubtful = table.uses_point || table.separator == b',';
        if (could_group_thousands(digits, ',') && comma_is_doubtful)
            || (could_group_thousands(digits, '.') && table.uses_comma)
        {
            refuse!("{name} `{cell}` could be a decimal or thousands; save it without grouping");
        }
        Ok(Some(number))
    }

    pub fn number(&self, column: Column) -> Result<f64> {
        self.optional_number(column)?.ok_or_else(|| Error::new(format!("{} is empty", column.name)))
    }

    pub fn number_within(&self, column: Column, low: f64, high: f64) -> Result<f64> {
        let number = self.number(column)?;
        if !(low..=high).contains(&number) {
            refuse!("{} is {number}, outside {low} to {high}", column.name);
        }
        Ok(number)
    }
}

fn could_group_thousands(number: &str, mark: char) -> bool {
    number.trim().trim_start_matches(['+', '-']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

/// Keeps a spreadsheet from running the text as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// A row with its line end, and quotation marks where a cell needs them.
pub fn csv_line(cells: &[impl AsRef<str>]) -> String {
    let mut line = csv::Writer::from_writer(Vec::new());
    line.write_record(cells.iter().map(AsRef::as_ref)).expect("memory takes any row");
    let bytes = line.into_inner().expect("memory takes any row");
    String::from_utf8(bytes).expect("the cells were text")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANGLE: Column = Column::degrees("target_angle");
    const NAME: Column = Column::plain("name");

    fn read(text: &str) -> Result<Vec<(String, f64)>> {
        Table::new(text, &[NAME, ANGLE], &[])?
            .read_rows(|row| Ok((row.text(NAME)?.to_owned(), row.number(ANGLE)?)))
    }

    #[test]
    fn a_spreadsheet_s_table_reads_like_a_clean_one() {
        let clean = read("name,target_angle\na,1.5\nb,-20\n").unwrap();
        assert_eq!(clean, [("a".into(), 1.5), ("b".into(), -20.0)]);
        for saved in [
            "Study one, spring;;\n;;\nTarget Angle (°);NAME;\n1,5;a;\n;;\n\n−20°;b;\n",
            "sep=\t\nname\ttargetAngle\na\t1.5\n# note\nb\t-20",
            "name,target_angle\na,\"1,5\"\nname,target_angle\nb,-20",
        ] {
            assert_eq!(read(saved).unwrap(), clean, "{saved}");
        }
    }

    #[test]
    fn doubtful_cells_are_refused_with_their_line() {
        for (text, cause) in [
            ("name,target_angle\n\n\na,1,5", "line 4: more cells"),
            ("name,target_angle\na,\"1,500\"", "line 2: target_angle `1,500` could be"),
            ("name;target_angle\na;2,5\nb;1.500", "line 3: target_angle `1.500` could be"),
            (
                "name,target_angle (rad)\na,1",
                "no column named target_angle; the header must have name,target_angle, with target_angle in degrees",
            ),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }

    #[test]
    fn a_letter_in_a_windows_code_page_costs_only_that_letter() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"name;target_angle\r\nJ\xfcrgen;30,5\r\n").unwrap();
        let rows = crate::files::read_text(file.path(), 1, read).unwrap();
        assert_eq!(rows, [("J\u{fffd}rgen".into(), 30.5)]);
    }

    #[test]
    fn names_that_look_the_same_are_the_same() {
        let rows = read("name,target_angle\nZoe\u{308},1\nＺｏë,１\n10²,2").unwrap();
        assert_eq!(rows, [("Zoë".into(), 1.0), ("Zoë".into(), 1.0), ("10²".into(), 2.0)]);
    }

    #[test]
    fn formulas_are_guarded_and_read_back_as_typed() {
        for name in ["=SUM(A1)", "-x", "'@home", "O'Neill"] {
            let cell = spreadsheet_text(name);
            assert!(!cell.starts_with(['=', '-', '@']));
            assert_eq!(read(&format!("name,target_angle\n{cell},0")).unwrap()[0].0, name);
        }
    }
}

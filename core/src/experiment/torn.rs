//! A power cut or a full disk can leave the start of a row, which was never reported as saved.

use csv::StringRecord;

/// Every release's header starts so.
const FIRST_HEADINGS: &str = "listener,trial,condition,";

/// The text without its last row, if that was cut short. Earprint ends every row with a line end,
/// but some editors take the last one away, so a row that lacks it is judged by the row above.
pub(super) fn without_torn_row(text: &str) -> &str {
    let Some((rows, last)) = text.rsplit_once('\n').filter(|(_, last)| !last.is_empty()) else {
        return text;
    };
    if !rows.starts_with(FIRST_HEADINGS) {
        return text;
    }
    let mut earlier = records(rows);
    let header = earlier.next().unwrap_or_default();
    let is_as_written: fn(&str) -> bool = match last_cell(&header) {
        "response_time_s" => |seconds| seconds.is_empty() || has_two_decimals(seconds),
        // The last column of version 0.1.0.
        "answered_at" => |time| time.ends_with('Z'),
        _ => return text,
    };
    let mut above = header;
    let mut was_saved_again = false;
    for row in earlier {
        was_saved_again |= !is_as_written(last_cell(&row));
        above = row;
    }

    let last = records(last).next().unwrap_or_default();
    let end = last_cell(&last);
    let has_lost_cells = last.len() < above.len();
    let has_lost_its_end = end.is_empty() && !last_cell(&above).is_empty();
    let ends_halfway = !is_as_written(end) && !was_saved_again;
    if has_lost_cells || has_lost_its_end || ends_halfway { &text[..=rows.len()] } else { text }
}

fn records(text: &str) -> impl Iterator<Item = StringRecord> {
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records().flatten()
}

fn last_cell(row: &StringRecord) -> &str {
    row.iter().next_back().unwrap_or_default().trim()
}

fn has_two_decimals(number: &str) -> bool {
    number.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "listener,trial,condition,rating_colouration,response_time_s\n";

    #[test]
    fn a_row_that_is_cut_anywhere_is_dropped() {
        let last = "\"Lee, Ann\",2,A,75,12.50";
        for whole in [HEADER.to_owned(), format!("{HEADER}L,1,A,50,3.25\n")] {
            for end in 0..last.len() {
                assert_eq!(without_torn_row(&(whole.clone() + &last[..end])), whole);
            }
        }
    }

    #[test]
    fn a_row_that_lacks_only_its_line_end_is_kept() {
        for rows in [
            "L,1,A,50,3.25\nL,2,A,75,12.50",
            // Direct lanes have no response times, and a spreadsheet drops the last zero.
            "L,1,A,50,\nL,2,A,75,",
            "L,1,A,50,3.2\nL,2,A,75,12.5",
        ] {
            let text = HEADER.to_owned() + rows;
            assert_eq!(without_torn_row(&text), text);
        }
    }
}

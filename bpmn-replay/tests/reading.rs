//! Logs as tools and people save them.

use std::io::Write;

use bpmn_replay::{DateOrder, Log, LogReader};

const CSV: &str = "case,activity,timestamp\nA,Prüfen,2026-02-01T09:30:00Z\nB,Ship,2026-02-13T15:00:00Z\nA,Ship,2026-02-02T00:00:00Z\n";
const XES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="none"/></global>
<trace><event><string key="concept:name" value="Pr&#252;fen"/><date key="time:timestamp" value="2026-02-01T10:30:00.000+01:00"/>
<list key="items"><string key="concept:name" value="nested"/></list></event>
<event><date key="time:timestamp" value="2026-02-02T00:00:00Z"/><string key="concept:name" value="Ship"/></event>
<string key="concept:name" value="A"/></trace>
<trace><string key="concept:name" value="B"/>
<event><string key="concept:name" value="Ship"/><date key="time:timestamp" value="2026-02-13T15:00:00Z"/></event></trace>
</log>
"#;

fn expected() -> Log {
    let (first, hour) = (1_769_904_000_000, 3_600_000);
    Log::from_cases([
        ("A", vec![("Prüfen", Some(first + 9 * hour + hour / 2)), ("Ship", Some(first + 24 * hour))]),
        ("B", vec![("Ship", Some(first + (12 * 24 + 15) * hour))]),
    ])
}

fn read(text: impl AsRef<[u8]>) -> Result<Log, String> {
    LogReader::new().read(text.as_ref()).map_err(|error| error.to_string())
}

fn with_times([first, second, third]: [&str; 3]) -> String {
    format!("case;activity;timestamp\nA;Prüfen;{first}\nB;Ship;{second}\nA;Ship;{third}\n")
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_to_save_a_log_gives_the_same() {
    let utf_16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let latin = XES.replace("UTF-8", "ISO-8859-1").replace("&#252;", "ü").chars().map(|it| it as u8).collect();
    let texts = [
        CSV.to_owned(),
        XES.to_owned(),
        CSV.replace(',', ";"),
        CSV.replace(',', "\t").replace('\n', "\r\n"),
        CSV.replace(',', " | ").replace('\n', "\r"),
        CSV.trim_end().to_owned(),
        CSV.replace('ü', "u\u{308}"),
        format!("\u{feff}Export of orders, by case\n\n,,\n{CSV},,\n\n"),
        format!("sep=;\n{}", CSV.replace(',', ";")),
        CSV.replace("case,activity,timestamp", "Case ID,Activity Name,Complete Timestamp"),
        CSV.replace("case,activity,timestamp", "case:concept:name,concept:name,time:timestamp"),
        CSV.replace("timestamp", "date,time").replace('T', ",").replace('Z', ""),
        CSV.replace("timestamp", "Start Date,Start Time")
            .replace('T', ",")
            .replace("Start ,ime", "Start Time")
            .replace('Z', ""),
        CSV.replace("\nB", "\ncase,activity,timestamp\nB"),
    ];
    let encoded = [gzipped(XES), gzipped(CSV), utf_16(CSV), utf_16(&XES.replace("UTF-8", "UTF-16")), latin];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(read(&bytes), Ok(expected()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn every_spelling_of_a_time_gives_the_same() {
    for times in [
        ["2026-02-01 10:30:00.000+01:00", "2026-02-13 15:00", "2026-02-02"],
        ["01.02.2026 09:30", "13.02.2026 15:00:00", "2.2.2026"],
        ["01/02/2026 09:30", "13/02/2026 15:00", "02/02/2026 00:00"],
        ["2/1/2026 9:30 AM", "2/13/2026 3:00 PM", "2/2/2026 12:00 AM"],
        ["2026/02/01 09:30:00.000", "2026/02/13 16:00:00 +0100", "2026/02/02 00:00:00 UTC"],
        ["1 Feb 2026 09:30", "February 13, 2026, 3:00 PM", "02-Feb-26"],
    ] {
        assert_eq!(read(with_times(times)), Ok(expected()), "{times:?}");
    }
}

#[test]
fn what_is_assumed_about_a_time_is_said() {
    for (times, assumption) in [
        (["2/1/26 9:30", "2/13/26 15:00", "2/2/26 0:00"], "with the year last"),
        (["1769938200", "1770994800000", "1769990400.0"], "as seconds since 1970"),
        (["46054,3958333333", "46066,625", "46055"], "as a spreadsheet's days"),
    ] {
        let (found, expected) = (format!("{:?}", read(with_times(times)).unwrap()), format!("{:?}", expected()));
        assert!(found.starts_with(expected.split("notes").next().unwrap()) && found.contains(assumption), "{found}");
    }
    assert!(read(with_times(["26-02-01"; 3])).unwrap_err().contains("set the time format"));
}

#[test]
fn an_option_that_fits_nothing_is_refused() {
    for reader in [
        LogReader::new().with_lifecycle("complete"),
        LogReader::new().with_time_column("when"),
        LogReader::new().with_case_column("id"),
    ] {
        assert!(reader.read(XES.as_bytes()).is_err() && reader.read(CSV.as_bytes()).is_err(), "{reader:?}");
    }
}

#[test]
fn a_date_that_can_be_read_in_two_ways_needs_the_order() {
    let csv = with_times(["01/02/2026 09:30", "2026-02-13 15:00", "02/02/2026"]);
    assert!(read(&csv).unwrap_err().starts_with("line 2: `01/02/2026 09:30` may start with the day or with the month"));
    assert_eq!(LogReader::new().with_date_order(DateOrder::DayFirst).read(csv.as_bytes()), Ok(expected()));
    assert_ne!(LogReader::new().with_date_order(DateOrder::MonthFirst).read(csv.as_bytes()).unwrap(), expected());
    let mixed = read(with_times(["13/02/2026", "02/13/2026", "02/02/2026"])).unwrap_err();
    assert_eq!(mixed, "line 3: `02/13/2026` starts with the month, but `13/02/2026` in line 2 starts with the day");
}

#[test]
fn options_name_the_columns_and_the_format() {
    let csv = with_times(["0930 h 1.2.2026", "1500 h 13.2.2026", "0000 h 2.2.2026"])
        .replace("case;activity;timestamp", "Fall;Was;Wann");
    assert_eq!(
        read(&csv).unwrap_err(),
        "no column has a usual name for the case; set the case column to one of `Fall`, `Was`, `Wann`"
    );
    let reader = LogReader::new().with_case_column("fall").with_activity_column("Was").with_time_column("Wann");
    assert!(
        reader
            .read(csv.as_bytes())
            .unwrap_err()
            .to_string()
            .starts_with("line 2: `0930 h 1.2.2026` cannot be read as a time")
    );
    assert_eq!(reader.with_time_format("%H%M h %d.%m.%Y").read(csv.as_bytes()), Ok(expected()));
}

#[test]
fn rows_are_sorted_by_time_and_ties_keep_their_order() {
    let csv = "case,activity,date\n1,c,2026-01-02\n1,b,2026-01-01\n1,a,2026-01-01\n";
    let sorted = "case,activity,date\n1,b,2026-01-01\n1,a,2026-01-01\n1,c,2026-01-02\n";
    let aligned = |reader: LogReader, csv: &str| {
        let model = bpmn_xml::read_str(
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process><task/></process></definitions>",
        );
        let result = bpmn_replay::Replayer::new()
            .with_alignments(true)
            .replay(&model.unwrap(), &reader.read(csv.as_bytes()).unwrap());
        result.unwrap().alignments()[0].moves().iter().filter_map(|it| it.activity()).collect::<String>()
    };
    assert_eq!([aligned(LogReader::new(), csv), aligned(LogReader::new(), sorted)], ["bac", "bac"]);
    assert_eq!(aligned(LogReader::new().with_times_ignored(true), csv), "cba");
}

#[test]
fn one_lifecycle_transition_can_be_kept() {
    let csv = "case,activity,lifecycle:transition\n1,a,start\n1,a,COMPLETE\n1,b,\n";
    let events = |reader: LogReader| reader.read(csv.as_bytes()).map(|log| log.events()).map_err(|it| it.to_string());
    assert_eq!([events(LogReader::new()), events(LogReader::new().with_lifecycle("complete"))], [Ok(3), Ok(2)]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    let crlf = format!("Orders\n\n{CSV}").replace('\n', "\r\n");
    let cases: [(Vec<u8>, &str); 15] = [
        (CSV[..CSV.len() - 8].into(), "line 4: the last time is shorter than all others"),
        (CSV.replace("B,Ship", "B,").replace('\n', "\r").into(), "line 3: the cell in the column `activity` is empty"),
        (XES[..XES.find("<trace><string").unwrap()].into(), "line 8: the log is cut off"),
        (XES[..XES.find("value=\"B").unwrap()].into(), "line 8: the log is cut off"),
        (gzipped(XES)[..300].into(), "line 5: the log is cut off"),
        (
            XES.replace("<string key=\"concept:name\" value=\"Ship\"/>", "").into(),
            "line 6: the event has no `concept:name`",
        ),
        ("<definitions/>".into(), "line 1: this XML is no XES log"),
        (crlf[..crlf.rfind(',').unwrap()].into(), "line 6: the cell in the column `timestamp` is missing"),
        (crlf.replace("B,Ship", "B,").into(), "line 5: the cell in the column `activity` is empty"),
        (crlf.replace("B,Ship", "B,\"Ship").into(), "line 5: a quotation mark is not closed"),
        (CSV.replace("B,Ship", "B,Ship, fast").into(), "line 3: the row has more cells"),
        (CSV.chars().map(|it| it as u8).collect(), "line 2: the cell in the column `activity` is not valid UTF-8"),
        ("case,activity,cost\n1,a,5\n1,b".into(), "line 3: the last row has fewer cells"),
        ("case,case id,activity\n".into(), "both `case` (column 1) and `case id` (column 2) may hold the case"),
        ("case,activity\n".into(), "the log has no cases"),
    ];
    for (bytes, start) in cases {
        let message = read(bytes).unwrap_err();
        assert!(message.starts_with(start), "{message}, and not {start}");
    }
}

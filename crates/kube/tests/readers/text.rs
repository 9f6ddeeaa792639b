use crashloop_kube::ErrorKind;
use crashloop_kube::text::{MOST_BYTES, decode};

const CLEAN: &str = "name: café €\nkind: Pod\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_text() {
    for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
        let text = CLEAN.replace('\n', ending);
        let marked = format!("\u{feff}{text}").into_bytes();
        let (little, big) = (utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes));
        for bytes in [little, big, marked, text.into_bytes()] {
            assert_eq!(decode(&bytes).unwrap(), CLEAN, "{bytes:?}");
        }
    }
}

#[test]
fn a_stray_letter_of_another_encoding_costs_only_itself() {
    let text = decode(b"# caf\xE9\r\n\xEF\xBB\xBFkind: Pod\r\n\x1a").unwrap();
    assert_eq!(text, "# caf\u{fffd}\nkind: Pod\n");
}

#[test]
fn what_is_not_text_is_refused() {
    let appended = [CLEAN.as_bytes(), &utf16(&CLEAN.repeat(9), u16::to_le_bytes)].concat();
    for bytes in [&b"PK\x03\x04\x14\0"[..], b"\x1F\x8B\x08\0", b"\x7FELF\x02\x01\x01\0", &appended]
    {
        let error = decode(bytes).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Encoding);
        assert!(error.message.contains("not text"), "{error}");
    }
    assert_eq!(decode(&vec![0; MOST_BYTES + 1]).unwrap_err().kind, ErrorKind::TooLarge);
}

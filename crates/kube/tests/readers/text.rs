use crashloop_kube::ErrorKind;
use crashloop_kube::text::{MOST_BYTES, decode};

const CLEAN: &str = "name: café €\nkind: Pod\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_text() {
    for mark in ["", "\u{feff}"] {
        for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = format!("{mark}{}", CLEAN.replace('\n', ending));
            let (little, big) = (utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes));
            for bytes in [little, big, text.into_bytes()] {
                assert_eq!(decode(&bytes).unwrap(), CLEAN, "{bytes:?}");
            }
        }
    }
    assert_eq!(decode(b"name: caf\xE9 \x80\r\nkind: Pod\r\n\x1a").unwrap(), CLEAN);
    assert_eq!(decode(b"name: caf\xC3\xA9 \x80\n\xEF\xBB\xBFkind: Pod\n").unwrap(), CLEAN);
}

#[test]
fn what_is_not_text_is_refused() {
    for (bytes, words) in [
        (&b"PK\x03\x04rest"[..], "workbook"),
        (b"\x1F\x8B\x08\0", "gzip"),
        (b"\x7FELF\x02\x01\x01\0\0\0", "not text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"\0\0\0\0", "not text"),
        (b"\xFF\xFEa\0b", "damaged UTF-16"),
    ] {
        let error = decode(bytes).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Encoding);
        assert!(error.message.contains(words), "{error}");
    }
    assert_eq!(decode(&vec![0; MOST_BYTES + 1]).unwrap_err().kind, ErrorKind::TooLarge);
}

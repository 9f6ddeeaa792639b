use super::*;

fn one(text: &str) -> Node {
    let mut all = documents(text).unwrap();
    assert_eq!(all.len(), 1, "{text}");
    all.remove(0)
}

fn lines_of_a(text: &str) -> Vec<usize> {
    documents(text).unwrap().iter().map(|document| document.get("a").unwrap().line()).collect()
}

#[test]
fn documents_keep_their_lines() {
    assert_eq!(lines_of_a("---\n# Source: x\n---\na: 1\n...\n---\n\na: 2\n---\n"), [4, 8]);
    assert_eq!(lines_of_a("{\n\t\"a\": 1\n}\n{\"a\":2}{\n\t\"b\":\t[],\n\t\"a\":\t3}"), [2, 4, 6]);
    assert_eq!(lines_of_a("{\"a\": 1}\n---\n{\"a\": 2}"), [1, 3]);
    assert_eq!(lines_of_a("// pod.json\n{\"a\": 1}"), [2]);
    assert_eq!(lines_of_a("```yaml\n  a: 1\n  ---\n\u{a0}\u{a0}a: 2\n```\n"), [2, 4]);
}

#[test]
fn json_escapes_are_read() {
    assert_eq!(one(r#"{"a":"\ud83d\ude00\/\u0026\n"}"#).text("a"), Some("😀/&\n"));
}

#[test]
fn scalars_are_typed_as_kubectl_types_them() {
    let list = one("[10, -3, 010, 0x10, 1_000, 1e2, 5.0, 08, '10', !!str 7, 1.5, 10s, .inf, --1]");
    let numbers: Vec<_> = list.items().iter().filter_map(Node::as_i64).collect();
    assert_eq!(numbers, [10, -3, 8, 16, 1000, 100, 5, 8]);
    let list = one("[yes, Off, 'true', 1]");
    let flags: Vec<_> = list.items().iter().map(Node::as_bool).collect();
    assert_eq!(flags, [Some(true), Some(false), None, None]);
    let map = one("a:\nb: ~\nc: 'null'\nd: 1\nd: 2");
    assert_eq!(
        ["a", "b", "c", "d"].map(|key| map.text(key)),
        [None, None, Some("null"), Some("2")]
    );
}

#[test]
fn own_keys_outrank_merged_ones() {
    let root = one("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2, d: 2}\nz: {a: 3, <<: [*x, *y], d: 3}");
    let merged = root.get("z").unwrap();
    assert_eq!(["a", "b", "c", "d"].map(|key| merged.text(key).unwrap()), ["3", "1", "2", "3"]);
    assert_eq!(["a", "d"].map(|key| merged.entry(key).unwrap().merged_later), [true, false]);
}

#[test]
fn faults_name_their_line_and_fix() {
    for (text, line, words) in [
        ("a:\n\tb: 1\n", 2, "not tabs"),
        ("a: 1\n  b: 2\n", 2, "indentation"),
        ("a: *x\n", 1, "&anchor"),
        ("a: &x [*x]\n", 1, "its own anchor"),
        ("a:\n  <<: 3\n", 2, "only mappings"),
        ("{\"a\": 1,\n\"b\": [", 2, "stops before its end"),
        ("{\"a\": 1\n\"b\": 2}", 2, "not valid JSON"),
        ("{\"a\": 1, // one\n\"b\": 2}", 1, "no comments"),
        ("a: 1\nb: {{ .Values.b }}\n", 2, "Helm"),
        ("{{- if .Values.on }}\na: 1\n{{- end }}\n", 1, "Helm"),
        ("a:\n  {{- include \"x\" . | nindent 2 }}\nb: 1\n", 2, "Helm"),
        ("a: \"{{ $labels.pod }}\"\n b: 1\n", 2, "not valid YAML"),
    ] {
        let error = documents(text).unwrap_err();
        let kind = if words == "Helm" { ErrorKind::Template } else { ErrorKind::Syntax };
        assert_eq!((error.kind, error.line), (kind, Some(line)), "{error}");
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn limits_hold() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let chain = |links: usize, width: usize| {
        let link = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(width));
        format!("k0: &k0 x\n{}", (1..links).map(link).collect::<String>())
    };
    assert!(documents(&nested(200)).is_ok());
    let json = format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000));
    for text in [nested(201), nested(100_000), json, "- ".repeat(9999), chain(12, 9), chain(300, 1)]
    {
        assert_eq!(documents(&text).unwrap_err().kind, ErrorKind::TooLarge);
    }
}

#[test]
fn a_very_long_list_is_refused_before_it_is_parsed() {
    // The bracket is never closed, so a parser that got that far would report the syntax.
    let text = "[".to_owned() + &"1,".repeat(12_000_001);
    assert_eq!(documents(&text).unwrap_err().kind, ErrorKind::TooLarge);
}

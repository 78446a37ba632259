use plaintool_schema::{ValueExt, surrogates};
use serde_json::json;

#[test]
fn the_compact_length_is_that_of_the_written_json() {
    let value = json!({"a\"": [null, true, false, -1.5, 10, "é\n\u{1}\\", [], {}], "b": ""});
    assert_eq!(value.compact_len(), value.to_string().len());
}

#[test]
fn only_a_half_that_stands_alone_is_mended() {
    let text = r#""é\uD83D \ud83d\ude00 \\ud83d \ude00\ud83d""#;
    let mended = r#""é\ufffd \ud83d\ude00 \\ud83d \ufffd\ufffd""#;
    assert_eq!(surrogates::mend(text), mended);
    assert_eq!(surrogates::mend_bytes(text.as_bytes()), mended.as_bytes());
    assert_eq!(surrogates::replace(r"a\uD83Db", str::to_owned), "aD83Db");
}

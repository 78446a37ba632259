//! Any text is a cursor that is read or refused, and any key comes back from its cursor.

#![no_main]

use plaintool::{ErrorType, Paging};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = Paging::new(3, Some(text.into())).page(0..10) {
        assert_eq!(error.error_type(), ErrorType::InvalidInput);
    }
    let page = Paging::new(1, None)
        .page_by_key([text, ""], |key| *key)
        .unwrap();
    assert_eq!(
        Paging::new(1, page.next_cursor())
            .after::<String>()
            .unwrap()
            .as_deref(),
        Some(text)
    );
});

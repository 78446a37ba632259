//! Any doc comment can be parsed and checked, and each fault points inside it.

#![no_main]

use plaintool::standard::{
    DocComment, Draft, Level, Place, Vocabulary, as_unavailable, check_server, check_tool,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (name, description) in Level::NAMES.into_iter().zip(
        [
            DocComment::parse(text).description,
            as_unavailable(text, "no"),
            text.into(),
        ]
        .into_iter()
        .cycle(),
    ) {
        let level = Level::split_description(name, text).map(|(level, _)| level);
        let result_names = Vocabulary {
            complete: true,
            ..Vocabulary::default()
        };
        let tools = [Draft {
            name: "a_b".into(),
            description,
            level,
            result_names,
            ..Draft::default()
        }];
        for fault in check_tool(&tools[0])
            .into_iter()
            .chain(check_server(&tools, Some(text)))
        {
            if let Place::Description(range) = fault.place {
                assert!(tools[0].description.get(range).is_some());
            }
        }
    }
});

//! `diff` against a validator. The validator has no part in calling a change safe.

use plaintool_diff::Class;
use serde_json::Value;

use crate::generators::Generator;
use crate::support::of_inputs;

const CALLS: usize = 2_000;

/// Set `PLAINTOOL_DIFF_PAIRS` for a longer search.
#[test]
fn no_change_is_called_safe_when_a_valid_call_is_now_refused() {
    let pairs = std::env::var("PLAINTOOL_DIFF_PAIRS").map_or(1_500, |text| text.parse().unwrap());
    let mut generator = Generator(fastrand::Rng::with_seed(0));
    let calls: Vec<Value> = (0..CALLS).map(|_| generator.call()).collect();
    let (mut safe, mut broken, mut witnessed) = (0, 0, 0);
    for seed in 0..pairs {
        generator.0.seed(seed);
        let old = generator.tool_schema();
        let mut new = old.clone();
        for _ in 0..=seed % 3 {
            generator.edit(&mut new);
        }
        let [was, is] = [&old, &new].map(|schema| jsonschema::validator_for(schema).unwrap());
        let is_lost = |call: &Value| was.is_valid(call) && !is.is_valid(call);
        let changes = of_inputs(&old, &new);
        let is_called_safe = changes
            .iter()
            .all(|change| change.class > Class::Unclassified);

        if let Some(call) = calls.iter().find(|call| is_lost(call)) {
            assert!(
                !is_called_safe,
                "seed {seed}: {call}\n{old}\n{new}\n{changes:#?}"
            );
            broken += 1;
            witnessed += u64::from(changes.iter().any(|change| change.witness.is_some()));
        }
        for witness in changes.iter().filter_map(|change| change.witness.as_ref()) {
            assert!(is_lost(witness), "seed {seed}: {witness}\n{old}\n{new}");
        }
        safe += u64::from(is_called_safe && old != new);
    }
    println!(
        "{pairs} pairs: {safe} called safe, {broken} lost a call, {witnessed} of those with a witness"
    );
    // Calling nothing safe, or never losing a call, would pass the test above.
    assert!(safe > pairs / 5 && broken > pairs / 10 && witnessed > broken / 2);
}

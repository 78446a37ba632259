//! Tests of a real server process over stdio. With `FIXTURE_SERVER` set, this program is that server.

mod blocking_http;
mod careless;
mod confirmation;
mod documents;
mod fixture;
mod lanes;
mod lifecycle;
mod load;
mod process;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// Lists a module's tests.
#[macro_export]
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(concat!(module_path!(), "::", stringify!($test)), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    match std::env::var("FIXTURE_SERVER").as_deref() {
        Ok(blocking_http::KIND) => return blocking_http::server().run(),
        Ok(_) => return fixture::run(),
        Err(_) => {}
    }
    let modules: [fn() -> Vec<Trial>; 7] = [
        blocking_http::trials,
        careless::trials,
        confirmation::trials,
        documents::trials,
        lanes::trials,
        lifecycle::trials,
        load::trials,
    ];
    libtest_mimic::run(
        &Arguments::from_args(),
        modules.iter().flat_map(|trials| trials()).collect(),
    )
    .exit_code()
}

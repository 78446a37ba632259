//! Time limits, cancellation, progress and state.

use std::{
    sync::{Mutex, mpsc},
    time::Duration,
};

use plaintool::{Effect, ErrorType, prelude::*};

use crate::support::*;

#[test]
fn a_call_over_its_time_limit_says_whether_it_may_have_written() {
    let call = |effect| {
        let tool = builder("wait", effect)
            .timeout(Duration::from_millis(20))
            .run(|_| std::future::pending::<Result<()>>());
        failure(client([tool]).call("wait", json!({})), ErrorType::Timeout)
    };
    assert_mentions(&call(Effect::Reads), &["within 20ms", "Ask for less"]);
    assert_mentions(&call(Effect::Adds), &["may or may not have been made"]);
}

#[test]
fn cancelling_interrupts_a_blocked_body() {
    let (events, seen) = mpsc::channel();
    let tool = builder("wait", Effect::Reads).run_blocking(move |call| {
        let (interrupt, interrupted) = mpsc::channel();
        let _guard = call
            .context()
            .on_cancel(move || interrupt.send(()).unwrap());
        events.send(call.context().is_cancelled())?;
        interrupted.recv()?;
        Ok(events.send(call.context().is_cancelled())?)
    });
    let call = client([tool]).start("wait", json!({}));
    assert_eq!(seen.recv(), Ok(false));
    call.cancel();
    assert_eq!(seen.recv(), Ok(true));
}

#[test]
fn the_time_limit_runs_an_async_body_s_interrupt_before_dropping_it() {
    let (interrupt, interrupted) = mpsc::channel();
    let tool = builder("wait", Effect::Reads)
        .timeout(Duration::from_millis(20))
        .run(move |call| {
            let interrupt = interrupt.clone();
            async move {
                let _guard = call
                    .context()
                    .on_cancel(move || interrupt.send(()).unwrap());
                std::future::pending::<Result<()>>().await
            }
        });
    failure(client([tool]).call("wait", json!({})), ErrorType::Timeout);
    assert_eq!(interrupted.try_recv(), Ok(()));
}

#[test]
fn a_write_that_timed_out_while_it_waited_for_the_state_never_runs() {
    let ((entered, has_entered), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let hold = builder("hold", Effect::Reads)
        .state::<u32>()
        .run_blocking(move |mut call| {
            let count = call.state::<u32>()?;
            entered.send(())?;
            let _ = released.lock().unwrap().recv();
            Ok(*count)
        });
    let add = builder("add", Effect::Adds)
        .state_mut::<u32>()
        .timeout(Duration::from_millis(20))
        .run_blocking(|mut call| {
            *call.state_mut::<u32>()? += 1;
            Ok(())
        });
    let client = Server::new("test")
        .state(0_u32)
        .tools([hold, add])
        .test_client();
    let _holding = client.start("hold", json!({}));
    has_entered.recv().unwrap();
    let message = failure(client.call("add", json!({})), ErrorType::Timeout);
    assert_mentions(&message, &["Nothing was changed"]);
    drop(release);
    assert_eq!(
        client.call("hold", json!({})).unwrap(),
        json!({"result": 0})
    );
}

#[test]
fn a_panic_leaves_the_state_usable() {
    let tool = builder("add", Effect::Adds)
        .state_mut::<u32>()
        .run_blocking(|mut call| {
            let mut count = call.state_mut::<u32>()?;
            *count += 1;
            assert_ne!(*count, 1);
            Ok(*count)
        });
    let client = Server::new("test").state(0_u32).tools([tool]).test_client();
    failure(client.call("add", json!({})), ErrorType::Internal);
    assert_eq!(client.call("add", json!({})).unwrap(), json!({"result": 2}));
}

#[test]
fn tools_that_take_two_states_in_opposite_orders_do_not_deadlock() {
    let body = |_| async {
        tokio::task::yield_now().await;
        Ok(())
    };
    let forward = builder("forward", Effect::Sets)
        .state_mut::<u8>()
        .state_mut::<u16>()
        .run(body);
    let backward = builder("backward", Effect::Sets)
        .state_mut::<u16>()
        .state_mut::<u8>()
        .run(body);
    let client = Server::new("test")
        .state(0_u8)
        .state(0_u16)
        .tools([forward, backward])
        .test_client();
    let calls: Vec<_> = ["forward", "backward"]
        .repeat(100)
        .into_iter()
        .map(|name| client.start(name, json!({})))
        .collect();
    assert!(calls.iter().all(|call| call.wait().is_ok()));
}

#[test]
fn progress_only_rises_is_thinned_out_and_ends_with_the_last_step() {
    let tool = builder("work", Effect::Reads)
        .reports_progress()
        .run_blocking(|call| {
            (1..=10_000).chain([5]).for_each(|done| {
                call.context()
                    .progress(done.into(), Some(10_000.0), "working")
            });
            Ok(())
        });
    let call = client([tool]).start("work", json!({}));
    call.wait().unwrap();
    let steps: Vec<f64> = call
        .seen()
        .progress
        .iter()
        .map(|(done, ..)| *done)
        .collect();
    assert!(
        steps.len() < 1000 && steps.is_sorted_by(|earlier, later| earlier < later),
        "{steps:?}"
    );
    assert_eq!((steps.first(), steps.last()), (Some(&1.0), Some(&10_000.0)));
}

#[test]
fn a_write_that_is_stopped_keeps_its_own_error_and_never_succeeds() {
    let stopped = |ending: Result<u8>| {
        let (started, has_started) = mpsc::channel();
        let tool = builder("write", Effect::Adds).run_blocking(move |call| {
            let (interrupt, interrupted) = mpsc::channel();
            let _faulty = call.context().on_cancel(|| panic!("on purpose"));
            let _guard = call
                .context()
                .on_cancel(move || interrupt.send(()).unwrap());
            started.send(())?;
            interrupted.recv()?;
            ending.clone()
        });
        let call = client([tool]).start("write", json!({}));
        has_started.recv().unwrap();
        call.cancel();
        failure(call.wait(), ErrorType::Timeout)
    };
    assert_eq!(stopped(Err(Error::timeout("Rolled back."))), "Rolled back.");
    assert_mentions(&stopped(Ok(1)), &["may or may not have been made"]);
}

#[test]
fn a_worker_thread_has_the_stack_of_main() {
    fn descend(levels: u32) -> u8 {
        let frame = std::hint::black_box([1_u8; 16 << 10]);
        if levels == 0 {
            frame[0]
        } else {
            descend(levels - 1).min(frame[1])
        }
    }
    let tool = builder("deep", Effect::Reads).run_blocking(|_| Ok(descend(160)));
    assert_eq!(client([tool]).call("deep", json!({})).unwrap()["result"], 1);
}

#[test]
fn two_states_of_one_type_are_a_fault() {
    let faults = Server::new("test").state(1_u32).state(2_u32).faults();
    assert_eq!(faults.len(), 1);
    assert_mentions(&faults[0].message, &["two states", "`u32`"]);
}

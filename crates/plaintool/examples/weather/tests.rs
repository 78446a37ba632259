//! The weather server against a loopback stand-in that gives Open-Meteo's documented replies.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::*;

/// A service that gives these replies in turn, and the request lines that it gets.
fn stand_in(replies: Vec<(u16, Value)>) -> (OpenMeteo, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let service = service_at(&listener);
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for (status, body) in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(|line| line.unwrap());
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = sender.send(head[0].clone());
            write!(
                stream,
                "HTTP/1.1 {status} \r\nconnection: close\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (service, requests)
}

fn service_at(listener: &TcpListener) -> OpenMeteo {
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let service = OpenMeteo::new(&url, &url);
    OpenMeteo {
        http: reqwest::Client::builder().no_proxy().build().unwrap(),
        ..service
    }
}

fn places() -> (u16, Value) {
    let results = json!([
        {"id": 1, "name": "Paris", "latitude": 48.85, "longitude": 2.35, "country_code": "FR", "country": "France", "admin1": "Île-de-France"},
        {"id": 2, "name": "Paris", "latitude": 33.66, "longitude": -95.56, "country_code": "US", "country": "United States", "admin1": "Texas"},
    ]);
    (200, json!({"results": results, "generationtime_ms": 0.7}))
}

fn outlook() -> (u16, Value) {
    let daily = json!({
        "time": ["2026-07-01", "2026-07-02"],
        "weather_code": [61, null],
        "temperature_2m_max": [24.5, null],
        "temperature_2m_min": [15.5, null],
        "precipitation_sum": [1.25, null],
    });
    (
        200,
        json!({"latitude": 48.86, "longitude": 2.34, "timezone": "Europe/Paris", "daily": daily}),
    )
}

fn ask(service: OpenMeteo, arguments: Value) -> Result<Value> {
    server(service)
        .test_client()
        .call("get_forecast", arguments)
}

fn failure(replies: Vec<(u16, Value)>, city: &str) -> Error {
    ask(stand_in(replies).0, json!({"city": city})).unwrap_err()
}

#[test]
fn a_forecast_is_for_the_best_match_and_warns_that_it_is_experimental() {
    let (service, requests) = stand_in(vec![places(), outlook()]);
    let forecast = ask(service, json!({"city": "Paris", "days": 2})).unwrap();
    assert_eq!(forecast["place"], "Paris, Île-de-France, France");
    assert_eq!(
        forecast["days"][0],
        json!({"date": "2026-07-01", "sky": "rain", "high_c": 24.5, "low_c": 15.5, "precipitation_mm": 1.25})
    );
    assert_eq!(
        (&forecast["days"][1]["sky"], &forecast["days"][1]["high_c"]),
        (&json!("unknown"), &Value::Null)
    );
    assert!(
        forecast["warning"]
            .as_str()
            .unwrap()
            .contains("No live test")
    );
    let request = requests.iter().nth(1).unwrap();
    assert!(request.starts_with(
        "GET /v1/forecast?latitude=48.85&longitude=2.35&forecast_days=2&timezone=auto&"
    ));
}

#[test]
fn a_region_picks_among_namesakes_and_one_day_is_the_default() {
    let (service, requests) = stand_in(vec![places(), outlook()]);
    assert_eq!(
        ask(service, json!({"city": "Paris, texas, US"})).unwrap()["place"],
        "Paris, Texas, United States"
    );
    assert!(
        requests
            .recv()
            .unwrap()
            .starts_with("GET /v1/search?name=Paris&")
    );
    assert!(
        requests
            .recv()
            .unwrap()
            .contains("longitude=-95.56&forecast_days=1&")
    );
}

#[test]
fn a_region_with_no_such_city_gets_the_choices_and_not_another_citys_weather() {
    assert!(
        failure(vec![places()], "Paris, Peru")
            .message()
            .contains("Paris, Texas, United States")
    );
}

#[test]
fn an_unknown_city_is_not_found_and_its_name_stays_one_parameter() {
    let (service, requests) = stand_in(vec![(200, json!({"generationtime_ms": 0.3}))]);
    assert_eq!(
        ask(service, json!({"city": "A&count=1#"}))
            .unwrap_err()
            .error_code(),
        "CITY_NOT_FOUND"
    );
    assert!(requests.recv().unwrap().contains("name=A%26count%3D1%23&"));
}

#[test]
fn too_many_days_are_refused_before_any_request() {
    let (service, requests) = stand_in(vec![places()]);
    assert_eq!(
        ask(service, json!({"city": "Paris", "days": 9}))
            .unwrap_err()
            .error_code(),
        "INVALID_INPUT"
    );
    assert!(requests.try_recv().is_err());
}

#[test]
fn a_rate_limit_says_when_to_try_again() {
    let reason = "Minutely API request limit exceeded. Please try again in one minute.";
    let error = failure(
        vec![places(), (429, json!({"error": true, "reason": reason}))],
        "Paris",
    );
    assert_eq!(error.error_code(), "RATE_LIMITED");
    assert!(error.message().ends_with(reason));
}

#[test]
fn an_outage_is_unavailable() {
    let error = failure(vec![(502, json!("Bad Gateway"))], "Paris");
    assert_eq!(error.error_code(), "UNAVAILABLE");
    assert!(error.message().contains("502"));
}

#[test]
fn a_silent_service_times_out() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let service = OpenMeteo {
        patience: Duration::from_millis(50),
        ..service_at(&silent)
    };
    assert_eq!(
        ask(service, json!({"city": "Paris"}))
            .unwrap_err()
            .error_code(),
        "TIMEOUT"
    );
}

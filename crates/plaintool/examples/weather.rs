//! A weather server on the free APIs of [Open-Meteo](https://open-meteo.com).
//!
//! ```sh
//! cargo build --example weather
//! cargo run -- call get_forecast city=Cairo days=3 -- target/debug/examples/weather
//! ```
//!
//! `WEATHER_GEOCODING_URL` and `WEATHER_FORECAST_URL` point it at another instance. The forecasts are
//! licensed under CC BY 4.0, and the places come from GeoNames.

use std::time::Duration;

use plaintool::prelude::*;
use reqwest::StatusCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[data]
struct Forecast {
    /// The place that was found, with its region and country.
    place: String,
    /// One entry for each day, starting today.
    days: Vec<Day>,
}

#[data]
struct Day {
    /// The date at that place, as YYYY-MM-DD.
    date: String,
    /// The day's most severe weather, in words.
    sky: String,
    /// Highest temperature, in degrees Celsius.
    high_c: Option<f64>,
    /// Lowest temperature, in degrees Celsius.
    low_c: Option<f64>,
    /// Rain and melted snow, in millimetres.
    precipitation_mm: Option<f64>,
}

/// Get the daily weather forecast for a city, from Open-Meteo.
///
/// Use it when the user asks about the weather today or in the coming week. Read-only.
/// Returns: the `place` that was found, and `days`, each with `date`, `sky`, `high_c`, `low_c` and
/// `precipitation_mm`.
#[tool(
    reads,
    open_world,
    experimental = "No live test has called the weather service."
)]
async fn get_forecast(
    service: &OpenMeteo,
    /// City name, such as "Cairo". Add a region or country after a comma, as in "Paris, Texas".
    #[arg(length = 2..=100)]
    city: String,
    /// How many days to cover, counting today.
    #[arg(default = 1, range = 1..=7)]
    days: u8,
) -> Result<Forecast> {
    let place = service.find(&city).await?;
    let daily = service.forecast(&place, days).await?;
    let value = |series: &[Option<f64>], day: usize| series.get(day).copied().flatten();
    let days = daily.time.iter().enumerate().map(|(day, date)| Day {
        date: date.clone(),
        sky: sky(daily.weather_code.get(day).copied().flatten()).to_owned(),
        high_c: value(&daily.temperature_2m_max, day),
        low_c: value(&daily.temperature_2m_min, day),
        precipitation_mm: value(&daily.precipitation_sum, day),
    });
    Ok(Forecast {
        place: place.full_name(),
        days: days.collect(),
    })
}

/// The words for a WMO weather code.
fn sky(code: Option<u8>) -> &'static str {
    match code {
        Some(0) => "clear",
        Some(1) => "mainly clear",
        Some(2) => "partly cloudy",
        Some(3) => "overcast",
        Some(45 | 48) => "fog",
        Some(51 | 53 | 55) => "drizzle",
        Some(56 | 57) => "freezing drizzle",
        Some(61 | 63) => "rain",
        Some(65) => "heavy rain",
        Some(66 | 67) => "freezing rain",
        Some(71 | 73 | 77) => "snow",
        Some(75) => "heavy snow",
        Some(80..=82) => "rain showers",
        Some(85 | 86) => "snow showers",
        Some(95) => "thunderstorm",
        // The WMO's 96 and 99 mean hail, but most of Open-Meteo's models use them for any severe storm.
        Some(96 | 99) => "heavy thunderstorm, possibly with hail",
        Some(97) => "heavy thunderstorm",
        _ => "unknown",
    }
}

struct OpenMeteo {
    http: reqwest::Client,
    geocoding_url: String,
    forecast_url: String,
    patience: Duration,
}

/// The geocoding API leaves out every empty field, `results` included.
#[derive(Deserialize)]
struct Matches {
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    name: String,
    latitude: f64,
    longitude: f64,
    admin1: String,
    country: String,
    country_code: String,
}

impl Place {
    fn full_name(&self) -> String {
        let mut parts = vec![self.name.as_str(), &self.admin1, &self.country];
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(", ")
    }

    fn lies_in(&self, area: &str) -> bool {
        let areas = [&self.admin1, &self.country, &self.country_code];
        areas
            .iter()
            .any(|own| own.to_lowercase() == area.to_lowercase())
    }
}

#[derive(Deserialize)]
struct Outlook {
    daily: Daily,
}

/// One list for each quantity, with null where the weather model has no value.
#[derive(Deserialize)]
struct Daily {
    time: Vec<String>,
    weather_code: Vec<Option<u8>>,
    temperature_2m_max: Vec<Option<f64>>,
    temperature_2m_min: Vec<Option<f64>>,
    precipitation_sum: Vec<Option<f64>>,
}

#[derive(Deserialize)]
struct Refusal {
    reason: String,
}

impl OpenMeteo {
    fn new(geocoding_url: &str, forecast_url: &str) -> Self {
        // It fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self {
            http: reqwest::Client::new(),
            geocoding_url: format!("{}/v1/search", geocoding_url.trim_end_matches('/')),
            forecast_url: format!("{}/v1/forecast", forecast_url.trim_end_matches('/')),
            patience: Duration::from_secs(10),
        }
    }

    /// The API searches by name alone, so what follows a comma picks among its matches.
    async fn find(&self, city: &str) -> Result<Place> {
        let mut parts = city
            .split(',')
            .map(str::trim)
            .filter(|part| !part.is_empty());
        let name = parts.next().unwrap_or_default();
        let query = [("name", name), ("count", "100")];
        let mut places = self
            .get::<Matches>(&self.geocoding_url, &query)
            .await?
            .results;
        if let Some(best) = places
            .iter()
            .position(|place| parts.clone().all(|area| place.lies_in(area)))
        {
            return Ok(places.swap_remove(best));
        }
        let others: Vec<String> = places.iter().take(5).map(Place::full_name).collect();
        let advice = if others.is_empty() {
            "Check the spelling, or try a larger city nearby.".to_owned()
        } else {
            format!("Choose one of: {}.", others.join("; "))
        };
        Err(Error::not_found(format!("No place matches {city:?}. {advice}")).code("CITY_NOT_FOUND"))
    }

    async fn forecast(&self, place: &Place, days: u8) -> Result<Daily> {
        let (latitude, longitude) = (place.latitude.to_string(), place.longitude.to_string());
        let days = days.to_string();
        let query = [
            ("latitude", latitude.as_str()),
            ("longitude", &longitude),
            ("forecast_days", &days),
            ("timezone", "auto"),
            (
                "daily",
                "weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum",
            ),
        ];
        Ok(self.get::<Outlook>(&self.forecast_url, &query).await?.daily)
    }

    async fn get<T: DeserializeOwned>(&self, url: &str, query: &[(&str, &str)]) -> Result<T> {
        let url = reqwest::Url::parse_with_params(url, query)?;
        let response = self
            .http
            .get(url)
            .timeout(self.patience)
            .send()
            .await
            .map_err(explain)?;
        let status = response.status();
        if status.is_success() {
            return response.json().await.map_err(explain);
        }
        let reason = response
            .json::<Refusal>()
            .await
            .map_or(status.to_string(), |refusal| refusal.reason);
        let error =
            Error::unavailable(format!("The weather service refused the request: {reason}"));
        Err(if status == StatusCode::TOO_MANY_REQUESTS {
            error.code("RATE_LIMITED")
        } else {
            error
        })
    }
}

fn explain(error: reqwest::Error) -> Error {
    if error.is_timeout() {
        Error::timeout("The weather service did not answer in time. Try again shortly.")
    } else if error.is_decode() {
        error.into()
    } else {
        Error::unavailable("The weather service cannot be reached. Try again later.")
    }
}

fn server(service: OpenMeteo) -> Server {
    Server::new("weather")
        .state(service)
        .tools(tools![get_forecast])
}

fn main() -> ExitCode {
    let setting = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.to_owned());
    let geocoding_url = setting(
        "WEATHER_GEOCODING_URL",
        "https://geocoding-api.open-meteo.com",
    );
    let forecast_url = setting("WEATHER_FORECAST_URL", "https://api.open-meteo.com");
    server(OpenMeteo::new(&geocoding_url, &forecast_url)).run()
}

#[cfg(test)]
#[path = "weather/tests.rs"]
mod tests;

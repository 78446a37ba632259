//! Finds out which era a server speaks, and opens the conversation in it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::error::decode;
use crate::session::{Reply, Session};
use crate::{Endpoint, Era, Error, Settings, Unattended};

const MODERN_VERSION: &str = "2026-07-28";
const LEGACY_VERSION: &str = "2025-11-25";
pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// A server that is silent this long is either still starting or ignoring `server/discover`.
/// Sending `initialize` behind the probe serves both cases without further waiting.
const PROBE_PATIENCE: Duration = Duration::from_secs(2);

/// What a server said about itself.
pub(crate) struct Greeting {
    pub(crate) era: Era,
    result: Value,
}

impl Greeting {
    /// A field of the server's identity, such as `name`.
    pub(crate) fn identity(&self, field: &str) -> Option<String> {
        let identity = self.result.get("serverInfo");
        let identity =
            identity.unwrap_or(&self.result["_meta"]["io.modelcontextprotocol/serverInfo"]);
        identity[field].as_str().map(str::to_owned)
    }

    pub(crate) fn instructions(&self) -> Option<String> {
        self.result["instructions"].as_str().map(str::to_owned)
    }

    pub(crate) fn declares_tools(&self) -> bool {
        !self.result["capabilities"]["tools"].is_null()
    }

    pub(crate) fn version(&self) -> &str {
        match self.era {
            Era::Modern => MODERN_VERSION,
            Era::Legacy => self.result["protocolVersion"]
                .as_str()
                .unwrap_or(LEGACY_VERSION),
        }
    }
}

pub(crate) fn connect(
    endpoint: &Endpoint,
    settings: &Settings,
) -> Result<(Session, Greeting), Error> {
    let mut session = Session::open(endpoint, settings)?;
    let greeting = match settings.era {
        Some(Era::Modern) => {
            let id = discover(&mut session, settings);
            discovered(session.finish(id, &mut Unattended))
        }
        Some(Era::Legacy) => {
            let id = initialize(&mut session, settings);
            let reply = session.finish(id, &mut Unattended);
            initialized(&mut session, reply)
        }
        None => probe(&mut session, settings),
    };
    // Some older servers exit at the sight of any request before `initialize`.
    if settings.era.is_none() && matches!(greeting, Err(Error::Exited { .. })) {
        drop(session);
        return connect(
            endpoint,
            &Settings {
                era: Some(Era::Legacy),
                ..settings.clone()
            },
        );
    }
    Ok((session, greeting?))
}

/// The `_meta` that every modern request carries.
pub(crate) fn modern_meta(settings: &Settings) -> Value {
    json!({
        VERSION_KEY: MODERN_VERSION,
        "io.modelcontextprotocol/clientInfo": client_info(),
        "io.modelcontextprotocol/clientCapabilities": capabilities(settings),
    })
}

fn probe(session: &mut Session, settings: &Settings) -> Result<Greeting, Error> {
    let discovery = discover(session, settings);
    let patience = PROBE_PATIENCE.min(settings.timeout / 2);
    let mut modern = match session.next_reply(&[discovery], patience, &mut Unattended)? {
        Some((_, reply)) => match discovered(reply) {
            // Even a 401 may be about this method alone, at a gateway that does not know it.
            Err(refusal) => Some(Err(refusal)),
            Ok(greeting) => return Ok(greeting),
        },
        None => None,
    };

    // Once `initialize` is sent its answer decides, since accepting it binds a server to that era.
    let initialization = initialize(session, settings);
    let mut refusal = None;
    loop {
        let awaited = [
            (discovery, modern.is_none()),
            (initialization, refusal.is_none()),
        ];
        let awaited: Vec<u64> = awaited
            .iter()
            .filter(|(_, due)| *due)
            .map(|(id, _)| *id)
            .collect();
        if awaited.is_empty() {
            break;
        }
        match session.next_reply(&awaited, session.timeout, &mut Unattended)? {
            Some((id, reply)) if id == discovery => modern = Some(discovered(reply)),
            Some((_, Err(error))) => refusal = Some(error),
            Some((_, accepted)) => return initialized(session, accepted),
            None => break,
        }
    }
    match modern {
        Some(Ok(greeting)) => Ok(greeting),
        // A modern server refuses `initialize` anyhow, so the reason is what stopped the probe.
        Some(Err(
            error @ (Error::Status {
                status: 401 | 403, ..
            }
            | Error::Connection(_)
            | Error::Interrupted(_)),
        )) => Err(error),
        _ => Err(refusal.unwrap_or_else(|| session.timed_out(initialization))),
    }
}

fn discover(session: &mut Session, settings: &Settings) -> u64 {
    session.start(
        "server/discover",
        json!({"_meta": modern_meta(settings)}),
        &Value::Null,
    )
}

fn discovered(reply: Reply) -> Result<Greeting, Error> {
    let result: Value = decode("server/discover", &reply?)?;
    let versions = &result["supportedVersions"];
    if !versions
        .as_array()
        .is_some_and(|all| all.contains(&MODERN_VERSION.into()))
    {
        let message = format!("the server supports {versions}, and not {MODERN_VERSION}");
        return Err(Error::Protocol(message));
    }
    Ok(Greeting {
        era: Era::Modern,
        result,
    })
}

fn initialize(session: &mut Session, settings: &Settings) -> u64 {
    let params = json!({
        "protocolVersion": LEGACY_VERSION,
        "capabilities": capabilities(settings),
        "clientInfo": client_info(),
    });
    session.start("initialize", params, &Value::Null)
}

fn initialized(session: &mut Session, reply: Reply) -> Result<Greeting, Error> {
    let greeting = Greeting {
        era: Era::Legacy,
        result: decode("initialize", &reply?)?,
    };
    session.transport.agreed(greeting.version());
    session.notify("notifications/initialized", json!({}));
    Ok(greeting)
}

fn client_info() -> Value {
    json!({"name": "plaintool", "version": env!("CARGO_PKG_VERSION")})
}

fn capabilities(settings: &Settings) -> Value {
    if settings.elicitation {
        json!({"elicitation": {"form": {}}})
    } else {
        json!({})
    }
}

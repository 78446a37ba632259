//! The process that owns the geometry kernel.
//!
//! The kernel cannot be interrupted, so it runs where it can be killed. The worker holds nothing
//! that the server cannot rebuild from its feature trees.

mod body;
mod boolean;
mod build;
mod describe;
mod occt;
mod output;
mod run;
mod scene;
mod solids;
mod topology;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{process, thread};

use build::History;
use occt::{Cache, Occt};
use scene::Scene;
use serde::Serialize;

use super::naming::Selector;
use super::part::Link;
use super::protocol::{Cause, DocumentKey, Greeting, Integrals, Message, Outcome, Request};

/// Compiles the kernel into the cache in `folder` unless it is there, and returns its file.
pub fn prepare(folder: &Path) -> io::Result<PathBuf> {
    let cache = Cache::in_folder(folder)?;
    if cache.load().is_none() {
        cache.fill()?;
    }
    Ok(cache.path().to_owned())
}

/// Sees the compile of the kernel through, should the server that began it exit first.
pub fn stand_by(folder: &Path) -> io::Result<()> {
    Cache::in_folder(folder)?.stand_by()
}

/// Answers the server on standard input and output, until it goes away.
pub fn work(cache_folder: &Path) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    // Reading on a thread of its own ends this process with the server, even if the kernel hangs.
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while Message::read(&mut input).is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0);
    });
    let mut output = io::stdout().lock();
    let mut greet = |greeting: Outcome<Greeting>| Message::new(&greeting).write(&mut output);

    let cache = Cache::in_folder(cache_folder)?;
    let Some(module) = cache.load() else {
        greet(Ok(Greeting::Compiling))?;
        let compiled = cache
            .fill()
            .map_err(|error| Cause::Crash.because(error.to_string()));
        return greet(compiled.map(|()| Greeting::Compiled));
    };
    let occt = match Occt::new(&module) {
        Ok(occt) => occt,
        Err(failure) => return greet(Err(failure)),
    };
    greet(Ok(Greeting::Ready))?;

    let mut documents = HashMap::new();
    for request in requests {
        let (key, request): (DocumentKey, Request) = serde_json::from_slice(&request.json)?;
        let reply = answer(&occt, &mut documents, key, request);
        reply
            .unwrap_or_else(|failure| Message::new(&Outcome::<()>::Err(failure)))
            .write(&mut output)?;
        occt.collect()
            .map_err(|failure| io::Error::other(failure.message))?;
    }
    Ok(())
}

fn answer(
    occt: &Occt,
    parts: &mut HashMap<DocumentKey, History>,
    key: DocumentKey,
    request: Request,
) -> Outcome<Message> {
    let history = parts.entry(key).or_default();
    let solids = history.solids();
    Ok(match request {
        Request::Rebuild { keep, features } => reply(history.rebuild(occt, keep, &features)?),
        Request::Forget => {
            *history = History::default();
            reply(())
        }
        Request::Identify(ids) => {
            let links = ids
                .iter()
                .map(|id| Ok(solids.selector(occt, id)?.map(link)));
            reply(links.collect::<Outcome<Vec<_>>>()?)
        }
        Request::Locate(feature) => reply(history.locate(feature)),
        Request::Faces => reply(describe::faces(occt, solids.topology(occt)?)?),
        Request::Edges => reply(describe::edges(occt, solids.topology(occt)?)?),
        Request::Distance(ids) => {
            let topology = solids.topology(occt)?;
            let [a, b] = ids.map(|id| {
                topology
                    .with_id(&id)
                    .ok_or_else(|| Cause::Lost.because(format!("{id} is gone.")))
            });
            reply(describe::distance(occt, &a?.shape, &b?.shape)?)
        }
        Request::Integrals => {
            let shape = solids.shape(occt)?;
            reply(Integrals {
                area: occt.area(&shape)?,
                centroid: occt.volume_center(&shape)?,
                bounds: solids.bounds()?,
            })
        }
        Request::Export { format, name } => {
            reply_with_file(output::export(occt, &solids, format, &name)?)
        }
        Request::Draw(shot) => reply_with_file(output::draw(occt, &solids, shot)?),
        Request::Scene(query) => Scene { occt, parts }.answer(query)?,
    })
}

fn link(selector: &Selector) -> Link {
    match selector.faces.len() {
        1 => Link::Face(selector.clone()),
        _ => Link::Edge(selector.clone()),
    }
}

fn reply(value: impl Serialize) -> Message {
    Message::new(&Outcome::Ok(value))
}

fn reply_with_file((value, attachment): (impl Serialize, Vec<u8>)) -> Message {
    Message {
        attachment,
        ..reply(value)
    }
}

//! The adapter that drives the user's SolidWorks through late-bound COM.
//!
//! It has never been run against SolidWorks: its calls are checked against the vendor's type
//! libraries, and its logic against a stand-in. So it believes no call's word for success. It
//! measures what each change did, and takes the change back if that is not what was asked for.
//!
//! Nothing here is particular to Windows. Each method sends one job to the thread that owns the
//! COM pointers, where a `Session` or a `Model` does the work with the calls that `api` declares.

#![expect(
    non_upper_case_globals,
    reason = "constants have SolidWorks' own names"
)]

mod annotations;
mod api;
mod assemblies;
mod build;
mod change;
mod constraints;
mod dimensions;
mod documents;
mod drawings;
mod export;
mod features;
mod files;
mod geometry;
mod inspection;
mod instances;
mod macros;
mod material;
mod mates;
mod measure;
mod offer;
mod references;
mod segments;
mod session;
mod sketching;
#[cfg(test)]
mod tests;
mod topology;
mod tree;
mod views;

use std::io;
use std::time::{Duration, Instant};

use plaintool::{Context, Result, Tool};
use plaintool_com::{Apartment, Object};

use crate::adapter::Adapter;
use crate::workspace::Workspace;
use session::{Model, Session};

const PROG_ID: &str = "SldWorks.Application";

/// How long a method that is given no deadline waits.
const WAIT: Duration = Duration::from_secs(25);
/// How long before a call's deadline the wait ends, so that the answer can say what is wrong.
const MARGIN: Duration = Duration::from_secs(1);

/// The adapter for a SolidWorks on this computer.
pub struct SolidWorks {
    apartment: Apartment<Session>,
}

impl Adapter for SolidWorks {
    fn offer(&self, tool: Tool) -> Tool {
        offer::offer(tool)
    }
}

impl SolidWorks {
    /// Prepares the adapter. SolidWorks is looked for, and started if need be, at the first call.
    pub fn start(workspace: Workspace) -> io::Result<Self> {
        Self::connecting(workspace, || plaintool_com::connect(PROG_ID))
    }

    fn connecting(
        workspace: Workspace,
        connect: impl Fn() -> plaintool_com::Result<Object> + Send + 'static,
    ) -> io::Result<Self> {
        let apartment = Apartment::start(move || Ok(Session::new(connect()?, workspace.clone())))?;
        Ok(Self { apartment })
    }

    /// Runs a job on the application.
    fn run<'a, T: Send + 'static>(
        &self,
        context: impl Into<Option<&'a Context>>,
        job: impl FnOnce(&Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let context = context.into();
        let deadline = context.map_or_else(
            || Instant::now() + WAIT,
            |context| {
                let left = context.deadline().saturating_duration_since(Instant::now());
                context.deadline() - MARGIN.min(left / 10)
            },
        );
        let outcome = self.apartment.run(deadline, |session| {
            session.prepare()?;
            job(session)
        });
        outcome.map_err(api::explain).flatten()
    }

    /// Runs a job on the active document.
    fn on_model<'a, T: Send + 'static>(
        &self,
        context: impl Into<Option<&'a Context>>,
        job: impl FnOnce(&Model) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(context, |session| job(&session.active()?))
    }
}

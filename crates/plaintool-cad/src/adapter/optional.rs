//! What only some CAD systems can do. An adapter that leaves these as they are also lowers their
//! tools to `planned`, so that their descriptions say so.

use plaintool::prelude::data;
use plaintool::{Context, Error, Result};

use crate::model::constraint::{Constraint, Definedness, SketchDimension, SketchState};
use crate::model::dimension::DimensionInfo;
use crate::model::report::MeasuredChange;
use crate::workspace::FilePath;

fn unsupported<T>() -> Result<T> {
    Err(Error::not_supported("This adapter cannot do that."))
}

/// Relations and dimensions in a sketch, which a solver keeps.
pub trait Constraints {
    /// Adds a relation that has passed [`Constraint::check`] to the open sketch.
    fn add_constraint(&mut self, _context: &Context, _new: Constraint) -> Result<Definedness> {
        unsupported()
    }

    /// Adds a driving dimension to the open sketch.
    fn add_sketch_dimension(
        &mut self,
        _context: &Context,
        _new: SketchDimension,
    ) -> Result<DimensionInfo> {
        unsupported()
    }

    /// The state of the named sketch, or of the open one.
    fn sketch_state(&self, _context: &Context, _name: Option<&str>) -> Result<SketchState> {
        unsupported()
    }
}

/// Running programs inside the CAD system.
pub trait Macros {
    /// Runs a procedure of a macro's file, which exists. What it does cannot be taken back.
    fn run_macro(
        &mut self,
        _context: &Context,
        _file: &FilePath,
        _procedure: Option<&str>,
    ) -> Result<MacroRun> {
        unsupported()
    }
}

/// A macro that has run to its end.
#[data]
#[derive(Debug, Clone)]
pub struct MacroRun {
    /// What was run, as "Module.Procedure".
    pub procedure: String,
    /// What it did to the document that was active; absent if there was none, or it was closed.
    pub measured_change: Option<MeasuredChange>,
}

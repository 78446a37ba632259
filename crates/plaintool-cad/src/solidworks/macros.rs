//! Running the user's own macros.

use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::*;
use super::session::{Session, plain, refused};
use crate::adapter::{MacroRun, Macros};
use crate::model::report::MeasuredChange;
use crate::workspace::FilePath;

/// Of the procedures, each "Module.Procedure", the one that is named, or the only one, or `main`.
fn choose<'a>(procedures: &'a [String], wanted: Option<&str>) -> Result<(&'a str, &'a str)> {
    let all = || {
        procedures
            .iter()
            .filter_map(|full| Some((full, full.split_once('.')?)))
    };
    let wanted = wanted
        .map(str::trim)
        .or((procedures.len() > 1).then_some("main"));
    let mut fitting = all().filter(|(full, (_, own))| {
        wanted.is_none_or(|wanted| {
            wanted.eq_ignore_ascii_case(full) || wanted.eq_ignore_ascii_case(own)
        })
    });
    match (fitting.next(), fitting.next()) {
        (Some((_, parts)), None) => Ok(parts),
        _ if procedures.is_empty() => Err(Error::invalid_input(
            "SolidWorks found no procedure without arguments in the macro.",
        )),
        _ => Err(Error::invalid_input(format!(
            "Set `procedure` to one of: {}.",
            procedures.join(", ")
        ))),
    }
}

impl Session {
    fn run_macro(&self, file: &FilePath, procedure: Option<&str>) -> Result<MacroRun> {
        let path = plain(file.full());
        let procedures = self.app.GetMacroMethods(&path, swMethodsWithoutArguments)?;
        let (module, name) = choose(&procedures, procedure)?;
        let before = self
            .active()
            .and_then(|model| Ok((model.size()?, model)))
            .ok();
        let mut error = swRunMacroError_e::default();
        if !self
            .app
            .RunMacro2(&path, module, name, swRunMacroUnloadAfterRun, &mut error)?
        {
            let cause = match error {
                swRunMacroError_MacrosAreDisabled => "macros are disabled".to_owned(),
                swRunMacroError_UserInterrupt => "the user stopped it".to_owned(),
                swRunMacroError_Exception => "it raised an error".to_owned(),
                _ => format!("SolidWorks gave macro error {}", i32::from(error)),
            };
            return Err(refused(format!(
                "{module}.{name} did not finish: {cause}. What it did until then stays."
            )));
        }
        // The macro may have closed the document.
        let measured_change = before
            .and_then(|(before, model)| Some(MeasuredChange::new(before, model.size().ok()?)));
        Ok(MacroRun {
            procedure: format!("{module}.{name}"),
            measured_change,
        })
    }
}

impl Macros for SolidWorks {
    fn run_macro(
        &mut self,
        context: &Context,
        file: &FilePath,
        procedure: Option<&str>,
    ) -> Result<MacroRun> {
        let file = file.clone();
        let procedure = procedure.map(str::to_owned);
        self.run(context, move |session| {
            session.run_macro(&file, procedure.as_deref())
        })
    }
}

//! A sheet as a file.

mod dxf;
mod pdf;
mod png;
mod svg;

use plaintool::{Error, Result};
pub(crate) use png::png;

use super::{Sheet, font};
use crate::model::drawing::SheetFormat;

pub(crate) fn file(sheet: &Sheet, format: SheetFormat) -> Result<Vec<u8>> {
    match format {
        SheetFormat::Svg => Ok(svg::svg(sheet)?.into_bytes()),
        SheetFormat::Pdf => check_text(sheet, "PDF", font::can_set).map(|()| pdf::pdf(sheet)),
        SheetFormat::Dxf => {
            check_text(sheet, "DXF", dxf::can_hold).map(|()| dxf::dxf(sheet).into_bytes())
        }
    }
}

/// Refuses a sheet whose text the format would garble.
fn check_text(sheet: &Sheet, format: &str, is_fine: fn(char) -> bool) -> Result<()> {
    for text in sheet.texts().map(|text| &text.text) {
        if let Some(character) = text.chars().find(|character| !is_fine(*character)) {
            return Err(Error::not_supported(format!(
                "The {format} writer cannot set {character:?}, in {text:?}. Reword that text, or use `export_svg`."
            )));
        }
    }
    Ok(())
}

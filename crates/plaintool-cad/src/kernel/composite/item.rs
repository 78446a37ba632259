//! What the entries of assemblies and drawings hold. These types are the file formats.

use glam::DVec2;
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use super::EntryId;
use crate::kernel::part::Link;
use crate::mating::Relation;
use crate::model::MAX_LENGTH;
use crate::model::assembly::{Alignment, MateType};
use crate::model::dimension::{self, Quantity};
use crate::model::drawing::{DimensionType, Projection, SheetSize, TitleBlock};
use crate::model::geometry::Frame;
use crate::model::output;

/// The farthest from the sheet's corner that anything may be put, in mm.
const MAX_REACH: f64 = 10_000.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Item {
    Component(Component),
    Mate(Mate),
    View(View),
    Dimension(Dimension),
    Note(Note),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Component {
    pub file: String,
    /// Its origin, X and Z when the mates were last solved, which the next solving starts from.
    pub place: Frame,
    #[serde(default)]
    pub fixed: bool,
}

/// A lasting reference to a face, an edge or a datum somewhere in a model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pick {
    /// The components that lead to it, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<EntryId>,
    /// The caller's word for it.
    pub entity: String,
    /// Standard planes and axes need none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mate {
    #[serde(rename = "type")]
    pub kind: MateType,
    pub ends: [Pick; 2],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alignment: Option<Alignment>,
    /// A distance or an angle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flip: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setup {
    pub size: SheetSize,
    pub projection: Projection,
    /// The file that a new view shows unless it names another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub title_block: TitleBlock,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct View {
    pub model: String,
    pub eye: Eye,
    /// Where the centre of the model's outline is on the sheet.
    pub position: DVec2,
    pub scale: f64,
    pub hidden_lines: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Eye {
    Standard(output::View),
    Section(Cut),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cut {
    /// The view that the cutting line is drawn on.
    pub parent: EntryId,
    pub label: String,
    /// In the model, with its normal towards the eye and its x across the sheet.
    pub plane: Frame,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dimension {
    pub view: EntryId,
    #[serde(rename = "type")]
    pub kind: DimensionType,
    pub entities: Vec<Pick>,
    /// From the middle of what it measures to its text. With none, a place is found for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<DVec2>,
    pub precision: u8,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Note {
    pub text: String,
    pub font_size: f64,
    /// From its view's position or, with no view, from the sheet's corner.
    pub offset: DVec2,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<EntryId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leader: Option<Pick>,
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::invalid_input(otherwise))
    }
}

fn check_frame(frame: &Frame) -> Result<()> {
    let errors = [
        frame.x.length() - 1.0,
        frame.normal.length() - 1.0,
        frame.x.dot(frame.normal),
    ];
    require(
        errors.iter().all(|error| error.abs() < 1e-3),
        "Its `x` and `normal` must be unit directions, square to each other.",
    )?;
    require(
        frame.origin.abs().max_element() <= MAX_LENGTH,
        "It may be at most 1000000 mm from the origin along each axis.",
    )
}

fn check_place(at: DVec2) -> Result<()> {
    require(
        at.abs().max_element() <= MAX_REACH,
        "That position is far off the sheet. Give millimetres from its lower left corner.",
    )
}

impl Item {
    /// Its type, as the tree shows it.
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Component(_) => "Component",
            Self::Mate(mate) => mate.kind.label(),
            Self::View(View {
                eye: Eye::Section(_),
                ..
            }) => "Section View",
            Self::View(_) => "Drawing View",
            Self::Dimension(_) => "Dimension",
            Self::Note(_) => "Note",
        }
    }

    /// The entries that this one cannot exist without.
    pub(crate) fn parents(&self) -> Vec<EntryId> {
        match self {
            Self::Mate(mate) => mate
                .ends
                .iter()
                .filter_map(|end| end.path.first().copied())
                .collect(),
            Self::View(View {
                eye: Eye::Section(cut),
                ..
            }) => vec![cut.parent],
            Self::Component(_) | Self::View(_) => Vec::new(),
            Self::Dimension(dimension) => vec![dimension.view],
            Self::Note(note) => Vec::from_iter(note.view),
        }
    }

    /// The number that `set_dimension` can change, if it has one.
    pub(crate) fn driving_dimension(&self) -> Option<dimension::Dimension> {
        let Self::Mate(mate) = self else { return None };
        let (meaning, quantity) = match mate.kind {
            MateType::Distance => ("distance", Quantity::Position),
            MateType::Angle => ("angle", Quantity::Angle(0.0, 180.0)),
            _ => return None,
        };
        Some(dimension::Dimension {
            number: 1,
            meaning: meaning.to_owned(),
            quantity,
            value: mate.value.unwrap_or(0.0),
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Component(component) => check_frame(&component.place),
            Self::Mate(_) => {
                let are_two = matches!(self.parents()[..], [a, b] if a != b);
                require(
                    are_two,
                    "A mate joins two different components. To mate within a sub-assembly, open that.",
                )?;
                self.driving_dimension()
                    .map_or(Ok(()), |dimension| dimension.check(dimension.value))
            }
            Self::View(view) => {
                require(
                    (1e-4..=1e3).contains(&view.scale),
                    "Its scale must be from 0.0001 to 1000.",
                )?;
                if let Eye::Section(Cut { label, plane, .. }) = &view.eye {
                    let is_short = (1..=2).contains(&label.len())
                        && label.bytes().all(|letter| letter.is_ascii_uppercase());
                    require(is_short, "Its label must be one or two capital letters.")
                        .and(check_frame(plane))?;
                }
                check_place(view.position)
            }
            Self::Dimension(dimension) => {
                require(
                    dimension.precision <= 6,
                    "It may show at most 6 decimal places.",
                )?;
                dimension.offset.map_or(Ok(()), check_place)
            }
            Self::Note(note) => {
                let is_plain = !note
                    .text
                    .contains(|character: char| character.is_control() && character != '\n');
                require(
                    is_plain && !note.text.trim().is_empty(),
                    "A note may not be blank, or hold a control character.",
                )?;
                require(
                    (4.0..=144.0).contains(&note.font_size),
                    "Its font size must be from 4 to 144 points.",
                )?;
                require(
                    note.view.is_some() || note.leader.is_none(),
                    "A note with a leader needs `view`.",
                )?;
                check_place(note.offset)
            }
        }
    }
}

impl Mate {
    pub(crate) fn relation(&self) -> Relation {
        let value = self.value.unwrap_or(0.0) * if self.flip { -1.0 } else { 1.0 };
        Relation {
            kind: self.kind,
            alignment: self.alignment,
            value,
        }
    }
}

impl Setup {
    pub(crate) fn check(mut self) -> Result<()> {
        self.title_block
            .fields()
            .into_iter()
            .try_for_each(|(name, value)| {
                let is_one_line = !value
                    .as_ref()
                    .is_some_and(|value| value.contains(char::is_control));
                require(
                    is_one_line,
                    &format!(
                        "The title block's `{name}` must be one line, with no control character."
                    ),
                )
            })
    }
}

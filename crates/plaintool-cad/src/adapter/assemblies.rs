//! What the assembly tools need.

use plaintool::{Context, Result};

use crate::model::assembly::{
    AddedMate, BillItem, ComponentChange, ComponentMove, Interference, NewComponent, NewMate,
    PlacedComponent,
};
use crate::workspace::FilePath;

/// Placing and mating components.
///
/// An assembly also answers to [`Features`](super::Features), whose entries are then its
/// components and mates, and to [`Geometry`](super::Geometry).
pub trait Assemblies {
    /// The assembly's own components that are not suppressed, in order.
    fn placed_components(&self, context: &Context) -> Result<Vec<PlacedComponent>>;

    /// Adds an instance of `file`, which is the component's `file_path` resolved.
    fn insert_component(
        &mut self,
        context: &Context,
        file: &FilePath,
        component: &NewComponent,
    ) -> Result<ComponentChange>;

    /// Puts a component exactly where it is asked to go, or fails if its mates forbid that.
    fn move_component(&mut self, context: &Context, to: &ComponentMove) -> Result<ComponentChange>;

    /// Adds a mate that has passed [`NewMate::check`], and moves components to satisfy it.
    fn add_mate(&mut self, context: &Context, mate: &NewMate) -> Result<AddedMate>;

    /// Every overlap of two parts at any depth. If components are named, only the overlaps that
    /// involve one of them. Parts that only touch do not overlap.
    fn interferences(&self, context: &Context, components: &[String]) -> Result<Vec<Interference>>;

    /// The parts at every depth or, if `top_level_only`, the assembly's own components.
    fn bill_of_materials(&self, context: &Context, top_level_only: bool) -> Result<Vec<BillItem>>;
}

//! Sheets, views and annotations.

use super::*;

interfaces! {
    interface Drawing = IDrawingDoc {
        method GetCurrentSheet() -> Sheet;
        method ActivateSheet(Name: &str) -> ();
        method ActivateView(ViewName: &str) -> bool;
        method Create1stAngleViews2(ModelName: &str) -> bool;
        method Create3rdAngleViews2(ModelName: &str) -> bool;
        method CreateDrawViewFromModelView3(ModelName: &str, ViewName: &str, LocX: Mm, LocY: Mm, LocZ: Mm) -> Option<View>;
        method CreateSectionViewAt5(X: Mm, Y: Mm, Z: Mm, SectionLabel: &str, Options: swCreateSectionViewAtOptions_e,
            ExcludedComponents: Unused, SectionDepth: Mm) -> Option<View>;
    }

    interface Sheet = ISheet {
        method GetName() -> String;
        method GetViews() -> Vec<View>;
        method GetProperties2() -> Numbers<8>;
        method SetProperties2(PaperSz: swDwgPaperSizes_e, Templ: i32, Scale1: f64, Scale2: f64, FirstAngle: bool,
            Width: Mm, Height: Mm, SameCustomPropAsSheetInDocProp: bool) -> ();
    }

    interface View = IView {
        method GetName2() -> String;
        get Type() -> swDrawingViewTypes_e;
        get ReferencedDocument() -> Option<Doc>;
        method GetReferencedModelName() -> String;
        method GetBaseView() -> Option<View>;
        method GetSection() -> Section;
        method GetSketch() -> Sketch;
        method GetOutline() -> Numbers<4>;
        method GetDisplayDimensions() -> Vec<DisplayDimension>;
        get Position() -> Numbers<2>;
        put SetPosition as Position(value: Numbers<2>) -> ();
        get ScaleDecimal() -> f64;
        put SetScaleDecimal as ScaleDecimal(value: f64) -> ();
        get ModelToViewTransform() -> Transform;
        method SetDisplayMode3(UseParent: bool, Mode: swDisplayMode_e, Facetted: bool, Edges: bool) -> ();
        method SelectEntity(Entity: &Entity, AppendFlag: bool) -> bool;
    }

    interface Section = IDrSection {
        method GetLabel() -> String;
        method GetReversedCutDirection() -> bool;
        method SetReversedCutDirection(Reversed: bool) -> ();
    }

    interface Note = INote {
        method GetAnnotation() -> Annotation;
        method SetHeight(HeightIn: Mm) -> ();
    }

    interface Annotation = IAnnotation {
        method GetName() -> String;
        method SetPosition2(X: Mm, Y: Mm, Z: Mm) -> bool;
        method Select3(Append: bool, Data: &SelectData) -> bool;
    }
}
